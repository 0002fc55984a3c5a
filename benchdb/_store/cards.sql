-- name: groups
-- A card's runs, by what they recorded about it, and the version that they have for now.
select distinct runs.clues_id, runs.card_version_id
from card_versions
cross join runs on card_versions.id = runs.card_version_id
where card_versions.card_id = ?;

-- name: move
update runs set card_version_id = ? where card_version_id = ? and clues_id is ?;

-- name: places
select distinct unit_id, path from runs where card_version_id = ? and clues_id is ?;

-- name: last_run
select coalesce(moment, ''), run from runs where card_version_id = ?
order by moment desc, run desc limit 1;

-- name: last_batch
-- What ran in the last batch of the version ?2, of the versions ?1. The latest comes last.
select card_version_id, variant, system, tags, unit_id, path, max(coalesce(moment, '') || run) as last
from runs
left join _card_clues as clues on runs.clues_id = clues.id
where
    card_version_id in (select value from json_each(?1))
    and +batch = (
        select batch from runs where card_version_id = ?2 order by moment desc, run desc limit 1
    )
group by card_version_id, variant, system, tags
order by last;

-- name: first_runs
-- For each rubric, the first of a version's runs that has it.
select unit_id, path, min(coalesce(moment, '') || ' ' || run) as first
from runs
cross join _card_clues as clues on runs.clues_id = clues.id
where card_version_id = ? and json_extract(clues.clues, '$.rubric_shape') != ''
group by json_extract(clues.clues, '$.rubric_shape')
order by first;

-- name: oracle_runs
select batch, score from runs indexed by runs_of_oracles
where card_version_id = ? and is_oracle and excluded is null
order by moment, run;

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

-- name: clues
select id, clues, tags, cluster, card_group from _card_clues where card_id = ?;

-- name: drop_versions
delete from card_versions where card_id = ? returning id, is_current;

-- name: put_version
insert into card_versions (
    id, card_id, card_version, card_hash, is_current, oracle,
    prompt_hash, prompt, rubric, path, first_commit, committed_at, details
)
values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: describe
update cards set title = ?, cluster = ?, card_group = ? where id = ?;

-- name: warn
insert into _problems values (?, ?, ?, null, ?, ?);
