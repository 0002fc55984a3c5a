-- Which model is best on a card? One row is a model and harness on one card version and variant.
-- The rank and the current_ columns use the runs since the last lasting change, without those of an
-- incident. The rest use all runs.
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
    cast(case
        when runs = 0 then 'no scored runs'
        when current_runs = 0 and since is null then 'ran only during an incident'
        when current_runs = 0 then 'no scored runs since the change of ' || since
        when rank is null then 'no other model to compare with'
    end as text) as unranked,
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
    card_version_id,
    is_cost_estimated, -- 1 if any cost comes from `prices`
    current_errors -- the errors beside current_runs
from _leaderboard
left join _leaderboard_ranks using (suite, card, card_version_id, variant, current_level)
order by suite, card, is_current desc, card_version, card_hash, variant, rank is null, rank, model, harness;
