-- Does the score depend on who judged? One row is a leaderboard row under one judge.
create view score_by_judge as
with means as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, judge,
        count(main_value) as runs,
        avg(main_value) as mean,
        avg(main_value * main_value) as mean_square,
        1 / avg(1.0 / max(1, coalesce(
            nullif(score * (100 - score) / (standard_error * standard_error), 0), samples, 1
        ))) filter (where main_value is not null) as trials,
        iif(count(score), 0, minimum) as least,
        iif(count(score), 100, maximum) as most,
        count(distinct stack_hash) as stacks
    from eligible_runs
    left join (select suite, minimum, maximum from metrics where is_main) using (suite)
    where judge is not null and main_value is not null
    group by suite, card, card_version, card_hash, variant, system, judge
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
    judge,
    cast(runs as integer) as runs,
    cast(round(mean, 9) as real) as mean,
    ci_low,
    ci_high,
    cast(stacks as integer) as stacks
from intervals
order by suite, card, card_version, card_hash, variant, system, judge;
