-- How did a system do on a card over time? One row is a leaderboard row on one day.
create view model_days as
with means as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, date,
        is_current, card_version_id,
        count(main_value) as runs,
        avg(main_value) as mean,
        avg(main_value * main_value) as mean_square,
        1 / avg(1.0 / max(1, coalesce(
            nullif(score * (100 - score) / (standard_error * standard_error), 0), samples, 1
        ))) filter (where main_value is not null) as trials,
        iif(count(score), 0, minimum) as least,
        iif(count(score), 100, maximum) as most,
        sum(status = 'error') as errors,
        count(distinct judge) as judges,
        count(distinct stack_hash) as stacks
    from eligible_runs
    left join (select suite, minimum, maximum from metrics where is_main) using (suite)
    where status != 'pending' and date is not null
    group by suite, card, card_version_id, variant, system, date
),

{intervals}

select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    setup,
    system,
    date,
    cast(runs as integer) as runs,
    cast(errors as integer) as errors,
    cast(round(mean, 9) as real) as mean,
    ci_low,
    ci_high,
    cast(judges as integer) as judges,
    cast(stacks as integer) as stacks,
    is_current,
    card_version_id
from intervals
order by suite, card, card_version_id, variant, system, date;
