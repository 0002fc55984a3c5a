-- name: systems
select distinct system, model, harness, setup
from overall
where (:suite is null or suite = :suite) and (:variant is null or variant = :variant);

-- name: batches
select
    batch,
    min(date) as date,
    sum(runs + missing) as runs,
    count(distinct system) as systems,
    min(system) as system
from batch_summary
where
    (:suite is null or suite = :suite) and (:variant is null or variant = :variant)
    and batch is not null and runs + missing > pending and not is_oracle
group by batch
order by min(started_at) desc, batch
limit :limit;

-- name: days
select distinct date from runs where date is not null and {condition} order by date;
