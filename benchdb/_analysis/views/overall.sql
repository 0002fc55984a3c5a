-- Which system is best on the main metric? One row is a system on a suite and variant, over its
-- counted runs. Every ranked mean covers the same cards.
create view overall as
select
    suite,
    variant,
    model,
    harness,
    rank, -- 1 is best, and equal means share a rank
    unranked,
    since,
    cards, -- really run
    runs,
    errors,
    mean, -- over the cards that rank the suite, estimates included; own_mean if unranked
    ci_low,
    ci_high,
    mean_with_errors,
    cost_usd,
    runs_with_cost,
    cost_per_run_usd,
    judges,
    stacks,
    broken_cards,
    vs_leader, -- on these cards: leader, close (within 5 points), behind or unknown
    rank_best, -- the best rank that the evidence allows
    rank_worst, -- and the worst
    cards_estimated, -- not run, and estimated from the rest
    own_mean, -- over the cards really run
    vs_leader_in_general, -- as vs_leader, for other tasks like these cards
    gap, -- the mean minus the leader's
    gap_low, -- the 95% interval of that gap, as a comparison gives it
    gap_high,
    lead, -- for a leader: clear, qualified, close or unknown
    lead_reason, -- why that lead is not clear
    is_cost_estimated, -- 1 if any cost comes from `prices`
    setup,
    system,
    missing, -- counted runs with no value: errors, pending runs and blanks
    pending,
    last_date,
    lead_doubts -- the part of lead_reason that could overturn the lead
from _standings
where metric = '' and tag is null
order by suite, variant, rank is null, rank, system;
