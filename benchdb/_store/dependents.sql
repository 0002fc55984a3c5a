-- name: clues
-- Those of runs whose version was looked for at their recorded commit.
select distinct clues from _copies where instr(clues, '"is_commit_known"');

-- name: with_clues
select distinct units.path, copies.clues
from _copies as copies
cross join _units as units on copies.unit_id = units.id
where copies.clues in (select value from json_each(:clues)) and units.source_id = :source_id;

-- name: with_models
-- The units that hold a run, a spare copy or a figure of one of these models.
with models as (select value from json_each(:models)),

held as (
    select copies.unit_id, runs.model
    from runs
    cross join _copies as copies using (run)
    where runs.model in models and copies.spare is null
    union
    select unit_id, json_extract(spare, :in_spare)
    from _copies indexed by _spare_copies
    where spare is not null
    union
    select unit_id, json_extract(content, '$.model') from _statements where card_id is null
)

select units.path, held.model
from held
cross join _units as units on held.unit_id = units.id
where held.model in models and units.source_id = :source_id;
