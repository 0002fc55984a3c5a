-- Format 3 is every file of this folder, in order of name. This one remakes `runs`, whose checks
-- demanded a score. migrations.py has renamed the earlier table to _earlier_runs.

-- One attempt by one system at one card version.
create table runs (
    run text primary key not null,
    card_version_id integer not null references card_versions (id),
    variant text not null default '',
    batch text,
    model text not null default '',
    harness text not null default '',
    judge text,
    date text,
    started_at text, -- ISO 8601 to the microsecond; UTC, with a Z, where a zone was recorded
    moment text, -- orders runs in time: started_at, else the date with the repeat number
    status text not null check (status = 'scored' or status = 'pending' or status = 'error'),
    score real check (score between 0 and 100), -- null with no main metric, scale or direction
    points real,
    max_points real,
    outcome text, -- why it failed or erred, or a weighted rubric's verdict
    is_oracle integer not null default 0,
    cost_usd real,
    duration_s real,
    tokens_in integer, -- cached tokens included
    tokens_out integer,
    turns integer,
    tool_calls integer,
    tool_errors integer,
    hardware text,
    stack_hash text, -- equal for runs whose stack_versions are equal
    format text not null,
    source_id integer not null references sources (id),
    path text not null, -- relative to the source
    is_committed integer, -- null outside a git checkout
    notes text,
    details text, -- JSON: the run's other fields
    recorded_cost_usd real,
    tokens_cached integer,
    samples integer,
    standard_error real,
    excluded text, -- the note of the annotation that takes it out
    is_cost_estimated integer not null default 0,
    -- Programs read rows by position, so new columns go last.
    setup text not null default '',
    system text not null default '', -- the name that people read for those three
    main_value real, -- the score, or without a scale the main metric in its own unit
    is_batch_unfinished integer not null default 0,
    cause text, -- null unless it failed or erred
    unit_id integer, -- the files that it was read from
    digest integer, -- of its content, wherever that lies
    clues_id integer, -- what it recorded about its card, if anything
    revised_at text, -- when its score was last set
    metrics text, -- JSON: a scored run's measurements, but for cost, time and tokens
    recorded text, -- JSON: [status, metrics] as in its file, where those differ
    check (status = 'scored' or main_value is null)
);

-- What some runs of one card recorded about its version, and their tags.
create table _card_clues (
    id integer primary key,
    card_id integer not null,
    clues text not null, -- JSON: the fields of VersionClues
    tags text, -- JSON list
    cluster text,
    card_group text
);
create index _card_clues_by_card on _card_clues (card_id);

-- A copy of a run that does not count, kept for the day when the one that does is gone.
create table _spares (
    run text not null,
    unit_id integer not null references _units (id),
    digest integer not null,
    is_committed integer,
    content text, -- JSON; null where it equals the copy that counts
    primary key (run, unit_id)
) without rowid;
create index _spares_by_unit on _spares (unit_id);

-- A result that a run is a copy of, whatever its id, or that it supersedes.
create table _results (
    result text not null,
    unit_id integer not null references _units (id),
    run text not null,
    supersedes integer not null,
    primary key (result, unit_id, run, supersedes)
) without rowid;
create index _results_by_unit on _results (unit_id, run);

-- A table that named no harness had this one.
update _earlier_runs set harness = '' where format = 'table' and harness = 'unknown';
update _copies set spare = json_set(spare, '$[0].runs[0][3]', '')
where
    json_extract(spare, '$[0].runs[0][3]') = 'unknown'
    and unit_id in (select id from _units where format = 'table');

insert into runs (
    run, card_version_id, variant, batch, model, harness, system, judge, date, started_at, moment,
    status, score, main_value, is_oracle, excluded, points, max_points, samples, standard_error,
    cost_usd, recorded_cost_usd, is_cost_estimated, duration_s, tokens_in, tokens_cached,
    tokens_out, turns, tool_calls, tool_errors, hardware, stack_hash, format, source_id, path,
    is_committed, unit_id, digest, clues_id, revised_at, outcome, notes, details
)
select
    run, card_version_id, variant, batch, model, harness, system_name(model, harness, ''), judge,
    date, started_at, moment, runs.status, runs.score, runs.score, is_oracle, excluded, points,
    max_points, samples, standard_error, cost_usd, recorded_cost_usd, is_cost_estimated, duration_s,
    tokens_in, tokens_cached, tokens_out, turns, tool_calls, tool_errors, hardware, stack_hash,
    format, source_id, path, is_committed, unit_id, digest, clues_id(card_id, clues, traits),
    revised_at, outcome, notes, details
from _earlier_runs as runs
left join (select * from _copies where spare is null) using (run)
order by runs.rowid;

insert or ignore into _card_clues (id, card_id, clues, tags, cluster)
select
    clues_id(card_id, clues, traits) as id,
    card_id,
    clues,
    stored_tags(traits),
    json_extract(traits, '$[1]')
from _copies
where spare is null and id is not null;

insert into _spares (run, unit_id, digest, is_committed, content)
select
    run,
    unit_id,
    digest,
    json_extract(spare, '$[1]'),
    upgraded_spare(run, suite_key, card, clues, traits, revised_at, spare)
from _copies
inner join cards on card_id = cards.id
where spare is not null;

drop table _copies;
drop table _earlier_runs;

-- The last two take a byte each, and let eligible runs be counted without reading them.
create index runs_by_card on runs (card_version_id, clues_id, is_oracle, excluded);
create index runs_with_judge on runs (card_version_id) where judge is not null;
create index runs_of_oracles on runs (card_version_id) where is_oracle;
-- Each index takes a twentieth of a large file. One that starts with the system would also tempt
-- SQLite to read all of a system's runs for each card.
create index runs_by_batch on runs (batch);
create index runs_by_date on runs (date);
create index runs_by_unit on runs (unit_id);
create index runs_unscored on runs (status) where status != 'scored';
create index runs_silent on runs (model) where score = 0 and tokens_in = 0;
create index runs_excluded on runs (excluded) where excluded is not null;

alter table cards add column card_group text;

create view run_tags as
-- Which labels does a run have of its own? One row is one tag of one run.
select runs.run, tags.value as tag
from runs
cross join _card_clues as clues on runs.clues_id = clues.id
cross join json_each(clues.tags) as tags;

-- Why a run would have failed, if it did. runs.cause is made from this.
create table _faults (
    run text primary key not null references runs (run),
    fault text not null
) without rowid;

insert into _faults
select run, fault_before(status, outcome) as fault
from runs
where outcome is not null and (status = 'error' or score < 100) and fault is not null;
