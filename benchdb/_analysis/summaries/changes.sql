-- A detected change in a series. changes/detecting.py fills both tables.
create table _changes (
    suite text not null,
    card_version_id integer, -- null for a whole suite
    variant text not null,
    model text, -- null for all systems, like the next three
    harness text,
    setup text,
    system text,
    tag text, -- its row without a card sums up those of the tag's cards
    metric text, -- null for errors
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
    measure text not null default 'score', -- 'metric' for any but the main one, or 'errors'
    review text, -- 'acknowledged' or 'dismissed', by an annotation
    event integer, -- equal for the rows that tell of one happening
    recovered_batch text,
    is_standing integer not null default 0,
    note text,
    annotation_id integer,
    value_before real, -- in the metric's own unit
    value_after real,
    is_worse integer, -- null where the metric's direction is unknown
    explanation text -- JSON: see changes/explaining.py
);

-- Whether a change could have been found for a system, or for all together.
create table _change_coverage (
    suite text not null,
    variant text not null,
    model text,
    harness text,
    system text,
    is_repeated integer not null,
    is_testable integer not null
);
