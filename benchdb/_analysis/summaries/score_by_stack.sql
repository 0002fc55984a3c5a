create table _score_by_stack (
    suite text,
    variant text,
    model text,
    harness text,
    name text,
    version text,
    first_date text,
    last_date text,
    cards integer,
    runs integer,
    mean real,
    ci_low real,
    ci_high real,
    judges integer,
    primary key (suite, variant, name, model, harness, version)
) without rowid;

delete from _score_by_stack where suite = :suite and model in stale_models;

insert into _score_by_stack
with card_means as (
    select
        cells.cell,
        stack.name,
        stack.version,
        min(runs.date) as first_date,
        max(runs.date) as last_date,
        count(*) as runs,
        avg(runs.score) as mean,
        trials_of_runs(count(*), sum(score), sum(score * score), sum(inverse_trials)) as trials,
        distinct_items(group_concat(runs.judge_key)) as judge_list
    from suite_cells as cells
    cross join suite_runs as runs using (cell)
    cross join stack_versions as stack using (run)
    where
        cells.is_current
        and not cells.is_oracle
        and runs.status = 'scored'
    group by cells.cell, stack.name, stack.version
)

select
    suite,
    variant,
    model,
    harness,
    name,
    version,
    min(first_date),
    max(last_date),
    count(*),
    sum(runs),
    round(avg(mean), 9),
    json_extract(interval_of_mean(mean, cluster, runs, trials), '$[0]'),
    json_extract(interval_of_mean(mean, cluster, runs, trials), '$[1]'),
    count_distinct_items(group_concat(judge_list))
from card_means
inner join suite_cells using (cell)
group by variant, name, model, harness, version;
