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
    card_versions.card_version,
    card_versions.card_hash,
    card_versions.is_current,
    a.max_points,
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
-- How often each pair of awards was given for each judged row of these runs.
select
    judge_a,
    judge_b,
    card,
    card_version,
    card_hash,
    a.criterion,
    round(a.points / a.max_points, 9) as share_a,
    round(b.points / b.max_points, 9) as share_b,
    100.0 * a.max_points / paired.max_points as at_stake,
    count(*)
from ({runs}) as paired
cross join judgement_awards as a on paired.run = a.run and paired.judge_a = a.judge
cross join judgement_awards as b
    on paired.run = b.run and paired.judge_b = b.judge and a.criterion = b.criterion
where a.kind = 'judged' and a.max_points > 0 and b.max_points > 0
    and a.points is not null and b.points is not null
group by judge_a, judge_b, card, card_version, card_hash, a.criterion, share_a, share_b, at_stake
order by judge_a, judge_b, card, card_version, card_hash, a.criterion, share_a, share_b, at_stake;
