-- The page fills in the condition, from run_lists.py, the value and the order.

-- name: count
select count(*) as runs from runs where {condition};

-- name: totals
-- As in every figure, each card counts once, and a group of cards as one.
with cells as (
    select
        card_version_id,
        variant,
        system,
        count({value}) filter (where excluded is null) as valued,
        avg({value}) filter (where excluded is null) as mean,
        sum(status = 'scored' and excluded is null) as scored,
        sum(status = 'error' and excluded is null) as errors,
        sum(status = 'pending' and excluded is null) as pending,
        count(excluded) as excluded
    from runs
    where {condition}
    group by +card_version_id, variant, system
),

by_card as (
    select coalesce(card_group, card_id) as unit, avg(mean) as mean, count(mean) as cells
    from cells
    inner join card_versions on cells.card_version_id = card_versions.id
    inner join cards on card_versions.card_id = cards.id
    where mean is not null
    group by card_id
)

select
    sum(scored) as scored,
    sum(scored - valued) as blank,
    sum(errors) as errors,
    sum(pending) as pending,
    sum(excluded) as excluded,
    (select round(avg(mean), 9) from (select avg(mean) as mean from by_card group by unit)) as mean,
    (select count(*) from by_card) as cards,
    (select count(distinct unit) < count(*) from by_card) as has_groups,
    count(distinct json_array(variant, system)) filter (where valued > 0) = 1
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
    runs.setup,
    runs.system,
    runs.date,
    runs.status,
    runs.main_value,
    runs.metrics,
    runs.cause,
    runs.outcome,
    runs.excluded,
    runs.is_oracle,
    runs.cost_usd,
    runs.is_cost_estimated,
    runs.duration_s,
    runs.tokens_in,
    runs.tokens_out
from listed
cross join runs on listed.id = runs.rowid
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
order by {order};

-- name: cards
select distinct card from cards where :suite is null or suite = :suite limit :limit;

-- name: batches
select distinct batch
from batch_summary
where (:suite is null or suite = :suite) and batch is not null
limit :limit;

-- name: openings
-- Earlier formats kept the answer among a run's details.
select
    runs.run,
    substr(coalesce(
        (select prompt from run_texts where run = runs.run), card_versions.prompt
    ), 1, :length) as prompt,
    substr(coalesce(
        (select answer from run_texts where run = runs.run), json_extract(runs.details, '$.answer')
    ), 1, :length) as answer
from json_each(:runs) as listed
cross join runs on listed.value = runs.run
cross join card_versions on runs.card_version_id = card_versions.id;
