-- breakdowns.py works out the rows.
create table _model_harnesses (
    suite text,
    variant text,
    model text,
    harness text,
    harnesses integer,
    since text,
    cards integer,
    runs integer,
    mean real,
    ci_low real,
    ci_high real,
    judges integer,
    stacks integer,
    primary key (suite, variant, model, harness)
) without rowid;
