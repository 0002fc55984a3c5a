-- How did a model do on a card over time? One row is a leaderboard row on one day.
create view model_days as
select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    date,
    runs,
    errors,
    mean,
    ci_low,
    ci_high,
    judges,
    stacks,
    is_current,
    card_version_id
from _model_days
order by suite, model, variant, harness, card, card_version_id, date;
