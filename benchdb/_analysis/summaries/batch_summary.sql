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
    is_cost_estimated integer,
    card_set integer,
    other_versions text, -- the ids of the card versions behind other_version_runs, with commas
    own_first_moment text,
    own_date text
);
create index _batch_summary_in_order on _batch_summary (
    suite, started_at, batch, variant, model, harness
);

delete from _batch_summary where suite = :suite and model in stale_models;

-- Where a model ran two versions of a card in one batch, only the newer one with a score counts.
insert into _batch_summary
with superseded as (
    select cell || ' ' || quote(batch) as cell_in_batch
    from (
        select
            batch,
            cell,
            row_number() over (
                partition by batch, cells.variant, cells.model, cells.harness, cells.is_oracle, card
                order by count(score) > 0 desc, is_current desc, max(moment) desc, cell
            ) as place
        from suite_cells as cells
        cross join suite_runs using (cell)
        where card in (select card from suite_versions group by card having count(*) > 1)
        group by cell, batch
    )
    where place > 1
),

batch_cells as (
    select
        batch,
        cell,
        cell || ' ' || quote(batch) not in superseded as counts,
        min(moment) as first_moment,
        min(date) as date,
        count(score) as runs,
        sum(status = 'error') as errors,
        sum(status = 'pending') as pending,
        total(score) / count(score) as mean,
        total(score) as score_sum,
        case
            when total(inverse_trials) = count(score) then count(score)
            else trials_of_runs(count(score), total(score), total(score * score), total(inverse_trials))
        end as trials,
        max(is_cost_estimated) as is_cost_estimated,
        sum(cost_usd) as cost_usd,
        count(cost_usd) as runs_with_cost,
        group_concat(judge_key) as judge_list,
        group_concat(stack_hash) as stack_list
    from suite_runs not indexed
    group by cell, batch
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
        interval_of_mean(mean, cluster, runs, trials) filter (where counts) as bounds,
        sum(score_sum * counts) as score_sum,
        sum(cost_usd) filter (where counts) as cost_usd,
        sum(runs_with_cost * counts) as runs_with_cost,
        count_distinct_items(group_concat(judge_list) filter (where counts)) as judges,
        count_distinct_items(group_concat(stack_list) filter (where counts)) as stacks,
        max(is_cost_estimated and counts) as is_cost_estimated,
        sum(card_version_id % 1000000007) filter (where counts and runs > 0) as card_set,
        distinct_items(group_concat(card_version_id) filter (where not counts)) as other_versions
    from batch_cells
    cross join suite_cells using (cell)
    group by batch, variant, model, harness, is_oracle
),

-- Where two files share a batch's name and differ, neither speaks for the whole row.
headlines as (
    select
        batch, variant, model, harness, min(name) as name, value, score, started_at,
        count(distinct value) < 2 as is_agreed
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
        0, 0, 0, 0, 0, null, null, null, null, 0, 0, 0, 0, null, null
    from headlines
    where json_array(batch, variant, model, harness) not in (
        select json_array(batch, variant, model, harness) from totals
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
    json_extract(bounds, '$[0]'),
    json_extract(bounds, '$[1]'),
    round(score_sum / runs, 9),
    round(score_sum / (runs + errors), 9),
    round(headlines.score, 9),
    headlines.value,
    headlines.name,
    round(cost_usd, 12),
    runs_with_cost,
    judges,
    stacks,
    is_cost_estimated,
    card_set,
    other_versions,
    first_moment,
    date
from all_rows
left join (select * from headlines where is_agreed) as headlines
    using (batch, variant, model, harness);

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
