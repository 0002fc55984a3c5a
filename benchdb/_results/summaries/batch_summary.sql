create table _batch_summary (
    suite text,
    batch text,
    variant text,
    model text,
    harness text,
    started_at text,
    date text,
    is_oracle integer,
    cards integer,
    runs integer,
    errors integer,
    pending integer,
    other_version_runs integer,
    mean real,
    ci_low real,
    ci_high real,
    run_mean real,
    mean_with_errors real,
    reported real,
    reported_value real,
    reported_name text,
    cost_usd real,
    runs_with_cost integer,
    judges integer,
    stacks integer,
    own_first_moment text,
    own_date text
);
create index _batch_summary_in_order on _batch_summary (
    suite, started_at, batch, variant, model, harness
);

delete from _batch_summary where suite = :suite and model in stale_models;

insert into _batch_summary
with batch_cells as (
    select
        batch,
        cell,
        min(moment) as first_moment,
        max(moment) as last_moment,
        min(date) as date,
        count(score) as runs,
        sum(status = 'error') as errors,
        sum(status = 'pending') as pending,
        avg(score) as mean,
        total(score) as score_sum,
        sum(cost_usd) as cost_usd,
        count(cost_usd) as runs_with_cost,
        group_concat(distinct judge_key) as judge_list,
        group_concat(distinct stack_hash) as stack_list
    from suite_cells
    cross join suite_runs using (cell)
    where suite_cells.model in stale_models
    group by cell, batch
),

-- Where a model ran two versions of a card in one batch, only the newer one with a score counts.
superseded as (
    select batch, cell
    from (
        select
            batch,
            cell,
            row_number() over (
                partition by batch, variant, model, harness, is_oracle, card
                order by runs > 0 desc, is_current desc, last_moment desc, cell
            ) as place
        from suite_cells
        inner join batch_cells using (cell)
        where card in (select card from suite_versions group by card having count(*) > 1)
    )
    where place > 1
),

marked as (
    select batch_cells.*, superseded.cell is null as counts
    from batch_cells
    left join superseded
        on batch_cells.cell = superseded.cell and batch_cells.batch is superseded.batch
),

totals as (
    select
        batch,
        variant,
        model,
        harness,
        is_oracle,
        min(first_moment) as first_moment,
        min(date) as date,
        count(mean) filter (where counts) as cards,
        sum(runs * counts) as runs,
        sum(errors * counts) as errors,
        sum(pending * counts) as pending,
        sum((runs + errors + pending) * (not counts)) as other_version_runs,
        avg(mean) filter (where counts) as mean,
        avg(mean * mean) filter (where counts) as mean_square,
        sum(score_sum * counts) as score_sum,
        sum(cost_usd) filter (where counts) as cost_usd,
        sum(runs_with_cost * counts) as runs_with_cost,
        count_distinct_items(group_concat(judge_list) filter (where counts)) as judges,
        count_distinct_items(group_concat(stack_list) filter (where counts)) as stacks
    from marked
    inner join suite_cells using (cell)
    group by batch, variant, model, harness, is_oracle
),

headlines as (
    select batch, variant, model, harness, min(name) as name, value, score, started_at
    from reported_figures
    where suite = :suite and is_headline and model in stale_models
    group by batch, variant, model, harness
),

-- A log can hold a tool's figures and none of its runs.
all_rows as (
    select * from totals
    union all
    select
        batch, variant, model, harness, false, started_at, substr(started_at, 1, 10),
        0, 0, 0, 0, 0, null, null, null, null, 0, 0, 0
    from headlines
    where (batch, variant, model, harness) not in (
        select batch, variant, model, harness from totals where batch is not null
    )
)

select
    :suite,
    batch,
    variant,
    model,
    harness,
    null,
    null,
    is_oracle,
    cards,
    runs,
    errors,
    pending,
    other_version_runs,
    round(mean, 9),
    suite_ci(0, mean, mean_square, cards, runs),
    suite_ci(1, mean, mean_square, cards, runs),
    round(score_sum / runs, 9),
    round(score_sum / (runs + errors), 9),
    round(headlines.score, 9),
    headlines.value,
    headlines.name,
    round(cost_usd, 12),
    runs_with_cost,
    judges,
    stacks,
    first_moment,
    date
from all_rows
left join headlines using (batch, variant, model, harness);

-- A batch starts when its first model does. A moment with no time of day is cut back to its date.
update _batch_summary
set (started_at, date) = (starts.started_at, starts.date)
from (
    select
        rowid as id,
        substr(
            min(own_first_moment) over whole_batch,
            1,
            iif(min(own_first_moment) over whole_batch like '%#%', 10, 27)
        ) as started_at,
        min(own_date) over whole_batch as date
    from _batch_summary
    where suite = :suite
    window whole_batch as (partition by batch)
) as starts
where
    _batch_summary.rowid = starts.id
    and (_batch_summary.started_at, _batch_summary.date) is not (starts.started_at, starts.date);
