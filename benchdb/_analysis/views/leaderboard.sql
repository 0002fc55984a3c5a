-- Which system is best on a card? One row is a system on one card version and variant.
-- The rank and the current_ columns use the runs since the last lasting change, without those of an
-- incident. The rest use all eligible runs.
create view leaderboard as
with cells as (
    select
        cards.suite as card_suite, card, card_version, card_hash, is_current, oracle,
        variant, model, harness, setup, system,
        own.*,
        current_runs is null as all_count
    from cards
    cross join card_versions on cards.id = card_versions.card_id
    cross join _leaderboard as own on (cards.suite, card_versions.id) = (own.suite, card_version_id)
    cross join _standings as entrants on (cards.suite, own.entrant) = (entrants.suite, entrants.entrant)
)

select
    card_suite as suite,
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
        when rank is not null then null
        when mean is null then 'the suite has no main metric'
        else (
            select case
                when question is not null then 'the scale is in question'
                when better is null then 'it is not known whether higher or lower is better'
                else 'no other system to compare with'
            end
            from metrics
            where metrics.suite = card_suite and is_main
        )
    end as text) as unranked,
    since,
    cast(iif(all_count, runs, current_runs) as integer) as current_runs,
    cast(iif(all_count, mean, current_mean) as real) as current_mean,
    cast(iif(all_count, ci_low, current_ci_low) as real) as current_ci_low,
    cast(iif(all_count, ci_high, current_ci_high) as real) as current_ci_high,
    runs,
    errors,
    passes, -- null without a score
    mean,
    ci_low,
    ci_high,
    cast(
        iif(passes is null, null, round(1.0 * coalesce(mean, 0) * runs / (runs + errors), 9)) as real
    ) as mean_with_errors,
    cast(coalesce(median, mean) as real) as median,
    cast(coalesce(best, mean) as real) as best,
    cast(coalesce(worst, mean) as real) as worst,
    cast(coalesce(latest, mean) as real) as latest,
    cast(date(latest_date) as text) as latest_date,
    judges,
    stacks,
    cost_usd,
    runs_with_cost,
    is_current,
    oracle,
    card_version_id,
    is_cost_estimated, -- 1 if any cost comes from `prices`
    cast(iif(all_count, errors, current_errors) as integer) as current_errors, -- the errors beside current_runs
    setup,
    system,
    missing, -- runs with no value: errors, pending runs and blanks
    cast(iif(all_count, missing, current_missing) as integer) as current_missing,
    pending
from cells
order by card_suite, card, is_current desc, card_version, card_hash, variant, rank nulls last, system;
