-- name: runs
-- Each eligible run that two judges have finished, once for each pair of them.
select a.judge, b.judge, runs.rowid, a.score, b.score
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
cross join judgements as a on runs.run = a.run
cross join judgements as b on a.run = b.run and a.judge < b.judge
where
    exists (select 1 from judgements)
    and suite = :suite and a.score is not null and b.score is not null and {countable}
order by a.judge, b.judge;

-- name: awards
-- How often two judges gave each pair of awards for a judged row, in those runs.
select
    by_a.judge,
    by_b.judge,
    card_version_id,
    a.criterion,
    round(a.points / a.max_points, 12) as share_a, -- of the row's maximum
    round(b.points / b.max_points, 12) as share_b,
    100.0 * a.max_points / by_a.max_points as at_stake, -- that maximum, in score points
    count(*)
from eligible_runs as runs
cross join judgements as by_a on runs.run = by_a.run
cross join judgements as by_b on runs.run = by_b.run and by_a.judge < by_b.judge
cross join judgement_awards as a on runs.run = a.run and by_a.judge = a.judge
cross join judgement_awards as b
    on runs.run = b.run and by_b.judge = b.judge and a.criterion = b.criterion
where
    suite = :suite and by_a.score is not null and by_b.score is not null
    and a.kind = 'judged' and a.max_points > 0 and b.max_points > 0
    and a.points is not null and b.points is not null
group by card_version_id, a.criterion, by_a.judge, by_b.judge, share_a, share_b, at_stake;

-- name: reviews
-- A person's value beside the one that it replaced, each as a share of the way from worst to best.
-- The main metric stands for the whole suite.
with pairs as (
    select
        reviews.run, metrics.metric, is_main, better, minimum, maximum, reviews.reviewer,
        reviews.value,
        coalesce(by_model.reviewer, runs.judge, 'recorded') as judge,
        coalesce(by_model.value, reviews.recorded_value) as replaced
    from reviews
    cross join runs on reviews.run = runs.run
    cross join card_versions on runs.card_version_id = card_versions.id
    cross join cards on card_versions.card_id = cards.id
    cross join metrics on cards.suite = metrics.suite and reviews.metric = metrics.metric
    left join reviews as by_model on by_model.rowid = (
        select max(rowid) from reviews as own
        where own.run = reviews.run and own.metric = reviews.metric and own.is_by_model
    )
    where
        cards.suite = :suite and reviews.is_in_force and not reviews.is_by_model
        and not reviews.is_carried and {countable}
)

select
    iif(is_main, null, metric),
    reviewer,
    round(abs((better is 'lower') - (value - minimum) / (maximum - minimum)), 12),
    judge,
    round(abs((better is 'lower') - (replaced - minimum) / (maximum - minimum)), 12)
from pairs
where replaced is not null and maximum > minimum and judge != reviewer
order by run, metric;
