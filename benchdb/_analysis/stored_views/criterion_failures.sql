-- Where are points lost? One row is one criterion of a leaderboard row.
select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    criterion,
    kind,
    cast(min(description) as text) as description,
    cast(count(*) as integer) as runs,
    cast(sum(scores.points < scores.max_points) as integer) as failures,
    cast(100.0 * avg(scores.points < scores.max_points) as real) as failure_rate,
    cast(sum(scores.points = 0) as integer) as zeros,
    cast(round(sum(scores.max_points - scores.points), 9) as real) as points_lost,
    cast(max(scores.max_points) as real) as max_points,
    setup,
    system
from eligible_runs
inner join rubric_scores as scores using (run)
where +status = 'scored' and scores.points is not null and scores.max_points is not null
group by suite, card, card_version, card_hash, variant, system, criterion, kind
