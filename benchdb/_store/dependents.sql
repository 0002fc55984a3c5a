-- name: clues
-- Those of runs whose version was looked for at their recorded commit.
select clues from _card_clues where instr(clues, '"is_commit_known"')
union
select json_extract(content, '$.clues[0]') from _spares where instr(content, 'is_commit_known');

-- name: with_clues
with wanted as (select value from json_each(:clues)),

counted as (
    select runs.run, runs.unit_id, clues.clues
    from _card_clues as clues
    cross join card_versions using (card_id)
    cross join runs on card_versions.id = runs.card_version_id and clues.id = runs.clues_id
    where clues.clues in wanted
),

held as (
    select unit_id, clues from counted
    union
    select spares.unit_id, coalesce(json_extract(content, '$.clues[0]'), counted.clues)
    from _spares as spares
    left join counted using (run)
)

select units.path, held.clues
from held
cross join _units as units on held.unit_id = units.id
where held.clues in wanted and units.source_id = :source_id;

-- name: with_models
-- The units that hold a run, a spare copy or a figure of one of these models.
with models as (select value from json_each(:models)),

held as (
    select unit_id, model from runs where model in models
    union
    select spares.unit_id, iif(content is null, model, json_extract(content, '$.columns.model'))
    from _spares as spares
    left join runs using (run)
    union
    select unit_id, json_extract(content, '$.model') from _statements where card_id is null
)

select units.path, held.model
from held
cross join _units as units on held.unit_id = units.id
where held.model in models and units.source_id = :source_id;
