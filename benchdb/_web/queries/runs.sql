-- The page fills in the condition, from run_lists.py, and the order.

-- name: count
select count(*) as runs from runs where {condition};

-- name: totals
-- As in every figure, each card counts once, and so does each of its cells.
with cells as (
    select
        card_version_id,
        variant,
        model,
        harness,
        count(score) filter (where excluded is null) as scored,
        avg(score) filter (where excluded is null) as mean,
        sum(status = 'error' and excluded is null) as errors,
        sum(status = 'pending' and excluded is null) as pending,
        count(excluded) as excluded
    from runs
    where {condition}
    group by card_version_id, variant, model, harness
),

by_card as (
    select avg(mean) as mean, count(mean) as cells
    from cells
    inner join card_versions on cells.card_version_id = card_versions.id
    where mean is not null
    group by card_id
)

select
    sum(scored) as scored,
    sum(errors) as errors,
    sum(pending) as pending,
    sum(excluded) as excluded,
    (select round(avg(mean), 9) from by_card) as mean,
    (select count(*) from by_card) as cards,
    count(distinct json_array(variant, model, harness)) filter (where scored > 0) = 1
    and (select max(cells) from by_card) = 1 as is_one_series
from cells;

-- name: page
with listed as materialized (
    select runs.rowid as id from runs where {condition} order by {order} limit :limit offset :offset
)

select
    runs.run,
    cards.suite,
    cards.card,
    card_versions.card_version,
    card_versions.card_hash,
    card_versions.is_current,
    runs.variant,
    runs.batch,
    runs.model,
    runs.harness,
    runs.date,
    runs.status,
    runs.score,
    runs.outcome,
    runs.excluded,
    runs.is_oracle,
    runs.cost_usd,
    runs.is_cost_estimated,
    runs.duration_s
from listed
cross join runs on listed.id = runs.rowid
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
order by {order};

-- name: models
select distinct model from overall where :suite is null or suite = :suite order by model;

-- name: cards
select distinct card from cards where :suite is null or suite = :suite limit :limit;

-- name: batches
select distinct batch
from batch_summary
where (:suite is null or suite = :suite) and batch is not null
limit :limit;
