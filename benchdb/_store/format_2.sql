-- What format 2 adds.
alter table runs add column recorded_cost_usd real;
alter table runs add column tokens_cached integer;
alter table runs add column samples integer;
alter table runs add column standard_error real;
alter table runs add column excluded text;
alter table runs add column is_cost_estimated integer not null default 0;
alter table cards add column cluster text;
alter table sources add column mapping text;
alter table _copies add column traits text;
alter table _copies add column revised_at text;

update runs set
    recorded_cost_usd = cost_usd,
    cost_usd = iif(cost_usd = 0 and (tokens_in > 0 or tokens_out > 0), null, cost_usd)
where cost_usd is not null;

-- One label by which cards are sliced.
create table card_tags (
    card_id integer not null references cards (id),
    tag text not null,
    primary key (card_id, tag)
) without rowid;
create index card_tags_by_tag on card_tags (tag);

-- One judge's verdict on one run, where the run keeps its judgements apart.
create table judgements (
    run text not null references runs (run),
    judge text not null,
    score real check (score between 0 and 100), -- null while a row is still open
    points real,
    max_points real,
    details text, -- JSON: how it was made
    primary key (run, judge)
) without rowid;

-- One judge's award for one criterion of one run.
create table judgement_awards (
    run text not null references runs (run),
    judge text not null,
    position integer not null,
    criterion text not null,
    kind text not null check (kind in ('machine', 'judged', 'gate', 'metric')),
    points real,
    max_points real,
    evidence text,
    primary key (run, judge, position)
) without rowid;

-- One entry of an annotations.yml.
create table annotations (
    id integer primary key,
    project text not null, -- the file's folder, relative to the database's
    line integer,
    note text not null,
    is_excluding integer not null check (is_excluding in (0, 1)),
    change text check (change in ('acknowledged', 'dismissed')),
    selector text not null -- JSON: from each field that it names to the values, as lists
);

-- One run that one annotation names.
create table run_annotations (
    run text not null references runs (run),
    annotation_id integer not null references annotations (id),
    primary key (run, annotation_id)
) without rowid;
create index run_annotations_by_annotation on run_annotations (annotation_id);

-- A folder whose annotations and prices hold for those runs of a source whose path has the prefix.
create table _projects (
    source_id integer not null references sources (id),
    project text not null, -- relative to the database's folder
    prefix text not null,
    primary key (source_id, project)
) without rowid;

-- One line of a benchdb.yml's `prices`, in US dollars per million tokens.
create table _prices (
    project text not null, -- the file's folder, relative to the database's
    model text not null,
    since text not null, -- the first day; empty for always
    input_usd real not null,
    cached_input_usd real not null,
    output_usd real not null,
    primary key (project, model, since)
) without rowid;

-- What is wrong with annotations and prices, or shows only among several runs.
create table _notices (
    topic text not null,
    source text not null, -- a source, or a project's folder, relative to the database's
    path text not null, -- relative to that
    line integer,
    severity text not null check (severity in ('error', 'warning')),
    message text not null
);

-- So that a facet of run_details by status reads no run.
create index runs_by_status on runs (status, card_version_id);
create index runs_silent on runs (model) where score = 0 and tokens_in = 0;
create index runs_excluded on runs (excluded) where excluded is not null;
