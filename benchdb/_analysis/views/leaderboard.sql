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
from (
    select
        *,
        -- Unlike a join, this costs nothing where the rank is not asked for, as in a facet.
        (
            select rank from _leaderboard_ranks
            where
                (suite, card, card_version_id, variant, current_level)
                = (own.suite, own.card, own.card_version_id, own.variant, own.current_level)
        ) as rank
    from _leaderboard as own
)
order by suite, card, is_current desc, card_version, card_hash, variant, rank nulls last, model, harness;
