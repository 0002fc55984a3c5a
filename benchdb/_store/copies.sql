-- name: contested
-- The copies that have a rival, best first: one that was given a suite by name, then the last
-- scored, then one that is finished, then the last begun, then by path.
with rivalled as (
    select run from _spares
    union
    select run from _results
    where not supersedes and result in (select result from _results group by result having count(*) > 1)
    union
    select result from _results where exists (select 1 from runs where runs.run = result)
    union
    select run from _results
    where not supersedes and exists (select 1 from runs where runs.run = result)
),

copies as (
    select run, unit_id, digest, is_committed, 1 as counts, status, revised_at, started_at
    from runs
    where run in rivalled
    union all
    select
        spares.run, spares.unit_id, spares.digest, spares.is_committed, 0,
        iif(content is null, runs.status, json_extract(content, '$.columns.status')),
        iif(content is null, runs.revised_at, json_extract(content, '$.columns.revised_at')),
        iif(content is null, runs.started_at, json_extract(content, '$.columns.started_at'))
    from _spares as spares
    left join runs on spares.run = runs.run
)

select
    copies.*,
    coalesce(
        (
            select result from _results as own
            where own.unit_id = copies.unit_id and own.run = copies.run and not supersedes
        ),
        copies.run
    ) as result,
    units.source_id,
    units.format,
    units.path
from copies
cross join _units as units on copies.unit_id = units.id
cross join sources on units.source_id = sources.id
order by
    sources.chosen_suite is null,
    copies.revised_at desc,
    copies.status != 'scored',
    copies.status = 'error',
    copies.started_at desc,
    sources.path,
    units.path,
    units.format,
    copies.run;

-- name: superseded
select result from _results where supersedes and result != run
except
select result from _results as own
where supersedes and exists (
    select 1 from _results as other
    where (other.result, other.unit_id, other.run, other.supersedes) = (own.result, own.unit_id, own.run, 0)
);

-- name: take
delete from _spares where run = ? and unit_id = ? returning content;

-- name: heirs
select distinct run from _spares where content is null and run in (select value from json_each(?));

-- name: inherit
update _spares set content = ? where run = ? and content is null;

-- name: shrink
update _spares set content = null
where content is not null and digest = (select digest from runs where runs.run = _spares.run);

-- name: counted
select suite_key, card, clues.clues, clues.tags, clues.cluster, clues.card_group, runs.*
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
left join _card_clues as clues on runs.clues_id = clues.id
where run = ?;

-- name: differing
-- Warns of each spare that tells another story than the copy that counts. An error that was tried
-- again tells none.
with pairs as (
    select
        spares.unit_id,
        runs.run,
        runs.source_id,
        runs.path,
        runs.revised_at > coalesce(json_extract(content, '$.columns.revised_at'), '') as is_later,
        -- The model as it was recorded, since only one of two copies may lie under its alias.
        coalesce(json_extract(runs.details, '$.recorded_model'), runs.model) = coalesce(
            json_extract(json_extract(content, '$.columns.details'), '$.recorded_model'),
            json_extract(content, '$.columns.model'),
            ''
        ) and runs.harness = coalesce(json_extract(content, '$.columns.harness'), '') as is_copy,
        (cards.suite_key, cards.card, runs.points) is (
            json_extract(content, '$.suite'),
            json_extract(content, '$.card'),
            json_extract(content, '$.columns.points')
        )
        and coalesce(json_extract(runs.recorded, '$[0]'), runs.status)
        = json_extract(content, '$.columns.status')
        and not exists (
            select key, value from json_each(content, '$.metrics')
            except
            select key, value
            from json_each(coalesce(json_extract(runs.recorded, '$[1]'), runs.metrics))
        ) as is_alike,
        json_extract(content, '$.columns.status') = 'error' as was_error
    from _spares as spares
    cross join runs on spares.run = runs.run
    cross join card_versions on runs.card_version_id = card_versions.id
    cross join cards on card_versions.card_id = cards.id
    where content is not null
)

select distinct
    'copies',
    spare_source.path,
    units.path,
    null,
    iif(is_copy, 'warning', 'error'),
    iif(
        is_copy,
        -- With no run's name, it stands once for a file of many runs.
        'this is a copy with another suite, status or score. The '
        || iif(is_later, 'later scoring', 'copy'),
        'this run has the id ' || run || ' of a run by another model or harness. Only the one'
    )
    || ' at ' || pairs.path || ' in the source ' || sources.path
    || ' counts. Delete or rename one of them, or drop a stale source with --forget.'
from pairs
cross join sources on pairs.source_id = sources.id
cross join _units as units on pairs.unit_id = units.id
cross join sources as spare_source on units.source_id = spare_source.id
where not is_copy or not (is_alike or was_error);

-- name: rival_statements
-- Units that state something about a suite of which another source states something too.
select distinct units.id, units.source_id, units.path
from _statements as statements
cross join _units as units on statements.unit_id = units.id
where statements.suite_key in (
    select own.suite_key
    from _statements as own
    cross join _units as stating on own.unit_id = stating.id
    group by own.suite_key
    having count(distinct stating.source_id) > 1
)
order by units.id;
