create table _overall (
    suite text,
    variant text,
    model text,
    harness text,
    rank integer,
    unranked text,
    since text,
    cards integer,
    runs integer,
    errors integer,
    mean real,
    ci_low real,
    ci_high real,
    mean_with_errors real,
    cost_usd real,
    runs_with_cost integer,
    cost_per_run_usd real,
    judges integer,
    stacks integer,
    broken_cards integer,
    primary key (suite, variant, model, harness)
) without rowid;

-- What each row of _overall is made from: a model's runs on one card version, within its window.
create table _overall_cells (
    suite text,
    variant text,
    model text,
    harness text,
    card_version_id integer,
    card text,
    is_current integer,
    oracle text,
    since text,
    missed_suite_change integer,
    runs integer,
    passes integer,
    errors integer,
    mean real,
    cost_usd real,
    runs_with_cost integer,
    cost_per_run_usd real,
    judge_list text,
    stack_list text,
    primary key (suite, variant, model, harness, card_version_id)
) without rowid;

delete from _overall_cells where suite = :suite and card in stale_cards;

insert into _overall_cells
with marked as (
    select
        suite_runs.*,
        overall_since,
        suite_since,
        status != 'pending' and (overall_since is null or moment >= overall_since) as counts
    from stale_cells
    cross join windows using (cell)
    cross join suite_runs using (cell)
)

select
    cells.suite,
    cells.variant,
    cells.model,
    cells.harness,
    cells.card_version_id,
    cells.card,
    cells.is_current,
    cells.oracle,
    substr(overall_since, 1, 10),
    suite_since is not null and coalesce(max(moment) < suite_since, true),
    count(score) filter (where counts),
    count(*) filter (where counts and score = 100),
    count(*) filter (where counts and status = 'error'),
    avg(score) filter (where counts),
    sum(cost_usd) filter (where counts),
    count(cost_usd) filter (where counts),
    -- Errors often cost nothing, and would make a model look cheap.
    avg(cost_usd) filter (where counts and status = 'scored'),
    group_concat(distinct judge_key) filter (where counts),
    group_concat(distinct stack_hash) filter (where counts)
from marked
cross join suite_cells as cells using (cell)
group by cell;

delete from _overall where suite = :suite;

insert into _overall
with cells as (
    select * from _overall_cells where suite = :suite
),

/* ranking.sql */

select * from standings;
