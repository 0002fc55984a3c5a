-- name: entries
-- Each review of a run that its project holds for, the weakest first.
select
    runs.run, entries.project, entries.path, entries.line, entries.content, cards.suite_key,
    runs.status, runs.metrics, runs.recorded, runs.points, runs.max_points
from _review_entries as entries
cross join runs on present_id(entries.run) = runs.run
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where
    entries.project = '.'
    or exists (
        select 1 from _projects as projects
        where
            projects.source_id = runs.source_id
            and projects.project = entries.project
            and substr(runs.path || '/', 1, length(projects.prefix)) = projects.prefix
    )
order by json_extract(entries.content, '$.model_labelled') is null, project, position;

-- name: lost
select distinct run, json_extract(content, '$.row') as row
from _review_entries as entries
where row is not null and not exists (select 1 from runs where runs.run = entries.run);

-- name: siblings
select runs.run, runs.date, run_texts.answer, runs.status, runs.metrics, runs.recorded
from runs
left join run_texts on runs.run = run_texts.run
where
    runs.run between :start and :start || 'g'
    and substr(runs.run, length(:start) + 11) = :end
    and runs.format = 'table';

-- name: names
select content from _review_entries where run is null order by project, position;

-- name: touched
select distinct card_id, model, is_oracle
from runs
cross join card_versions on runs.card_version_id = card_versions.id
where {condition};

-- name: causes
-- The caller says when a run has failed, and what to call that where it gave no sign of why.
update runs set cause = found.cause
from (
    select id, stored, coalesce((select name from _cause_names where cause = own), own) as cause
    from (
        select
            runs.rowid as id,
            runs.cause as stored,
            -- A run that is a mean over many samples, or a file's total, has no one cause.
            case when runs.status = 'error'
                or (runs.status = 'scored' and runs.samples is null and cards.card != :totals
                    and ({has_failed})) then
                coalesce(
                    (
                        select reviews.cause || iif(is_by_model, ' (model-labelled)', '')
                        from reviews
                        where reviews.run = runs.run and reviews.cause is not null and is_in_force
                    ),
                    (select fault from _faults where _faults.run = runs.run),
                    iif(runs.status = 'error', :unexplained_error, {fallback})
                )
            end as own
        from cards
        cross join card_versions on cards.id = card_versions.card_id
        cross join runs on card_versions.id = runs.card_version_id
        where cards.suite = :suite and cards.card in (select value from json_each(:cards))
        -- A limit keeps SQLite from working out `own` once for each use of it.
        limit -1 offset 0
    )
) as found
where runs.rowid = found.id and found.stored is not found.cause;
