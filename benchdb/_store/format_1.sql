-- Format version 1. A released schema is never edited: later ones are migrations on top of it.
-- Names that start with an underscore are private. Ids are hashes of what they stand for, so an
-- incremental ingest and a rebuild give the same ones.

-- Facts about this file, such as which definitions its views and summaries came from.
create table _state (
    name text primary key,
    value text not null
) without rowid;

-- A folder or file that was ingested.
create table sources (
    id integer primary key,
    path text not null unique, -- relative to the database's folder
    chosen_suite text -- from --suite, kept for rebuilds
);

-- The name under which each suite is shown.
create table _suites (
    suite_key text primary key,
    suite text not null
) without rowid;

-- One task. Its name is unique within its suite only.
create table cards (
    id integer primary key,
    suite text not null,
    card text not null,
    title text,
    suite_key text not null, -- the suite, with the format that named it, if one did
    unique (suite_key, card)
);
create index cards_by_name on cards (suite, card);

-- One frozen prompt and rubric, from a card file, the lock, git history or a run's own record.
create table card_versions (
    id integer primary key,
    card_id integer not null references cards (id),
    card_version text, -- the label, without a leading v
    card_hash text, -- covers prompt and rubric; null where runs gave only a label
    prompt_hash text,
    is_current integer not null check (is_current in (0, 1)),
    oracle text check (oracle in ('sound', 'broken', 'unverified')),
    prompt text,
    rubric text, -- JSON list of {name, kind, description, max_points, weight}
    path text,
    first_commit text,
    committed_at text,
    details text, -- JSON: the card's other fields
    unique (card_id, card_version, card_hash)
);

-- One attempt by one model, through one harness, at one card version.
create table runs (
    run text primary key not null,
    card_version_id integer not null references card_versions (id),
    variant text not null,
    batch text,
    model text not null,
    harness text not null,
    judge text,
    date text,
    started_at text, -- ISO 8601 to the microsecond; UTC, with a Z, where a zone was recorded
    moment text, -- orders runs in time: started_at, else the date with the repeat number
    status text not null check (status in ('scored', 'pending', 'error')),
    score real check (score between 0 and 100),
    points real,
    max_points real,
    outcome text, -- why it failed or erred, or a weighted rubric's verdict
    is_oracle integer not null check (is_oracle in (0, 1)),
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
    is_committed integer check (is_committed in (0, 1)), -- null outside a git checkout
    notes text,
    details text, -- JSON: the run's other fields
    check ((status = 'scored') = (score is not null))
);
create index runs_by_card on runs (card_version_id, model, date);
-- Wide, so that a model's stack changes are found without reading its runs.
create index runs_by_model on runs (
    model, date, variant, harness, card_version_id, stack_hash, batch
);
create index runs_by_batch on runs (batch);
create index runs_by_date on runs (date, moment);
create index runs_unscored on runs (status) where status != 'scored';

-- One criterion of one run.
create table rubric_scores (
    run text not null references runs (run),
    position integer not null,
    criterion text not null,
    kind text not null check (kind in ('machine', 'judged', 'gate', 'metric')),
    description text,
    points real,
    max_points real,
    weight real,
    evidence text,
    primary key (run, position)
) without rowid;

-- One named version that a run was made with.
create table stack_versions (
    run text not null references runs (run),
    name text not null,
    version text not null,
    primary key (run, name)
) without rowid;

-- One file that a run produced.
create table artifacts (
    run text not null references runs (run),
    name text not null,
    size_bytes integer not null,
    content blob, -- null where the file is too large to keep
    primary key (run, name)
);

-- One figure that another tool computed for a model in a batch.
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
    primary key (suite, batch, variant, model, harness, name)
) without rowid;

-- A run's searchable text: at most one row of each kind. A transcript's steps are joined by line
-- ends, and steps is a JSON list of [kind, tool, is_error, first character, length].
create table _texts (
    id integer primary key,
    run text not null references runs (run),
    kind text not null check (kind in ('transcript', 'evidence', 'notes')),
    steps text,
    text text not null,
    unique (run, kind)
);
create index _transcript_texts on _texts (run) where kind = 'transcript';
create virtual table _texts_fts using fts5 (text, content = '_texts', content_rowid = 'id');
-- Fewer, larger segments mean less merging during a big ingest.
insert into _texts_fts (_texts_fts, rank) values ('hashsize', 8388608);

-- How one run used one tool. Taken from the transcript.
create table _tool_use (
    run text not null references runs (run),
    tool text not null,
    calls integer not null,
    errors integer, -- null where the transcript does not mark failures
    repeated_calls integer not null, -- calls identical to an earlier one
    error_texts text, -- JSON object: the gist of an error, to how often it came
    primary key (run, tool)
) without rowid;

-- Files that were read together, with the digest that tells when to read them again.
create table _units (
    id integer primary key,
    source_id integer not null references sources (id),
    path text not null,
    format text not null,
    digest integer not null
);

-- Each place where a run was found. One copy stands in runs; the others wait here as spares.
create table _copies (
    run text not null,
    unit_id integer not null references _units (id),
    card_id integer not null,
    clues text not null, -- JSON: what the run recorded about its card version
    digest integer not null, -- of the content, wherever it lies
    attempt integer not null, -- of the model and harness, which tell a namesake from a copy
    status text not null,
    score real,
    spare text, -- JSON rows; null for the copy that counts
    primary key (run, unit_id)
) without rowid;
create index _copies_by_unit on _copies (unit_id);
create index _copies_by_card on _copies (card_id);
create index _spare_copies on _copies (run) where spare is not null;

-- Card versions and reported figures as each unit gave them, before copies are merged.
create table _statements (
    unit_id integer not null references _units (id),
    position integer not null,
    kind text not null check (kind in ('card_version', 'figure')),
    suite_key text not null,
    card_id integer,
    content text not null, -- JSON
    primary key (unit_id, position)
);
create index _statements_by_card on _statements (card_id);

-- What was wrong with a unit. Those with a card_id come from matching runs, not from reading.
create table _problems (
    unit_id integer not null references _units (id),
    card_id integer,
    path text not null,
    line integer,
    severity text not null check (severity in ('error', 'warning')),
    message text not null
);
create index _problems_by_unit on _problems (unit_id);
create index _problems_by_card on _problems (card_id);

-- A detected shift in a series.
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
    suspects text
);
