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
    select 1 from run_details
    where suite = :suite and status = 'scored' and excluded is null and not is_oracle
    group by card, card_version, card_hash, variant, model, harness
    having max(date) >= :since and (min(date) < max(date) or min(batch) < max(batch))
) as is_any_repeated;

-- name: commonest_errors
-- By the start of the reason, since its end often names the run.
select
    model,
    iif(length(outcome) > 100, substr(outcome, 1, 99) || '…', outcome) as reason,
    count(*) as runs
from run_details
where suite = :suite and date >= :since and status = 'error' and excluded is null and not is_oracle
group by model, reason
order by runs desc, model, reason
limit 3;

-- name: new_models
-- An undated run is older than any period.
select model as name
from run_details
where suite = :suite and excluded is null and not is_oracle
group by model
having min(coalesce(date, '')) >= :since
order by model;

-- name: new_cards
select card as name
from run_details
where suite = :suite and excluded is null and not is_oracle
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
