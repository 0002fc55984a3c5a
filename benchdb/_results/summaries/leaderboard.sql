create table _leaderboard (
    suite text,
    card text,
    card_version text,
    card_hash text,
    variant text,
    model text,
    harness text,
    rank integer,
    unranked text,
    since text,
    current_runs integer,
    current_mean real,
    current_ci_low real,
    current_ci_high real,
    runs integer,
    errors integer,
    passes integer,
    mean real,
    ci_low real,
    ci_high real,
    mean_with_errors real,
    median real,
    best real,
    worst real,
    latest real,
    latest_date text,
    judges integer,
    stacks integer,
    cost_usd real,
    runs_with_cost integer,
    card_version_id integer,
    is_current integer,
    oracle text
);
create index _leaderboard_by_card on _leaderboard (suite, card);

delete from _leaderboard where suite = :suite and card in stale_cards;

insert into _leaderboard
with totals as (
    select
        cell,
        count(score) as runs,
        count(*) - count(score) as errors,
        count(*) filter (where score = 100) as passes,
        avg(score) as mean,
        total(score) / count(*) as mean_with_errors,
        max(score) as best,
        min(score) as worst,
        -- Within a cell, suite_runs is in time order.
        max(suite_runs.rowid) filter (where status = 'scored') as latest_row,
        count(distinct judge) as judges,
        count(distinct stack_hash) as stacks,
        sum(cost_usd) as cost_usd,
        count(cost_usd) as runs_with_cost,
        card_since,
        count(score) filter (where card_since is null or moment >= card_since) as current_runs,
        avg(score) filter (where card_since is null or moment >= card_since) as current_mean
    from stale_cells
    cross join windows using (cell)
    cross join suite_runs using (cell)
    where status != 'pending'
    group by cell
),

medians as (
    select cell, avg(score) as median
    from (
        select cell, score, row_number() over (partition by cell order by score) as place
        from stale_cells
        cross join suite_runs using (cell)
        where status = 'scored'
    ) as ordered
    inner join totals using (cell)
    where place in ((runs + 1) / 2, (runs + 2) / 2)
    group by cell
),

placed as (
    select
        totals.*,
        count(current_mean) over (partition by card_version_id, variant) as rivals,
        -- Rounded, so that means that differ only by float noise tie.
        rank() over (
            partition by card_version_id, variant order by round(current_mean, 6) desc
        ) as place
    from totals
    inner join suite_cells using (cell)
)

select
    cells.suite,
    cells.card,
    cells.card_version,
    cells.card_hash,
    cells.variant,
    cells.model,
    cells.harness,
    case when current_runs > 0 and rivals > 1 then place end as rank,
    case
        when runs = 0 then 'no scored runs'
        when current_runs = 0 then 'no scored runs since the change of ' || substr(card_since, 1, 10)
        when rivals = 1 then 'no other model to compare with'
    end,
    substr(card_since, 1, 10),
    current_runs,
    round(current_mean, 9),
    card_ci(0, current_mean, current_runs),
    card_ci(1, current_mean, current_runs),
    runs,
    errors,
    passes,
    round(mean, 9),
    card_ci(0, mean, runs),
    card_ci(1, mean, runs),
    round(mean_with_errors, 9),
    round(median, 9),
    best,
    worst,
    latest.score,
    latest.date,
    judges,
    stacks,
    round(placed.cost_usd, 12),
    runs_with_cost,
    cells.card_version_id,
    cells.is_current,
    cells.oracle
from placed
inner join suite_cells as cells using (cell)
left join medians using (cell)
left join suite_runs as latest on placed.latest_row = latest.rowid;
