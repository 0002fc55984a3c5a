-- What does a better score cost? One row is a row of overall. It is on the frontier if no ranked
-- model is as cheap and as good, and better in one. Without a rank or a cost, that is unknown.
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
        when rank is not null and cost_per_run_usd is not null then not exists (
            select 1
            from _overall as rival
            where
                (rival.suite, rival.variant) = (own.suite, own.variant)
                and rival.rank <= own.rank
                and rival.cost_per_run_usd <= own.cost_per_run_usd
                and (rival.rank < own.rank or rival.cost_per_run_usd < own.cost_per_run_usd)
        )
    end as integer) as on_frontier
from _overall as own
order by suite, variant, cost_per_run_usd is null, cost_per_run_usd, model, harness;
