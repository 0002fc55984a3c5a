-- name: entries
-- The weakest first.
select project, path, line, content from _review_entries
where run is not null
order by json_extract(content, '$.model_labelled') is null, project, position;

-- name: versions
select card, json_group_array(card_versions.id)
from cards
cross join card_versions on cards.id = card_versions.card_id
group by card;

-- name: runs
select
    runs.run, runs.card_version_id, cards.suite_key, cards.card, coalesce(runs.date, 'undated'),
    runs.source_id, runs.path,
    (
        select json_extract(rule, '$[0]') from _measured
        where unit_id = runs.unit_id and suite_key = cards.suite_key and rule is not null
    ),
    runs.status, runs.metrics, runs.recorded, runs.points, runs.max_points,
    (select answer from run_texts where run_texts.run = runs.run),
    json_array(card_version, card_hash, runs.variant, (
        select group_concat(kind || ' ' || text) from (
            select kind, text from _texts
            where run = runs.run and kind not in ('evidence', 'notes', 'reason')
            order by kind
        )
    ))
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where runs.card_version_id = ?
order by runs.run;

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
