-- name: named_batch
select 1
from batch_summary
where suite = :suite and variant = :variant and runs > 0 and not is_oracle and batch is not date
limit 1;

-- name: shape
select
    count(distinct batch) as batches,
    avg(cards) as cards_in_batch,
    (
        select avg(cards) from suite_days where suite = :suite and variant = :variant and runs > 0
    ) as cards_in_day
from batch_summary
where suite = :suite and variant = :variant and runs > 0 and not is_oracle;

-- name: steps
select step, count(*) as lines
from ({series})
where :models is null or model in (select value from json_each(:models))
group by step
order by min(began) desc, step desc;

-- name: rows
select *
from ({series})
where
    step in (select value from json_each(:steps))
    and (:models is null or model in (select value from json_each(:models)))
order by began, step;

-- name: scored_steps
select distinct step from ({series}) where runs > 0 order by step;

-- Each of the next five is the series of the three above, so it ends without a semicolon.

-- name: suite_by_day
select
    date as step, date as began,
    model, harness, cards, runs, errors, mean, ci_low, ci_high, judges, stacks
from suite_days
where
    suite = :suite and variant = :variant
    and date between coalesce(:from, '') and coalesce(:to, '9999-12-31')
    and (:harness is null or harness = :harness)
    and (:model is null or model = :model)

-- name: suite_by_batch
select
    batch as step, started_at as began,
    model, harness, cards, runs, errors, mean, ci_low, ci_high, judges, stacks
from batch_summary
where
    suite = :suite and variant = :variant and not is_oracle and batch is not null
    and (:from is null or date >= :from)
    and (:to is null or date <= :to)
    and (:harness is null or harness = :harness)
    and (:model is null or model = :model)

-- name: tag_by_day
select
    date as step,
    date as began,
    model,
    harness,
    count(mean) as cards,
    sum(runs) as runs,
    sum(errors) as errors,
    round(avg(mean), 9) as mean,
    avg(mean * mean) as mean_square
from model_days
where
    suite = :suite and variant = :variant and is_current
    and card in (
        select card from card_tags inner join cards on card_id = cards.id
        where suite = :suite and tag = :tag
    )
    and date between coalesce(:from, '') and coalesce(:to, '9999-12-31')
    and (:harness is null or harness = :harness)
    and (:model is null or model = :model)
group by date, model, harness

-- name: card_by_day
select date as step, date as began, model, harness, runs, errors, mean, ci_low, ci_high, judges, stacks
from model_days
where
    +suite = :suite and variant = :variant and card = :card
    and card_version is :card_version and card_hash is :card_hash
    and date between coalesce(:from, '') and coalesce(:to, '9999-12-31')
    and (:harness is null or harness = :harness)

-- name: card_by_batch
with batches as materialized (
    select batch, min(started_at) as started_at, min(date) as date
    from batch_summary
    where suite = :suite
    group by batch
)

select
    batch as step,
    batches.started_at as began,
    model,
    harness,
    count(score) as runs,
    sum(status = 'error') as errors,
    round(avg(score), 9) as mean,
    count(distinct judge) as judges,
    count(distinct stack_hash) as stacks
from runs
cross join batches using (batch)
where
    card_version_id = :id and variant = :variant and {countable}
    and (:from is null or batches.date >= :from)
    and (:to is null or batches.date <= :to)
    and (:harness is null or harness = :harness)
group by batch, model, harness

-- name: versions_run
-- At most this many, which is quicker to tell than exactly how many.
select count(*) as versions
from cards
inner join card_versions on cards.id = card_versions.card_id
where suite = :suite and (is_current or :axis = 'batch');

-- name: cards_by_day
select date as step, model, harness, group_concat(distinct card_version_id) as versions
from runs indexed by runs_by_date
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where
    date in (select value from json_each(:steps))
    and suite = :suite and variant = :variant and is_current and status = 'scored' and {countable}
    and (:model is null or model = :model)
    and (:tag is null or cards.id in (select card_id from card_tags where tag = :tag))
group by date, model, harness;

-- name: cards_by_batch
select batch as step, model, harness, group_concat(distinct card_version_id) as versions
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where
    batch in (select value from json_each(:steps))
    and suite = :suite and variant = :variant and status = 'scored' and {countable}
    and (:model is null or model = :model)
group by batch, model, harness;

-- name: stacks
-- One run stands for all that share its stack.
with samples as (
    select iif(:axis = 'batch', batch, date) as step, harness, min(rowid) as sample
    from runs
    where
        model = :model and variant = :variant
        and +card_version_id in (
            select card_versions.id
            from cards
            inner join card_versions on cards.id = card_versions.card_id
            where suite = :suite
        )
        and (:harness is null or harness = :harness)
    group by step, harness, stack_hash
)

select distinct step, samples.harness, name, version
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
    iif(count(distinct model) = 1, min(model), null) as model,
    json_group_array(distinct iif(:axis = 'batch', batch, date)) as steps
from annotations
cross join run_annotations on annotations.id = run_annotations.annotation_id
cross join runs using (run)
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where
    suite = :suite and variant = :variant
    and (:id is null or card_versions.id = :id)
    and (:model is null or model = :model)
    and (:harness is null or harness = :harness)
    and (:tag is null or cards.id in (select card_id from card_tags where tag = :tag))
    and (:from is null or date >= :from)
    and (:to is null or date <= :to)
group by annotations.id
order by last_day desc, annotations.id;
