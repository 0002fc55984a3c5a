-- name: reviewed_runs
-- The runs that may need another annotation or cost, with all that an annotation can name.
create temp view reviewed_runs as
select runs.*, cards.id as card_id, cards.suite, cards.card
from reviewed_cards
cross join cards on reviewed_cards.card_id = cards.id
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id;

-- name: named
-- The caller adds the annotation's conditions.
insert into matches
select run, :id
from reviewed_runs as runs
where (
    :project = '.'
    or exists (
        select 1 from _projects as projects
        where
            projects.source_id = runs.source_id
            and projects.project = :project
            and substr(runs.path || '/', 1, length(projects.prefix)) = projects.prefix
    )
)

-- name: differing
create temp table differing as
with stored as materialized (
    select run, annotation_id
    from run_annotations
    cross join runs using (run)
    cross join card_versions on runs.card_version_id = card_versions.id
    where card_id in reviewed_cards
)

select run from (select * from stored except select * from matches)
union
select run from (select * from matches except select * from stored);

-- name: exclude
update runs set excluded = (
    select note
    from run_annotations
    cross join annotations on annotation_id = annotations.id
    where run_annotations.run = runs.run and is_excluding
    order by project, line, note
)
where run in differing;

-- name: touched
select distinct card_id, model, is_oracle
from differing
cross join runs using (run)
cross join card_versions on runs.card_version_id = card_versions.id;
