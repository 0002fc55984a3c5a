-- name: costs
select system, on_frontier
from cost_frontier
where suite = :suite and variant = :variant and (:harness is null or harness = :harness);

-- name: unscored
select
    *,
    sum(status = 'pending') over () as pending,
    sum(status = 'error') over () as errors
from (
    select run, card, system, date, status, outcome, runs.path, format
    from runs
    cross join card_versions on runs.card_version_id = card_versions.id
    cross join cards on card_versions.card_id = cards.id
    where
        status != 'scored' and excluded is null and suite = :suite
        and (:harness is null or harness = :harness)
        and (:tag is null or cards.id in (select card_id from card_tags where tag = :tag))
        and (:from is null or date >= :from)
        and (:to is null or date <= :to)
)
order by status desc, date desc, run
limit 5;

-- name: any_run
select 1
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
where suite = :suite
limit 1;

-- name: other_leader
select 1
from judge_ranks
where suite = :suite and variant = :variant and (rank_a = 1) != (rank_b = 1)
limit 1;

-- name: first_card
select card from cards where suite = :suite order by card limit 1;

-- name: problems
select *, sum(severity = 'error') over () as errors, count(*) over () as total
from problems
order by severity, source, path, line, message
limit 5;
