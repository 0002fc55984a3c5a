-- What does a better score cost? One row is a row of overall. It is on the frontier if no ranked
-- system is as cheap and as good, and better in one. Without a rank or a cost, that is unknown.
create view cost_frontier as
select
    suite,
    variant,
    model,
    harness,
    rank,
    cards,
    runs,
    mean,
    ci_low,
    ci_high,
    cost_per_run_usd,
    runs_with_cost,
    judges,
    stacks,
    -- The cast gives the column a type, which filters in Datasette need.
    cast(case
        when rank is not null and cost_per_run_usd is not null then
            cost_per_run_usd = min(cost_per_run_usd) over as_good
            and cost_per_run_usd < coalesce(min(cost_per_run_usd) over better, cost_per_run_usd + 1)
    end as integer) as on_frontier,
    vs_leader, -- close marks a cheaper system that is shown to be about as good
    cards_estimated,
    is_cost_estimated, -- 1 if any cost comes from `prices`
    setup,
    system
from overall
window
    as_good as (partition by suite, variant order by rank nulls last),
    better as (as_good groups between unbounded preceding and 1 preceding)
order by suite, variant, cost_per_run_usd is null, cost_per_run_usd, system;
