-- breakdowns.py works out the rows.
create table _pass_at_k (
    suite text,
    variant text,
    model text,
    harness text,
    k integer,
    since text,
    cards integer,
    runs integer,
    fewest_runs integer,
    pass_at_k real,
    pass_all_k real,
    judges integer,
    stacks integer,
    primary key (suite, variant, model, harness, k)
) without rowid;
