-- judges.py fills these.
create table _judge_agreement (
    suite text,
    card text,
    card_version text,
    card_hash text,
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
    bias_high real
);
create index _judge_agreement_by_suite on _judge_agreement (suite, card);

create table _judge_ranks (
    suite text,
    variant text,
    judge_a text,
    judge_b text,
    model text,
    harness text,
    runs integer,
    rank_a integer,
    rank_b integer,
    mean_a real,
    ci_low_a real,
    ci_high_a real,
    mean_b real,
    ci_low_b real,
    ci_high_b real
);
