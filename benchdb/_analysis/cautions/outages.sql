-- name: suspects
-- The models of a suite that have enough failures with no token, which may or may not be in a row.
select cards.suite, runs.model
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where runs.score = 0 and runs.tokens_in = 0 and not ifnull(runs.tokens_out, 0)
    and runs.excluded is null and not runs.is_oracle and (:suite is null or cards.suite = :suite)
group by cards.suite, runs.model
having count(*) >= :fewest
order by cards.suite, runs.model;

-- name: history
-- One model's scored runs in order of time. is_silent is null where tokens were not recorded.
select
    runs.date,
    runs.batch,
    runs.score > 0 as has_points,
    runs.tokens_in = 0 and not ifnull(runs.tokens_out, 0) as is_silent,
    runs.moment,
    sources.path,
    runs.path
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
cross join sources on runs.source_id = sources.id
where runs.model = :model and cards.suite = :suite and runs.status = 'scored'
    and runs.excluded is null
order by runs.moment, runs.batch, is_silent, runs.run;
