create table _model_days (
    suite text,
    card text,
    card_version text,
    card_hash text,
    variant text,
    model text,
    harness text,
    date text,
    runs integer,
    errors integer,
    mean real,
    ci_low real,
    ci_high real,
    judges integer,
    stacks integer,
    card_version_id integer,
    is_current integer,
    oracle text,
    -- What a range of dates adds up.
    passes integer,
    score_sum real,
    squares real,
    inverse_trials real,
    cost_usd real,
    runs_with_cost integer,
    scored_cost_usd real,
    scored_runs_with_cost integer,
    estimated_costs integer,
    judge_list text,
    stack_list text,
    cluster text,
    trials real,
    primary key (suite, model, variant, harness, card, card_version_id, date)
) without rowid;
create index _model_days_by_card on _model_days (card, suite);

delete from _model_days
where suite = :suite and model in stale_models and +card in stale_cards;

insert into _model_days
with totals as (
    select
        cell,
        date,
        count(score) as runs,
        count(*) - count(score) as errors,
        count(*) filter (where score = 100) as passes,
        total(score) as score_sum,
        total(score * score) as squares,
        total(inverse_trials) as inverse_trials,
        case
            when total(inverse_trials) = count(score) then count(score)
            else trials_of_runs(count(score), total(score), total(score * score), total(inverse_trials))
        end as trials,
        total(cost_usd) as cost_usd,
        count(cost_usd) as runs_with_cost,
        total(cost_usd) filter (where score is not null) as scored_cost_usd,
        count(cost_usd) filter (where score is not null) as scored_runs_with_cost,
        sum(is_cost_estimated) as estimated_costs,
        group_concat(judge_key) as judge_list,
        group_concat(stack_hash) as stack_list
    from suite_runs
    where is_stale and not is_oracle and status != 'pending' and date is not null
    group by cell, date
)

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
    round(score_sum / runs, 9),
    card_ci(0, score_sum / runs, trials),
    card_ci(1, score_sum / runs, trials),
    iif(judge_list is null, 0, count_distinct_items(judge_list)),
    iif(stack_list is null, 0, count_distinct_items(stack_list)),
    card_version_id,
    is_current,
    oracle,
    passes,
    score_sum,
    squares,
    inverse_trials,
    cost_usd,
    runs_with_cost,
    scored_cost_usd,
    scored_runs_with_cost,
    estimated_costs,
    iif(judge_list is null, null, distinct_items(judge_list)),
    iif(stack_list is null, null, distinct_items(stack_list)),
    cluster,
    trials
from totals
cross join suite_cells using (cell);
