-- How did a system do on a suite over time? One row is a system on one day, over the
-- current card versions that it ran that day.
create view suite_days as
select
    suite,
    variant,
    model,
    harness,
    step as date,
    cards,
    runs,
    errors,
    mean,
    ci_low,
    ci_high,
    judges,
    stacks,
    card_set, -- equal for rows that cover the same card versions
    setup,
    system,
    missing
from _means
where kind = 'day'
order by suite, metric, variant, system, step;
