-- A detected change in a series. changes/detecting.py fills both tables.
create table _changes (
    suite text not null,
    card_version_id integer, -- null for a whole suite
    variant text not null,
    model text, -- null for all models
    harness text,
    moment text not null, -- runs from this moment on come after the change
    date text,
    batch text,
    "before" real, -- null, like p, only for the errors of a model that was never scored
    "after" real not null,
    runs_before integer not null,
    runs_after integer not null,
    p real,
    suspects text,
    until text, -- for an incident, the moment from which runs are back to normal
    recovered text, -- the day of that moment
    measure text not null default 'score', -- or 'errors': the percentage of runs that erred
    review text, -- 'acknowledged' or 'dismissed', by an annotation
    event integer, -- equal for the rows that tell of one happening
    recovered_batch text,
    is_standing integer not null default 0,
    note text,
    annotation_id integer
);

-- Whether a change could have been found for a model, or for all models together.
create table _change_coverage (
    suite text not null,
    variant text not null,
    model text,
    harness text,
    is_repeated integer not null,
    is_testable integer not null
);
