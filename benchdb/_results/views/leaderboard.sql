-- Which model is best on a card? One row is a model and harness on one card version and variant.
-- The rank and the current_ columns use the runs since the last detected change; the rest, all runs.
create view leaderboard as
select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    rank,
    unranked,
    since,
    current_runs,
    current_mean,
    current_ci_low,
    current_ci_high,
    runs,
    errors,
    passes,
    mean,
    ci_low,
    ci_high,
    mean_with_errors,
    median,
    best,
    worst,
    latest,
    latest_date,
    judges,
    stacks,
    cost_usd,
    runs_with_cost,
    is_current,
    oracle,
    card_version_id
from _leaderboard
order by suite, card, is_current desc, card_version, card_hash, variant, rank is null, rank, model, harness;
