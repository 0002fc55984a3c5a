create table _score_by_judge (
    suite text,
    card text,
    card_version text,
    card_hash text,
    variant text,
    model text,
    harness text,
    judge text,
    runs integer,
    mean real,
    ci_low real,
    ci_high real,
    stacks integer
);
create index _score_by_judge_by_card on _score_by_judge (suite, card);

delete from _score_by_judge
where suite = :suite and card in stale_cards and +model in stale_models;

insert into _score_by_judge
select
    cells.suite,
    cells.card,
    cells.card_version,
    cells.card_hash,
    cells.variant,
    cells.model,
    cells.harness,
    runs.judge,
    count(*),
    round(avg(runs.score), 9),
    card_ci(0, avg(score), trials_of_runs(count(*), sum(score), sum(score * score), sum(inverse_trials))),
    card_ci(1, avg(score), trials_of_runs(count(*), sum(score), sum(score * score), sum(inverse_trials))),
    count_distinct_items(group_concat(runs.stack_hash))
from stale_cells as cells
cross join suite_runs as runs using (cell)
where runs.status = 'scored' and runs.judge is not null
group by cells.cell, runs.judge;
