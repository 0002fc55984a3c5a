-- The runs of one side of a comparison. The caller adds its conditions.
select
    runs.card_version_id,
    runs.stack_hash,
    runs.run,
    runs.variant,
    runs.model,
    runs.harness,
    runs.batch,
    runs.moment,
    runs.status,
    runs.score,
    runs.is_oracle,
    runs.cost_usd,
    runs.duration_s,
    runs.judge,
    runs.hardware
from runs
where true
