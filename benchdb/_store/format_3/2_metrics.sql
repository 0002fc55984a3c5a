-- One thing measured on the runs of a suite, as decided from the settings and all its files.
create table metrics (
    suite text not null,
    metric text not null,
    better text check (better in ('higher', 'lower')),
    minimum real,
    maximum real,
    unit text,
    is_main integer not null,
    is_verdict integer not null,
    is_quality integer not null, -- 0 for cost, time and tokens
    threshold real, -- what one run must reach to pass
    floor real,
    ceiling real,
    tolerance real, -- the smallest move that matters
    tolerance_share real, -- the same as a share of the base's mean, where tolerance is null
    question text, -- set while the scale or direction is in doubt
    primary key (suite, metric)
);

create view measurements as
-- What was measured? One row is one metric's value on one run, in the metric's own unit.
select runs.run, measured.key as metric, cast(measured.value as real) as value
from runs
cross join json_each(runs.metrics) as measured
union all
select run, 'cost_usd', cost_usd from runs where cost_usd is not null
union all
select run, 'duration_s', duration_s from runs where duration_s is not null
union all
select run, 'tokens_in', cast(tokens_in as real) from runs where tokens_in is not null
union all
select run, 'tokens_out', cast(tokens_out as real) from runs where tokens_out is not null;

-- What one unit's runs in one suite measure, and the rule by which they were last scored.
create table _measured (
    unit_id integer not null references _units (id),
    suite_key text not null,
    content text not null, -- JSON list of Measured
    rule text, -- JSON: a Rule; null until its runs are scored
    primary key (unit_id, suite_key)
) without rowid;
create index _measured_by_suite on _measured (suite_key, content, rule);

-- A project's settings for one metric.
create table _metric_settings (
    project text not null, -- the file's folder, relative to the database's
    metric text not null, -- as typed
    setting text not null, -- JSON
    primary key (project, metric)
) without rowid;

-- A reviewer's value for one metric of one run, which stands in place of the recorded one.
create table _corrections (
    run text not null references runs (run),
    metric text not null,
    value real,
    primary key (run, metric)
) without rowid;

-- JSON: the settings that --metric gave, by metric.
alter table sources add column metrics text;

-- Earlier formats knew only a total of points.
insert into _measured (unit_id, suite_key, content)
select
    unit_id,
    suite_key,
    measured_before(
        max(runs.score is not null),
        max(runs.recorded_cost_usd is not null and runs.cost_usd is not null),
        max(runs.duration_s is not null),
        max(runs.tokens_in is not null), max(runs.tokens_out is not null)
    )
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where unit_id is not null
group by unit_id, suite_key;

insert or ignore into _measured (unit_id, suite_key, content)
select unit_id, json_extract(content, '$.suite'), measured_before(1, 0, 0, 0, 0) from _spares;

alter table reported_figures rename to _earlier_figures;

-- One figure that another tool computed for a system in a batch. It has a rowid, since without one
-- SQLite 3.40's integrity check finds false faults where a key's column comes last.
create table reported_figures (
    suite text not null,
    batch text not null,
    variant text not null,
    model text not null,
    harness text not null,
    name text not null,
    value real, -- as the tool wrote it
    score real, -- from 0 to 100, where the scale is known
    is_headline integer not null check (is_headline in (0, 1)),
    started_at text,
    setup text not null default '',
    primary key (suite, batch, variant, model, harness, setup, name)
);

insert into reported_figures
select suite, batch, variant, model, harness, name, value, score, is_headline, started_at, ''
from _earlier_figures;

drop table _earlier_figures;
