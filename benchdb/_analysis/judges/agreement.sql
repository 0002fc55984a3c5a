-- name: runs
-- Each run that two judges have finished, once for each pair of them.
select
    a.judge as judge_a,
    b.judge as judge_b,
    runs.run,
    runs.variant,
    runs.model,
    runs.harness,
    runs.moment,
    runs.card_version_id,
    cards.card,
    card_versions.is_current,
    a.score as score_a,
    b.score as score_b
from judgements as a
cross join judgements as b on a.run = b.run and a.judge < b.judge
cross join runs on a.run = runs.run
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where a.score is not null and b.score is not null and cards.suite = :suite and {countable}
order by a.run, a.judge, b.judge;

-- name: awards
-- In a fixed order, so that sums come out the same after any sequence of ingests.
select
    judge_a, judge_b, card, card_version, card_hash, criterion, share_a, share_b, at_stake, runs
from _judge_awards
where suite = :suite
order by card, card_version, card_hash, criterion, judge_a, judge_b, share_a, share_b, at_stake;
