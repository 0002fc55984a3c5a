create table _machine_vs_judged (
    suite text,
    card text,
    card_version text,
    card_hash text,
    variant text,
    model text,
    harness text,
    runs integer,
    machine_points real,
    machine_max real,
    judged_points real,
    judged_max real,
    machine_mean real,
    machine_ci_low real,
    machine_ci_high real,
    judged_mean real,
    judged_ci_low real,
    judged_ci_high real,
    judges integer
);
create index _machine_vs_judged_by_card on _machine_vs_judged (suite, card);

delete from _machine_vs_judged
where suite = :suite and card in stale_cards and +model in stale_models;

insert into _machine_vs_judged
with run_parts as (
    select
        cells.cell,
        runs.judge_key,
        sum(points) filter (where kind = 'machine') as machine_points,
        sum(max_points) filter (where kind = 'machine') as machine_max,
        sum(points) filter (where kind = 'judged') as judged_points,
        sum(max_points) filter (where kind = 'judged') as judged_max
    from stale_cells as cells
    cross join suite_runs as runs using (cell)
    cross join rubric_scores using (run)
    -- Weighted dimensions do not add up to points.
    where runs.status = 'scored' and kind in ('machine', 'judged') and weight is null
    group by cells.cell, runs.rowid
),

shares as (
    select
        *,
        100 * machine_points / machine_max as machine_share,
        100 * judged_points / judged_max as judged_share
    from run_parts
)

select
    cells.suite,
    cells.card,
    cells.card_version,
    cells.card_hash,
    cells.variant,
    cells.model,
    cells.harness,
    count(*),
    round(avg(machine_points), 9),
    round(avg(machine_max), 9),
    round(avg(judged_points), 9),
    round(avg(judged_max), 9),
    round(avg(machine_share), 9),
    card_ci(0, avg(machine_share), count(machine_share)),
    card_ci(1, avg(machine_share), count(machine_share)),
    round(avg(judged_share), 9),
    card_ci(0, avg(judged_share), count(judged_share)),
    card_ci(1, avg(judged_share), count(judged_share)),
    count_distinct_items(group_concat(judge_key))
from shares
inner join suite_cells as cells using (cell)
group by cell;
