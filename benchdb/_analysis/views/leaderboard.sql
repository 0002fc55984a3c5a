-- Which system is best on a card? One row is a system on one card version and variant.
-- The rank and the current_ columns use the runs since the last lasting change, without those of an
-- incident. The rest use all eligible runs.
create view leaderboard as
select
    cards.suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    setup,
    system,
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
            where metrics.suite = cards.suite and is_main
        )
    end as text) as unranked,
    since,
    current_runs,
    current_mean,
    current_ci_low,
    current_ci_high,
    runs,
    errors,
    passes, -- null without a score
    mean,
    ci_low,
    ci_high,
    cast(
        iif(passes is null, null, round(1.0 * coalesce(mean, 0) * runs / (runs + errors), 9)) as real
    ) as mean_with_errors,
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
    current_errors, -- the errors beside current_runs
    missing, -- runs with no value: errors, pending runs and blanks
    current_missing,
    pending
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join _leaderboard as own on cards.suite = own.suite and card_versions.id = own.card_version_id
order by cards.suite, card, is_current desc, card_version, card_hash, variant, rank nulls last, system;
