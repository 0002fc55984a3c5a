-- What the summaries of one suite read. These tables last only as long as the connection.
drop table if exists temp.stale_cards;
create temp table stale_cards (card text primary key) without rowid;

drop table if exists temp.stale_models;
create temp table stale_models (model text primary key) without rowid;

drop table if exists temp.suite_versions;
create temp table suite_versions (
    card_version_id integer primary key,
    suite text,
    card text,
    card_version text,
    card_hash text,
    is_current integer,
    oracle text
);
insert into suite_versions
select card_versions.id, suite, card, card_version, card_hash, is_current, oracle
from cards
inner join card_versions on cards.id = card_versions.card_id
where suite = :suite;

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
    variant text,
    model text,
    harness text,
    is_oracle integer,
    unique (card_version_id, variant, model, harness, is_oracle)
);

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
    batch,
    date,
    moment,
    status,
    score,
    cost_usd,
    duration_s,
    judge,
    nullif(hex(judge), '') as judge_key,
    stack_hash
from suite_versions
cross join runs using (card_version_id)
order by card_version_id, variant, model, harness, is_oracle, moment, run;

insert into suite_cells
select
    min(suite_runs.rowid),
    card_version_id,
    suite,
    card,
    card_version,
    card_hash,
    is_current,
    oracle,
    variant,
    model,
    harness,
    is_oracle
from suite_runs
inner join suite_versions using (card_version_id)
group by card_version_id, variant, model, harness, is_oracle;

update suite_runs set cell = (
    select max(suite_cells.cell) from suite_cells where suite_cells.cell <= suite_runs.rowid
);
create index temp.suite_runs_by_cell on suite_runs (cell);

-- The cells of models, as opposed to oracles, on the cards that changed.
drop view if exists temp.stale_cells;
create temp view stale_cells as
select * from suite_cells
where not is_oracle and card in stale_cards;

-- From which moment on each cell's runs count towards a rank. A shift on one card moves that
-- card's rank only.
drop table if exists temp.windows;
create temp table windows (
    cell integer primary key,
    overall_since text,
    card_since text,
    suite_since text
);
insert into windows
select
    cells.cell,
    max(changes.moment) filter (where changes.card_version_id is null),
    max(changes.moment),
    max(changes.moment) filter (where changes.card_version_id is null and changes.model is null)
from suite_cells as cells
left join _changes as changes
    on
        changes.suite = :suite
        and cells.variant = changes.variant
        and coalesce(changes.card_version_id = cells.card_version_id, true)
        and coalesce(changes.model = cells.model, true)
        and coalesce(changes.harness = cells.harness, true)
where not cells.is_oracle
group by cells.cell;
