-- How did a model do on a suite over time? One row is a model and harness on one day, over the
-- current card versions that it ran that day.
create view suite_days as
select
    suite,
    variant,
    model,
    harness,
    date,
    cards,
    runs,
    errors,
    mean,
    ci_low,
    ci_high,
    judges,
    stacks,
    card_set -- equal for rows that cover the same card versions
from _suite_days
order by suite, variant, model, harness, date;
