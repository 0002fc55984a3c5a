-- One thing that a person or a model judge said of one run: a value, a label or a cause.
create table reviews (
    run text not null references runs (run),
    metric text,
    value real, -- in the metric's own unit
    recorded_value real, -- what the run's own file has; null for a metric that it lacks
    label text,
    cause text,
    note text,
    reviewer text not null,
    is_by_model integer not null,
    is_carried integer not null, -- 1 where it was said of another run with the same answer
    is_in_force integer not null -- 0 where a later review, or a person's, overrules it
);
create index reviews_by_run on reviews (run);

-- A review, or a name for some causes, as its file has it. The run may be yet to come.
create table _review_entries (
    project text not null, -- the folder of annotations.yml, relative to the database's
    position integer not null,
    run text,
    path text,
    line integer,
    content text not null, -- JSON: the entry's keys
    primary key (project, position)
) without rowid;

-- What all those names come to.
create table _cause_names (
    cause text primary key,
    name text not null
) without rowid;
