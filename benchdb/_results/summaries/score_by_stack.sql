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
        group_concat(distinct runs.judge_key) as judge_list
    from suite_cells as cells
    cross join suite_runs as runs using (cell)
    cross join stack_versions as stack using (run)
    where
        cells.is_current
        and not cells.is_oracle
        and cells.model in stale_models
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
    suite_ci(0, avg(mean), avg(mean * mean), count(*), sum(runs)),
    suite_ci(1, avg(mean), avg(mean * mean), count(*), sum(runs)),
    count_distinct_items(group_concat(judge_list))
from card_means
inner join suite_cells using (cell)
group by variant, name, model, harness, version;
