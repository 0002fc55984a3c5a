-- A detected shift in a series. changes/detecting.py fills it.
create table _changes (
    suite text not null,
    card_version_id integer, -- null for a whole suite
    variant text not null,
    model text, -- null for all models
    harness text,
    moment text not null, -- runs from this moment on come after the change
    date text,
    batch text,
    "before" real not null,
    "after" real not null,
    runs_before integer not null,
    runs_after integer not null,
    p real not null,
    suspects text,
    until text, -- for an incident, the moment from which runs are back to normal
    recovered text, -- the day of that moment
    measure text not null default 'score', -- or 'errors': the percentage of runs that erred
    review text, -- 'acknowledged' or 'dismissed', by an annotation
    event integer -- equal for the rows that tell of one happening
);
