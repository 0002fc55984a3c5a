-- What the summaries read: the stale models' runs in one suite, without the excluded ones.
-- These tables last only as long as the connection.
drop table if exists temp.suite_versions;
create temp table suite_versions (
    card_version_id integer primary key,
    suite text,
    card text,
    card_version text,
    card_hash text,
    is_current integer,
    oracle text,
    cluster text,
    is_stale integer
);
insert into suite_versions
select
    card_version_id, suite, card, card_version, card_hash, is_current, oracle, cluster,
    card in stale_cards
from _versions
where suite = :suite;

pragma temp.cache_size = -131072;

-- In a fixed order, so that sums of floats come out the same after any sequence of ingests.
drop table if exists temp.suite_runs;
create temp table suite_runs as
select
    cast(0 as integer) as cell, -- without a type, joins could not use its index
    run,
    card_version_id,
    variant,
    model,
    harness,
    is_oracle,
    is_stale,
    batch,
    date,
    moment,
    status,
    score,
    case
        when score is null then null
        when samples is null and standard_error is null then 1
        else 1.0 / trials_of_run(score, samples, standard_error)
    end as inverse_trials,
    not :has_changes
    or (is_stale and is_in_window(variant, model, harness, card_version_id, moment)) as is_counted,
    cost_usd,
    is_cost_estimated,
    judge,
    nullif(hex(judge), '') as judge_key,
    stack_hash
from runs
cross join suite_versions using (card_version_id)
where
    -- By row number, so that the table is read from front to back. The plus keeps SQLite from
    -- looking up every model on every card.
    runs.rowid in (
        select own.rowid
        from suite_versions
        cross join runs as own using (card_version_id)
        where +own.model in stale_models
    )
    and ({countable} or runs.is_oracle and runs.excluded is null)
order by model, variant, harness, is_oracle, card, card_version_id, moment, run;

-- A cell is a model and harness on one card version and variant: a row of the leaderboard.
drop table if exists temp.suite_cells;
create temp table suite_cells (
    cell integer primary key,
    card_version_id integer,
    suite text,
    card text,
    card_version text,
    card_hash text,
    is_current integer,
    oracle text,
    cluster text,
    is_stale integer,
    variant text,
    model text,
    harness text,
    is_oracle integer
);
insert into suite_cells
select own.rowid, suite_versions.*, own.variant, own.model, own.harness, own.is_oracle
from suite_runs as own
left join suite_runs as earlier on own.rowid - 1 = earlier.rowid
cross join suite_versions on own.card_version_id = suite_versions.card_version_id
where
    (own.card_version_id, own.variant, own.model, own.harness, own.is_oracle) is not (
        earlier.card_version_id, earlier.variant, earlier.model, earlier.harness, earlier.is_oracle
    );

update suite_runs set cell = (
    select max(suite_cells.cell) from suite_cells where suite_cells.cell <= suite_runs.rowid
);
create index temp.suite_runs_by_cell on suite_runs (cell, date);

-- The cells of the stale models, as opposed to oracles, on the stale cards.
drop view if exists temp.stale_cells;
create temp view stale_cells as
select * from suite_cells
where is_stale and not is_oracle;
