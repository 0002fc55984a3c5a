-- The start of each ranking's plan, for the overview. planning/stored.py works out the rows.
create table _next_runs (
    suite text,
    variant text,
    outlook text, -- where the ranking stands, in words
    runs text, -- JSON: a list of planned runs
    primary key (suite, variant)
) without rowid;

delete from _next_runs where suite = :suite;
