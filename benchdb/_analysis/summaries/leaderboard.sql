create table _leaderboard (
    suite text,
    card text,
    card_version text,
    card_hash text,
    variant text,
    model text,
    harness text,
    card_version_id integer,
    is_current integer,
    oracle text,
    -- Over the runs in the window. Ranks are made from these.
    since text,
    current_runs integer,
    current_errors integer,
    current_passes integer,
    current_level real, -- the mean, rounded so that float noise breaks no tie
    current_mean real,
    current_ci_low real,
    current_ci_high real,
    current_score_sum real,
    current_squares real,
    current_inverse_trials real,
    current_cost_usd real,
    current_runs_with_cost integer,
    current_scored_cost_usd real,
    current_scored_runs_with_cost integer,
    current_estimated_costs integer,
    current_judge_list text,
    current_stack_list text,
    -- Over all runs.
    runs integer,
    errors integer,
    passes integer,
    mean real,
    ci_low real,
    ci_high real,
    mean_with_errors real,
    median real,
    best real,
    worst real,
    latest real,
    latest_date text,
    judges integer,
    stacks integer,
    cost_usd real,
    runs_with_cost integer,
    is_cost_estimated integer
);
create index _leaderboard_by_card on _leaderboard (
    suite, card, card_version_id, variant, current_level
);
create index _leaderboard_by_model on _leaderboard (
    suite, model, variant, harness, card, card_version_id
);

-- The rank that each mean has on a card version. Kept apart, so that a new model's results do not
-- rewrite every other model's rows.
create table _leaderboard_ranks (
    suite text,
    card text,
    card_version_id integer,
    variant text,
    current_level real,
    rank integer, -- null where one model is alone
    primary key (suite, card, card_version_id, variant, current_level)
) without rowid;

delete from _leaderboard indexed by _leaderboard_by_model
where suite = :suite and model in stale_models and +card in stale_cards;

-- A call into Python costs as much as ten columns, so plain cells go round most of them.
insert into _leaderboard
with totals as (
    select
        cells.*,
        count(score) as runs,
        count(*) - count(score) as errors,
        count(*) filter (where score = 100) as passes,
        total(score) as score_sum,
        case
            when total(inverse_trials) = count(score) then count(score)
            else trials_of_runs(count(score), total(score), total(score * score), total(inverse_trials))
        end as trials,
        max(score) as best,
        min(score) as worst,
        -- Within a cell, suite_runs is in time order.
        max(suite_runs.rowid) filter (where score is not null) as latest_row,
        group_concat(judge_key) as judge_list,
        group_concat(stack_hash) as stack_list,
        sum(cost_usd) as cost_usd,
        count(cost_usd) as runs_with_cost,
        max(is_cost_estimated) as is_cost_estimated,
        count(score) filter (where is_counted) as current_runs,
        count(*) filter (where is_counted and score is null) as current_errors,
        count(*) filter (where is_counted and score = 100) as current_passes,
        total(score) filter (where is_counted) as current_score_sum,
        total(score * score) filter (where is_counted) as current_squares,
        total(inverse_trials) filter (where is_counted) as current_inverse_trials,
        case
            when total(inverse_trials) = count(score) then count(score) filter (where is_counted)
            else trials_of_runs(
                count(score) filter (where is_counted),
                total(score) filter (where is_counted),
                total(score * score) filter (where is_counted),
                total(inverse_trials) filter (where is_counted)
            )
        end as current_trials,
        total(cost_usd) filter (where is_counted) as current_cost_usd,
        count(cost_usd) filter (where is_counted) as current_runs_with_cost,
        total(cost_usd) filter (where is_counted and score is not null) as current_scored_cost_usd,
        count(cost_usd) filter (where is_counted and score is not null) as current_scored_with_cost,
        count(*) filter (where is_counted and is_cost_estimated) as current_estimated_costs,
        group_concat(judge_key) filter (where is_counted) as current_judge_list,
        group_concat(stack_hash) filter (where is_counted) as current_stack_list
    from stale_cells as cells
    cross join suite_runs using (cell)
    where status != 'pending'
    group by cell
)

select
    totals.suite,
    totals.card,
    totals.card_version,
    totals.card_hash,
    totals.variant,
    totals.model,
    totals.harness,
    totals.card_version_id,
    totals.is_current,
    totals.oracle,
    case
        when :has_changes then substr(
            window_start(totals.variant, totals.model, totals.harness, totals.card_version_id), 1, 10
        )
    end,
    current_runs,
    current_errors,
    current_passes,
    round(current_score_sum / current_runs, 6),
    round(current_score_sum / current_runs, 9),
    card_ci(0, current_score_sum / current_runs, current_trials),
    card_ci(1, current_score_sum / current_runs, current_trials),
    current_score_sum,
    current_squares,
    current_inverse_trials,
    current_cost_usd,
    current_runs_with_cost,
    current_scored_cost_usd,
    current_scored_with_cost,
    current_estimated_costs,
    iif(current_judge_list is null, null, distinct_items(current_judge_list)),
    iif(current_stack_list is null, null, distinct_items(current_stack_list)),
    runs,
    errors,
    passes,
    round(score_sum / runs, 9),
    card_ci(0, score_sum / runs, trials),
    card_ci(1, score_sum / runs, trials),
    round(score_sum / (runs + errors), 9),
    case
        when best = worst then best
        when runs > 1 then (
            select round(median(score), 9)
            from suite_runs
            where suite_runs.cell = totals.cell and score is not null
        )
    end,
    best,
    worst,
    latest.score,
    latest.date,
    iif(judge_list is null, 0, count_distinct_items(judge_list)),
    iif(stack_list is null, 0, count_distinct_items(stack_list)),
    round(totals.cost_usd, 12),
    runs_with_cost,
    totals.is_cost_estimated
from totals
left join suite_runs as latest on totals.latest_row = latest.rowid;

delete from _leaderboard_ranks where suite = :suite and card in stale_cards;

insert into _leaderboard_ranks
with levels as (
    select card, card_version_id, variant, current_level, count(*) as models
    from _leaderboard indexed by _leaderboard_by_card
    where suite = :suite and card in stale_cards and current_level is not null
    group by card, card_version_id, variant, current_level
)

select
    :suite,
    card,
    card_version_id,
    variant,
    current_level,
    case when sum(models) over whole > 1 then 1 + sum(models) over from_the_top - models end
from levels
window
    from_the_top as (partition by card, card_version_id, variant order by current_level desc),
    whole as (from_the_top rows between unbounded preceding and unbounded following);
