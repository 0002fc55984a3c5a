-- Which runs have no score, and why? One row is a pending or errored run that is not excluded.
create view unscored_runs as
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
    runs.date,
    runs.status,
    runs.outcome,
    runs.is_oracle,
    runs.path,
    runs.setup,
    runs.system,
    runs.cause
from runs
inner join card_versions on runs.card_version_id = card_versions.id
inner join cards on card_versions.card_id = cards.id
where runs.status != 'scored' and runs.excluded is null
-- The plus keeps SQLite on the index of unscored runs.
order by +runs.run;
