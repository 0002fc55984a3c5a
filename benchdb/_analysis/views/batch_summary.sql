-- How did each batch go, and what did its own tool say? One row is a system in a batch.
create view batch_summary as
-- Where two files share a batch's name and differ, neither speaks for the whole row.
with headlines as (
    select suite, batch, variant, model, harness, setup, min(name) as name, value, score, started_at,
        count(distinct value) < 2 as is_agreed
    from reported_figures
    where is_headline
    group by suite, batch, variant, model, harness, setup
)

select
    own.suite,
    step as batch,
    own.variant,
    own.model,
    own.harness,
    -- A batch starts when its first system does.
    (
        select min(started_at) from _means indexed by _batch_starts
        where kind = 'batch' and metric = '' and suite = own.suite and step is own.step
    ) as started_at,
    (
        select first_date from _means indexed by _batch_starts
        where kind = 'batch' and metric = '' and suite = own.suite and step is own.step
            and started_at is not null
        order by started_at, first_date
    ) as date,
    cards,
    runs,
    errors,
    pending,
    mean,
    ci_low,
    ci_high,
    run_mean,
    -- Errors count as 0, which only a score has.
    cast((
        select round(1.0 * coalesce(run_mean, 0) * runs / (runs + errors), 9) from metrics
        where suite = own.suite and is_main and better is not null and maximum is not null
    ) as real) as mean_with_errors,
    cast(round(headlines.score, 9) as real) as reported,
    headlines.value as reported_value,
    headlines.name as reported_name,
    cost_usd,
    runs_with_cost,
    judges,
    stacks,
    other_version_runs,
    is_oracle,
    is_cost_estimated, -- 1 if any cost comes from `prices`
    card_set, -- equal for rows that cover the same card versions
    own.setup,
    system,
    missing
from _means as own
left join headlines
    on (own.suite, step, own.variant, own.model, own.harness, own.setup) = (
        headlines.suite, batch, headlines.variant, headlines.model, headlines.harness, headlines.setup
    )
    and is_agreed
where kind = 'batch' and metric = ''

-- A log can hold a tool's figures and none of its runs.
union all
select
    suite, batch, variant, model, harness,
    started_at, substr(started_at, 1, 10), 0, 0, 0, 0, null, null, null, null, null,
    iif(is_agreed, round(score, 9), null), iif(is_agreed, value, null), iif(is_agreed, name, null),
    null, 0, 0, 0, 0, 0, 0, null, setup,
    model || iif(harness || setup = '', '', ' (' || trim(harness || ', ' || setup, ', ') || ')'),
    0
from headlines as own
where not exists (
    select 1 from _means indexed by _batch_starts
    where kind = 'batch' and metric = '' and (suite, step, variant, model, harness, setup)
        = (own.suite, own.batch, own.variant, own.model, own.harness, own.setup)
)
order by suite, started_at, batch, variant, system, is_oracle;
