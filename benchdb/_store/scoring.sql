-- name: runs
-- All that scoring a run takes. The caller adds a condition.
select
    runs.run, cards.id, runs.model, runs.is_oracle, measured.rule,
    (select json_group_object(metric, value) from _corrections as own where own.run = runs.run),
    runs.points, runs.max_points,
    runs.status, runs.metrics, runs.recorded, runs.score, runs.main_value,
    runs.cost_usd, runs.duration_s, runs.tokens_in, runs.tokens_out
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
cross join _measured as measured
    on runs.unit_id = measured.unit_id
    and cards.suite_key = measured.suite_key
    and measured.rule is not null

-- name: update
update runs set status = ?, metrics = ?, recorded = ?, score = ?, main_value = ? where run = ?;

-- name: files
-- A suite's files, with the path of one for all that are alike.
with alike as (
    select content, rule, min(unit_id) as unit_id
    from _measured
    where suite_key = :suite_key
    group by content, rule
)

select
    alike.content,
    alike.rule,
    case
        when sources.path = '.' then units.path
        when substr('/' || sources.path, -length(units.path) - 1) = '/' || units.path
            then sources.path
        else sources.path || '/' || units.path
    end
from alike
cross join _units as units on alike.unit_id = units.id
cross join sources on units.source_id = sources.id
order by alike.content, alike.unit_id;

-- name: set_rule
update _measured set rule = ? where suite_key = ? and content = ? and rule is ? returning unit_id;

-- name: corrections
select metric, value
from _corrections
cross join runs using (run)
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where cards.suite_key = ? and value is not null;

-- name: has_priced_run
select 1
from (select 1 from _prices limit 1)
cross join cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
where cards.suite_key = ? and runs.cost_usd is not null
limit 1;

-- name: settings
-- Those that hold for any of the suite's files, weakest first.
with files as not materialized (
    select source_id, path
    from _measured
    cross join _units on unit_id = _units.id
    where suite_key = :suite_key
),

ranked as (
    select flags.key as metric, flags.value as setting, 0 as rank, sources.path as place
    from sources, json_each(sources.metrics) as flags
    where exists (select 1 from files where source_id = sources.id)
    union all
    select metric, setting, iif(project = '.', 1, 1 + length(project)), project
    from _metric_settings as settings
    where
        project = '.'
        or exists (
            select 1
            from files
            cross join _projects as projects using (source_id)
            where
                projects.project = settings.project
                and substr(files.path || '/', 1, length(projects.prefix)) = projects.prefix
        )
)

select metric, setting from ranked order by rank, place, metric;

-- name: questions
-- Each source of a suite hears of its questions.
select 'metric', sources.path, min(units.path), null, 'warning', metrics.question
from metrics
cross join _suites as suites using (suite)
cross join _measured as measured using (suite_key)
cross join _units as units on measured.unit_id = units.id
cross join sources on units.source_id = sources.id
where metrics.question is not null
group by sources.path, metrics.question;

-- name: typed_names
-- `max_scores` and `lower_is_better` may list what a project has yet to measure.
select project, 'benchdb.yml', metric, setting from _metric_settings
where json_remove(setting, '$.better', '$.maximum') != '{}'
union
select
    sources.path,
    (select min(path) from _units where source_id = sources.id),
    flags.key,
    flags.value
from sources, json_each(sources.metrics) as flags
where exists (select 1 from _units where source_id = sources.id);

-- name: strays
select sources.path, units.path, strays.key, strays.value
from _measured as measured
cross join json_each(measured.rule, '$[5]') as strays
cross join _units as units on measured.unit_id = units.id
cross join sources on units.source_id = sources.id
where measured.rule not like '%{},{}]';
