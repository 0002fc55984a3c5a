-- How did each metric move? One row is a system on one metric in one batch, in the metric's unit.
create view metric_series as
select
    suite,
    variant,
    metric,
    model,
    harness,
    setup,
    system,
    step as batch,
    started_at, -- of this system's first run in the batch
    first_date as date,
    cards,
    runs,
    missing,
    errors,
    mean,
    ci_low,
    ci_high,
    card_set -- equal for rows that cover the same card versions
from _means
where kind = 'batch' and metric != '' and not is_oracle
order by suite, metric, variant, system, started_at, step;
