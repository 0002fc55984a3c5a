-- name: models
select distinct model
from overall
where (:suite is null or suite = :suite) and (:variant is null or variant = :variant)
order by model;

-- name: batches
select
    batch,
    min(date) as date,
    sum(runs) as runs,
    count(distinct model) as models,
    min(model) as model
from batch_summary
where
    (:suite is null or suite = :suite) and (:variant is null or variant = :variant)
    and batch is not null and runs > 0 and not is_oracle
group by batch
order by min(started_at) desc, batch
limit :limit;

-- name: days
select distinct date from runs where date is not null and {condition} order by date;
