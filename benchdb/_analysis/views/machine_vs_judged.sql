-- Do the machine checks and the judge agree? One row is a leaderboard row with rubric points.
create view machine_vs_judged as
select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    runs,
    machine_points,
    machine_max,
    judged_points,
    judged_max,
    machine_mean,
    machine_ci_low,
    machine_ci_high,
    judged_mean,
    judged_ci_low,
    judged_ci_high,
    judges
from _machine_vs_judged
order by suite, card, card_version, card_hash, variant, model, harness;
