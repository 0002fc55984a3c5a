-- name: runs
-- The runs of one card, oldest first, with what each recorded about its version.
select
    runs.run,
    runs.clues_id,
    runs.unit_id,
    runs.path,
    runs.card_version_id,
    runs.moment,
    runs.is_oracle and runs.excluded is null,
    runs.batch,
    runs.score
from card_versions
cross join runs on card_versions.id = runs.card_version_id
where card_versions.card_id = ?
order by runs.moment, runs.run;

-- name: statements
-- All that units said about one card's versions, in an order that ingest order does not change.
select statements.content, units.id
from _statements as statements
inner join _units as units on statements.unit_id = units.id
inner join sources on units.source_id = sources.id
where statements.card_id = ?
order by sources.path, units.path, units.format, statements.position;

-- name: settled_version
-- A card's only version, if the card has no warning, and has a run with these clues.
select id
from card_versions as versions
where
    card_id = ?1
    and not exists (select 1 from card_versions where card_id = ?1 and id != versions.id)
    and not exists (select 1 from _problems where card_id = ?1)
    and exists (select 1 from runs where card_version_id = versions.id and clues_id is ?2);
