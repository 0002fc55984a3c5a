create table _model_days (
    suite text,
    card text,
    card_version text,
    card_hash text,
    variant text,
    model text,
    harness text,
    date text,
    runs integer,
    errors integer,
    mean real,
    ci_low real,
    ci_high real,
    judges integer,
    stacks integer,
    card_version_id integer,
    is_current integer,
    oracle text,
    cost_usd real,
    runs_with_cost integer,
    scored_cost_usd real,
    scored_runs_with_cost integer,
    judge_list text,
    stack_list text,
    primary key (suite, variant, card, model, harness, card_version_id, date)
) without rowid;
create index _model_days_by_card on _model_days (card, suite);
create index _model_days_by_model on _model_days (model, suite);

delete from _model_days where suite = :suite and card in stale_cards;

insert into _model_days
select
    cells.suite,
    cells.card,
    cells.card_version,
    cells.card_hash,
    cells.variant,
    cells.model,
    cells.harness,
    runs.date,
    count(runs.score),
    count(*) - count(runs.score),
    round(avg(runs.score), 9),
    card_ci(0, avg(runs.score), count(runs.score)),
    card_ci(1, avg(runs.score), count(runs.score)),
    count(distinct runs.judge),
    count(distinct runs.stack_hash),
    cells.card_version_id,
    cells.is_current,
    cells.oracle,
    round(sum(runs.cost_usd), 12),
    count(runs.cost_usd),
    round(sum(runs.cost_usd) filter (where runs.status = 'scored'), 12),
    count(runs.cost_usd) filter (where runs.status = 'scored'),
    group_concat(distinct runs.judge_key),
    group_concat(distinct runs.stack_hash)
from stale_cells as cells
cross join suite_runs as runs using (cell)
where runs.status != 'pending' and runs.date is not null
group by cells.cell, runs.date;
