-- What happened in each run? One row is a run.
create view run_details as
select
    runs.run,
    cards.suite,
    cards.card,
    card_versions.card_version,
    card_versions.card_hash,
    runs.variant,
    runs.batch,
    runs.model,
    runs.harness,
    runs.judge,
    runs.date,
    runs.status,
    runs.score,
    runs.points,
    runs.max_points,
    runs.cost_usd,
    runs.duration_s,
    runs.tokens_in,
    runs.tokens_out,
    runs.turns,
    runs.tool_calls,
    runs.tool_errors,
    runs.outcome,
    runs.started_at,
    runs.is_oracle,
    card_versions.is_current,
    runs.is_committed,
    runs.hardware,
    runs.format,
    runs.path,
    runs.excluded,
    runs.is_cost_estimated,
    runs.tokens_cached
from runs
inner join card_versions on runs.card_version_id = card_versions.id
inner join cards on card_versions.card_id = cards.id
-- The order in which they are stored, since any other would slow every scan.
order by runs.rowid;
