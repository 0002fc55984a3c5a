-- name: models
-- Hops through the index from one model to the next, without reading every run.
with recursive models (model) as (
    select min(model) from runs
    union all
    select (select min(model) from runs where runs.model > models.model)
    from models
    where model is not null
)

select model from models where model is not null;

-- name: places
-- One run of a model in each of its suites.
select cards.suite, sources.path, runs.path, min(runs.run)
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
cross join sources on runs.source_id = sources.id
where runs.model = ?
group by cards.suite
order by cards.suite;

-- name: judges
-- One run of each judge, the busiest first.
with judges as (
    select judge, min(run) as run, count(*) as runs from judgements group by judge
)

select judges.judge, sources.path, runs.path
from judges
cross join runs on judges.run = runs.run
cross join sources on runs.source_id = sources.id
order by judges.runs desc, judges.judge desc;
