-- What standings/storing.py keeps. A `metric` of '' is the main one, as `runs.main_value` has it.

-- The one stored aggregate: a system's mean over cards, whose interval needs Python.
create table _means (
    suite text not null,
    -- batch, day or stack: `step` is the batch, the date, or the version of the entry `name`.
    -- harness and passes: the rows of model_harnesses and pass_at_k.
    kind text not null,
    metric text not null,
    variant text,
    system text,
    model text,
    harness text,
    setup text,
    is_oracle integer,
    name text,
    step text,
    started_at text,
    first_date text,
    last_date text,
    since text,
    cards integer,
    runs integer,
    missing integer,
    errors integer,
    pending integer,
    other_version_runs integer,
    mean real,
    ci_low real,
    ci_high real,
    run_mean real,
    cost_usd real,
    runs_with_cost integer,
    is_cost_estimated integer,
    judges integer,
    stacks integer,
    card_set integer,
    harnesses integer,
    outcomes text -- JSON list of {runs, passes, cards}
);
create index _means_in_order on _means (kind, suite, metric, variant, system, step);
create index _batch_starts on _means (suite, step, started_at, first_date)
where kind = 'batch' and metric = '';

-- A system's rank on a metric: on a whole variant, or on one tag.
create table _standings (
    suite text not null,
    metric text not null default '',
    tag text,
    entrant integer, -- numbers a suite's variants and systems, in the rows of overall
    variant text,
    system text,
    model text,
    harness text,
    setup text,
    rank integer,
    unranked text,
    since text,
    last_date text,
    cards integer,
    cards_estimated integer,
    runs integer,
    missing integer,
    errors integer,
    pending integer,
    mean real,
    ci_low real,
    ci_high real,
    own_mean real,
    mean_with_errors real,
    vs_leader text,
    vs_leader_in_general text,
    rank_best integer,
    rank_worst integer,
    gap real,
    gap_low real,
    gap_high real,
    lead text,
    lead_reason text,
    lead_doubts text,
    cost_usd real,
    runs_with_cost integer,
    cost_per_run_usd real,
    is_cost_estimated integer,
    judges integer,
    stacks integer,
    broken_cards integer
);
create index _standings_in_order on _standings (suite, metric, tag, variant);
create unique index _entrants on _standings (suite, entrant) where entrant is not null;

-- The same on one card version. Ranking 100,000 runs in SQL takes longer than Datasette waits.
-- A wide suite has a row for each run, so what would only repeat another column is null: the
-- current_ columns where all runs count, and the median, best, worst and latest of a single run.
create table _leaderboard (
    suite text,
    card_version_id integer,
    entrant integer,
    rank integer,
    since text,
    current_runs integer,
    current_missing integer,
    current_errors integer,
    current_mean real,
    current_ci_low real,
    current_ci_high real,
    runs integer,
    missing integer,
    errors integer,
    pending integer,
    passes integer,
    mean real,
    ci_low real,
    ci_high real,
    median real,
    best real,
    worst real,
    latest real,
    latest_date integer, -- a Julian day
    judges integer,
    stacks integer,
    cost_usd real,
    runs_with_cost integer,
    is_cost_estimated integer,
    primary key (suite, card_version_id, entrant)
) without rowid;

-- A large suite's runs as compressed arrays, a few bytes for each. A range of dates is ranked from
-- these, since reading 280,000 rows takes over a second.
create table _packed_runs (
    suite text,
    name text,
    kind text, -- a numpy type, or json
    content blob,
    primary key (suite, name)
);

-- A system whose results slide. Its runs count from this moment on.
create table _slides (
    suite text,
    metric text,
    variant text,
    system text,
    moment text,
    primary key (suite, metric, variant, system)
) without rowid;

-- A span of time in which one system's runs on one card version do not count.
create table _left_out (
    suite text,
    card_version_id integer,
    variant text,
    system text,
    start text,
    until text,
    primary key (suite, card_version_id, variant, system, start, until)
) without rowid;

create table _card_health (
    suite text,
    variant text,
    card text,
    card_version_id integer,
    health text,
    standing text,
    mean real,
    ci_low real,
    ci_high real,
    models integer,
    runs integer,
    discrimination real,
    flakiness real,
    primary key (suite, variant, card)
) without rowid;

-- The start of each ranking's plan, for the overview.
create table _next_runs (
    suite text,
    variant text,
    outlook text, -- where the ranking stands, in words
    runs text, -- JSON: a list of planned runs
    primary key (suite, variant)
) without rowid;

create table _judge_agreement (
    suite text,
    card_version_id integer, -- null, like the criterion, for the whole suite
    criterion text,
    judge_a text,
    judge_b text,
    runs integer,
    agreement real,
    agreement_low real,
    agreement_high real,
    kappa real,
    kappa_low real,
    kappa_high real,
    bias real,
    bias_low real,
    bias_high real,
    a_higher integer,
    b_higher integer
);
create index _judge_agreement_by_suite on _judge_agreement (suite);

create table _judge_ranks (
    suite text,
    variant text,
    judge_a text,
    judge_b text,
    system text,
    model text,
    harness text,
    setup text,
    runs integer,
    rank_a integer,
    rank_b integer,
    mean_a real,
    ci_low_a real,
    ci_high_a real,
    mean_b real,
    ci_low_b real,
    ci_high_b real,
    cards_estimated integer
);
create index _judge_ranks_by_suite on _judge_ranks (suite);
