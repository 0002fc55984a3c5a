-- How did a system do on a card over time? One row is a leaderboard row on one day.
create view model_days as
-- Unlike GROUP BY, a window gives its first rows, in order, without reading all runs.
with means as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, date,
        is_current, card_version_id,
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
        sum(status = 'error') over own as errors,
        json_group_array(judge) over own as judge_list,
        json_group_array(stack_hash) over own as stack_list
    from (select suite, card from cards)
    cross join eligible_runs using (suite, card)
    left join (select suite, minimum, maximum from metrics where is_main) using (suite)
    where status != 'pending' and +date is not null
    window own as (partition by suite, card, card_version_id, variant, model, system, date)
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
    date,
    cast(runs as integer) as runs,
    cast(errors as integer) as errors,
    cast(round(mean, 9) as real) as mean,
    ci_low,
    ci_high,
    cast((select count(distinct value) from json_each(judge_list)) as integer) as judges,
    cast((select count(distinct value) from json_each(stack_list)) as integer) as stacks,
    is_current,
    card_version_id,
    setup,
    system
from intervals
where is_first;
