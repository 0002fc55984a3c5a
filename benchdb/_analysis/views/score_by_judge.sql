-- Does the score depend on who judged? One row is a leaderboard row under one judge.
create view score_by_judge as
-- Unlike GROUP BY, a window gives its first rows, in order, without reading all runs.
with means as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, judge,
        run = min(run) over own as is_first,
        count(main_value) over own as runs,
        avg(main_value) over own as mean,
        avg(main_value * main_value) over own as mean_square,
        1 / avg(1.0 / max(1, coalesce(
            nullif(score * (100 - score) / (standard_error * standard_error), 0), samples, 1
        ))) filter (where main_value is not null) over own as trials,
        iif(count(score) over own, 0, coalesce(minimum, iif(min(main_value) over own < 0, null, 0)))
            as least,
        iif(count(score) over own, 100, maximum) as most,
        json_group_array(stack_hash) over own as stack_list
    from (select suite, card from cards)
    cross join eligible_runs using (suite, card)
    left join (select suite, minimum, maximum from metrics where is_main) using (suite)
    where judge is not null and main_value is not null
    window own as (partition by suite, card, card_version_id, variant, model, system, judge)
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
    judge,
    cast(runs as integer) as runs,
    cast(round(mean, 9) as real) as mean,
    ci_low,
    ci_high,
    cast((select count(distinct value) from json_each(stack_list)) as integer) as stacks,
    setup,
    system
from intervals
where is_first;
