-- How did each batch go, and what did its own tool say? One row is a model and harness in a batch.
create view batch_summary as
select
    suite,
    batch,
    variant,
    model,
    harness,
    started_at,
    date,
    cards,
    runs,
    errors,
    pending,
    mean,
    ci_low,
    ci_high,
    run_mean,
    mean_with_errors,
    reported,
    reported_value,
    reported_name,
    cost_usd,
    runs_with_cost,
    judges,
    stacks,
    other_version_runs,
    is_oracle,
    is_cost_estimated, -- 1 if any cost comes from `prices`
    card_set -- equal for rows that cover the same card versions
from _batch_summary
order by suite, started_at, batch, variant, model, harness, is_oracle;
