-- name: models
-- Lower case sorts last, and is the likelier name to keep.
select distinct suite, model from overall order by suite, model desc;

-- name: place
select sources.path, runs.path, min(runs.run)
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
cross join sources on runs.source_id = sources.id
where cards.suite = ? and runs.model = ?;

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
