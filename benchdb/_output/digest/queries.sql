-- name: suites
select distinct suite from run_details where coalesce(suite = :suite, true) order by suite;

-- name: variants
select distinct variant from overall where suite = :suite order by variant;

-- name: totals
select
    count(*) filter (where is_counted) as runs,
    count(*) filter (where is_counted and status = 'error') as errors,
    count(*) filter (where is_counted and status = 'pending') as pending,
    count(*) filter (where not is_counted) as excluded,
    round(sum(cost_usd) filter (where is_counted), 9) as cost_usd,
    count(cost_usd) filter (where is_counted) as runs_with_cost,
    coalesce(max(is_cost_estimated) filter (where is_counted), 0) as is_cost_estimated
from (select *, excluded is null as is_counted from run_details)
where suite = :suite and date >= :since and not is_oracle;

-- name: last_run
select max(date) as day from run_details where suite = :suite and not is_oracle;

-- name: repeated
-- Whether the period has a score with an earlier one to hold it against.
select exists (
    select 1 from eligible_runs
    where suite = :suite and status = 'scored'
    group by card_version_id, variant, system
    having max(date) >= :since and (min(date) < max(date) or min(batch) < max(batch))
) as is_any_repeated;

-- name: commonest_errors
select model, system, cause as reason, count(*) as runs
from eligible_runs
where suite = :suite and date >= :since and status = 'error'
group by system, reason
order by runs desc, system, reason
limit 3;

-- name: causes
-- Of the cards that a system ran both in the period and before it, so that like meets like.
with finished as (
    select
        cause,
        date >= :since as is_new,
        min(date) over own < :since and max(date) over own >= :since as is_repeated
    from eligible_runs
    where suite = :suite and status = 'scored' and date is not null
    window own as (partition by card_version_id, variant, system)
)

select cause, is_new, count(*) as runs from finished where is_repeated group by cause, is_new;

-- name: latest
-- Each metric in the last batch of the period, for a variant that has only one system.
select series.variant, series.metric, series.batch, series.mean, series.runs, series.missing
from metric_series as series
where
    series.suite = :suite and series.date >= :since and series.runs
    and series.variant in (
        select variant from overall where suite = :suite group by variant having count(*) = 1
    )
order by series.variant, series.date, series.started_at, series.batch;

-- name: best
select variant, metric, system, mean, lead
from metric_summary
where suite = :suite and rank = 1 and is_quality and not is_main
order by variant, metric, system;

-- name: new_models
-- An undated run is older than any period.
select model as name
from eligible_runs
where suite = :suite and model != ''
group by model
having min(coalesce(date, '')) >= :since
order by model;

-- name: new_cards
select card as name
from eligible_runs
where suite = :suite
group by card
having min(coalesce(date, '')) >= :since
order by card;

-- name: changes
-- A drop that still stands is news for as long as it does.
select * from changes
where suite = :suite and event in (
    select event from changes
    where
        suite = :suite and review is not 'dismissed'
        and (is_standing or coalesce(recovered, date) >= :since)
);
