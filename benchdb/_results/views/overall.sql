-- Which model is best on a suite? One row is a model and harness on a suite and variant, over
-- the current card versions that the ranked models share, since the last detected change.
create view overall as
select
    suite,
    variant,
    model,
    harness,
    rank,
    unranked,
    since,
    cards,
    runs,
    errors,
    mean,
    ci_low,
    ci_high,
    mean_with_errors,
    cost_usd,
    runs_with_cost,
    cost_per_run_usd,
    judges,
    stacks,
    broken_cards
from _overall
order by suite, variant, rank is null, rank, model, harness;
