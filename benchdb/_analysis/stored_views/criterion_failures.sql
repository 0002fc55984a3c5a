-- Where are points lost? One row is one criterion of a leaderboard row.
with sums as (
    select
        min(run) as run,
        criterion,
        kind,
        min(description) as description,
        count(*) as runs,
        sum(scores.points < scores.max_points) as failures,
        sum(scores.points = 0) as zeros,
        sum(scores.max_points - scores.points) as points_lost,
        max(scores.max_points) as max_points
    from eligible_runs
    inner join rubric_scores as scores using (run)
    where +status = 'scored' and scores.points is not null and scores.max_points is not null
    group by card_version_id, variant, system, criterion, kind
)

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
    cast(description as text) as description,
    cast(runs as integer) as runs,
    cast(failures as integer) as failures,
    cast(100.0 * (1.0 * failures / runs) as real) as failure_rate,
    cast(zeros as integer) as zeros,
    cast(round(points_lost, 9) as real) as points_lost,
    cast(sums.max_points as real) as max_points,
    setup,
    system
from sums
cross join run_details using (run)
