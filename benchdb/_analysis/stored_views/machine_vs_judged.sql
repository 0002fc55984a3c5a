-- Do the machine checks and the judge agree? One row is a leaderboard row with rubric points.
with parts as (
    select
        run,
        kind,
        sum(scores.points) as points,
        sum(scores.max_points) as max_points,
        100.0 * sum(scores.points) / sum(scores.max_points) as score
    from eligible_runs
    inner join rubric_scores as scores using (run)
    -- Weighted dimensions do not add up to points.
    where +status = 'scored' and kind in ('machine', 'judged') and weight is null
    group by run, kind
),

means as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, kind,
        avg(parts.points) as points,
        avg(parts.max_points) as max_points,
        count(parts.score) as runs,
        avg(parts.score) as mean,
        avg(parts.score * parts.score) as mean_square,
        1 as trials,
        0 as least,
        100 as most,
        count(distinct judge) as judges
    from parts
    cross join run_details using (run)
    group by card_version_id, variant, system, kind
),

{intervals}

select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    cast(max(runs) as integer) as runs,
    cast(round(max(points) filter (where kind = 'machine'), 9) as real) as machine_points,
    cast(round(max(max_points) filter (where kind = 'machine'), 9) as real) as machine_max,
    cast(round(max(points) filter (where kind = 'judged'), 9) as real) as judged_points,
    cast(round(max(max_points) filter (where kind = 'judged'), 9) as real) as judged_max,
    cast(round(max(mean) filter (where kind = 'machine'), 9) as real) as machine_mean,
    cast(round(max(ci_low) filter (where kind = 'machine'), 9) as real) as machine_ci_low,
    cast(round(max(ci_high) filter (where kind = 'machine'), 9) as real) as machine_ci_high,
    cast(round(max(mean) filter (where kind = 'judged'), 9) as real) as judged_mean,
    cast(round(max(ci_low) filter (where kind = 'judged'), 9) as real) as judged_ci_low,
    cast(round(max(ci_high) filter (where kind = 'judged'), 9) as real) as judged_ci_high,
    cast(max(judges) as integer) as judges,
    setup,
    system
from intervals
group by suite, card, card_version, card_hash, variant, system
