-- name: named_batch
select 1
from batch_summary
where suite = :suite and variant = :variant and not is_oracle and batch != date
limit 1;

-- name: shape
select batches.cards >= 0.75 * days.cards or days.runs < 0.9 * batches.runs as prefers_batches
from (
    select total(cards) / max(count(*), 1) as cards, total(runs) as runs
    from batch_summary
    where suite = :suite and variant = :variant and runs > 0 and not is_oracle
) as batches, (
    select total(cards) / max(count(*), 1) as cards, total(runs) as runs
    from suite_days
    where suite = :suite and variant = :variant and runs > 0
) as days;

-- name: steps
select step, min(date) as date, min(began) as began, count(*) as lines, sum(runs) as runs
from ({series})
where
    step is not null
    and (:from is null or date >= :from)
    and (:to is null or date <= :to)
    and (:harness is null or harness = :harness)
    and (:model is null or model = :model)
    and (:system is null or system = :system)
group by step
order by min(began) desc, step desc;

-- name: rows
select *
from ({series})
where
    step in (select value from json_each(:steps))
    and (:from is null or date >= :from)
    and (:to is null or date <= :to)
    and (:harness is null or harness = :harness)
    and (:model is null or model = :model)
    and (:system is null or system = :system);

-- Each of the next four is the series of the two above, so it ends without a semicolon.

-- name: suite_days
select date as step, date as began, * from suite_days where suite = :suite and variant = :variant

-- name: batch_summary
select batch as step, started_at as began, *
from batch_summary
where suite = :suite and variant = :variant and not is_oracle

-- name: metric_series
select batch as step, started_at as began, *
from metric_series
where suite = :suite and variant = :variant and metric = :metric

-- name: added_up
-- As in every figure, each card counts once, and a group of cards as one.
select
    step, system, model, harness, setup, min(date) as date, min(began) as began,
    sum(cards) as cards, sum(runs) as runs, sum(errors) as errors,
    round(avg(mean), 9) as mean, json_group_array(mean) as means
from (
    select
        step, system, model, harness, setup, min(date) as date, min(began) as began,
        count(mean) as cards, sum(runs) as runs, sum(errors) as errors, avg(mean) as mean
    from (
        select
            {step} as step, card_version_id, system, model, harness, setup,
            min(date) as date, min(moment) as began,
            count({value}) as runs, sum(status = 'error') as errors, avg({value}) as mean
        from runs
        where {countable} and {condition}
        group by step, card_version_id, system
    )
    cross join card_versions on card_version_id = card_versions.id
    cross join cards on card_versions.card_id = cards.id
    group by step, system, coalesce(card_group, card_id)
)
group by step, system

-- name: versions
select count(*) as versions
from cards
inner join card_versions on cards.id = card_versions.card_id
where suite = :suite;

-- name: cards_run
select {step} as step, system, group_concat(distinct card_version_id) as versions
from runs
where
    {step} in (select value from json_each(:steps))
    and +status = 'scored' and {countable} and {condition}
group by step, system;

-- name: stacks
-- One run stands for all that share its stack, so most steps need only their first.
with steps as materialized (
    select {column} as step, system, stacks
    from {table}
    where
        suite = :suite and variant = :variant and {column} in (select value from json_each(:steps))
        and coalesce(model = :model, true) and coalesce(system = :system, true)
        and coalesce(harness = :harness, true)
),

samples as (
    select step, system, (
        select rowid from runs
        where runs.{column} = step and runs.system = steps.system
            and stack_hash is not null and {condition}
    ) as sample
    from steps
    where stacks = 1
    union all
    select step, steps.system, min(runs.rowid)
    from steps
    cross join runs on runs.{column} = step and runs.system = steps.system
    where stacks > 1 and {condition}
    group by step, steps.system, stack_hash
)

select distinct step, samples.system, name, version
from samples
cross join runs on samples.sample = runs.rowid
cross join stack_versions using (run);

-- name: notes
select
    annotations.id,
    annotations.note,
    annotations.is_excluding,
    count(*) as runs,
    min(date) as first_day,
    max(date) as last_day,
    iif(count(distinct system) = 1, min(system), null) as system,
    json_group_array(distinct iif(:axis = 'batch', batch, date)) as steps
from annotations
cross join run_annotations on annotations.id = run_annotations.annotation_id
cross join runs using (run)
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where
    suite = :suite and variant = :variant
    and (:version_id is null or card_versions.id = :version_id)
    and (:system is null or system = :system)
    and (:model is null or model = :model)
    and (:harness is null or harness = :harness)
    and (:tag is null or cards.id in (select card_id from card_tags where tag = :tag))
    and (:from is null or date >= :from)
    and (:to is null or date <= :to)
group by annotations.id
order by last_day desc, annotations.id;
