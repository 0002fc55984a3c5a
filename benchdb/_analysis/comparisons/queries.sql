-- name: runs
-- The runs of one side. By rowid, so that the table is read in order and not in an index's.
-- What many runs share comes as one text, which is far quicker than a value for each column.
select
    runs.run,
    runs.moment,
    runs.score,
    runs.cost_usd,
    runs.duration_s,
    runs.card_version_id,
    json_array(
        runs.variant, runs.model, runs.harness, runs.batch, runs.status, runs.is_oracle, runs.judge,
        runs.hardware, runs.is_cost_estimated, runs.excluded is not null, runs.stack_hash
    )
from runs
where runs.rowid in (select runs.rowid from runs where {conditions} limit ?);

-- name: card_versions
select card_versions.id, suite, card, card_version, card_hash
from card_versions
inner join cards on card_versions.card_id = cards.id
where :suite is null or suite = :suite;

-- name: two_suites
select distinct suite from cards limit 2;

-- name: clusters
select suite, card, cluster
from cards
where cluster is not null and (:suite is null or suite = :suite);

-- name: tags
select suite, card, tag
from card_tags
inner join cards on card_tags.card_id = cards.id
where :suite is null or suite = :suite;

-- name: awards
select run, criterion, 100.0 * points / max_points
from rubric_scores
where run in (select value from json_each(?)) and points is not null and max_points > 0;

-- name: criteria
select criterion, description, evidence, coalesce(points < max_points, 0)
from rubric_scores
where run = ?
order by position;

-- name: outcome
select outcome, json_extract(details, '$.expected'), json_extract(details, '$.answer')
from runs
where run = ?;

-- name: reviews
select run, cast(content as blob)
from artifacts
where run in (select value from json_each(?)) and name = 'review.md' and content is not null;

-- name: judge_bias
select bias
from judge_agreement
where suite = ? and card is null and judge_a = ? and judge_b = ?;
