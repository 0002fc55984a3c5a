-- The overall ranking of one suite and variant on the runs of a range of days.
-- Going through the leaderboard row by row reaches the days by their key, and needs no sorting.
with cells as materialized (
    select
        board.variant,
        board.model,
        board.harness,
        board.card,
        board.is_current,
        board.oracle,
        null as since,
        0 as missed_suite_change,
        sum(days.runs) as runs,
        sum(days.errors) as errors,
        sum(days.mean * days.runs) / sum(days.runs) as mean,
        sum(days.cost_usd) as cost_usd,
        sum(days.runs_with_cost) as runs_with_cost,
        sum(days.scored_cost_usd) / sum(days.scored_runs_with_cost) as cost_per_run_usd,
        group_concat(distinct days.judge_list) as judge_list,
        group_concat(distinct days.stack_list) as stack_list
    from _leaderboard as board not indexed
    -- Left alone, SQLite takes an index that costs a second look-up for each day.
    cross join _model_days as days indexed by sqlite_autoindex__model_days_1
        using (suite, variant, card, model, harness, card_version_id)
    where suite = :suite and variant = :variant and date between :first_date and :last_date
    group by board.rowid
),

/* ranking.sql */,

own_cells as (
    select
        model,
        harness,
        json_group_array(
            json_object('card', card, 'oracle', oracle, 'runs', runs, 'mean', round(mean, 9))
        ) as cells
    from cells
    where is_current and runs > 0
    group by model, harness
)

select standings.*, coalesce(own_cells.cells, '[]') as cells
from standings
left join own_cells using (model, harness)
order by rank is null, rank, model, harness;
