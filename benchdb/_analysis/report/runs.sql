-- A card's runs, oldest first. Whether a run is committed is left out, so that committing the
-- report together with its runs does not make it stale.
select
    details.run,
    details.card_version,
    details.card_hash,
    details.variant,
    details.batch,
    details.model,
    details.harness,
    details.judge,
    details.date,
    details.status,
    details.score,
    details.points,
    details.max_points,
    details.cost_usd,
    details.duration_s,
    details.outcome,
    details.is_oracle,
    details.is_cost_estimated,
    details.excluded
from run_details as details
inner join runs on details.run = runs.run
where details.suite = :suite and details.card = :card
order by runs.moment is null, runs.moment, details.run
