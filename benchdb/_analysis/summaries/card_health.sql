-- card_rows.py works out the rows.
create table _card_health (
    suite text,
    variant text,
    card text,
    health text,
    mean real,
    ci_low real,
    ci_high real,
    models integer,
    runs integer,
    discrimination real,
    flakiness real,
    standing text,
    card_version text,
    card_hash text,
    oracle text,
    card_version_id integer,
    primary key (suite, variant, card)
) without rowid;
