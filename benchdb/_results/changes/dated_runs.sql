-- The runs of one suite's models that have a place in time. An error has no score.
select
    runs.rowid,
    runs.variant,
    runs.model,
    runs.harness,
    runs.card_version_id,
    coalesce(runs.batch, ''),
    runs.moment,
    coalesce(runs.score, -1)
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
where
    cards.suite = ?
    and runs.status != 'pending'
    and runs.excluded is null
    and not runs.is_oracle
    and runs.moment is not null;
