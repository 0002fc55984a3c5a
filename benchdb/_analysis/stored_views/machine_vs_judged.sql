-- Do the machine checks and the judge agree? One row is a leaderboard row with rubric points.
with parts as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, judge, kind,
        sum(scores.points) as points,
        sum(scores.max_points) as max_points,
        100.0 * sum(scores.points) / sum(scores.max_points) as score
    from eligible_runs
    inner join rubric_scores as scores using (run)
    -- Weighted dimensions do not add up to points.
    where +status = 'scored' and kind in ('machine', 'judged') and weight is null
    group by suite, card, run, kind
),

means as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, kind,
        avg(points) as points,
        avg(max_points) as max_points,
        count(score) as runs,
        avg(score) as mean,
        avg(score * score) as mean_square,
        1 as trials,
        0 as least,
        100 as most,
        count(distinct judge) as judges
    from parts
    group by suite, card, card_version, card_hash, variant, system, kind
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
