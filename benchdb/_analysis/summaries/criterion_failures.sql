create table _criterion_failures (
    suite text,
    card text,
    card_version text,
    card_hash text,
    variant text,
    model text,
    harness text,
    criterion text,
    kind text,
    description text,
    runs integer,
    failures integer,
    zeros integer,
    points_lost real,
    max_points real,
    card_version_id integer
);
create index _criterion_failures_by_card on _criterion_failures (suite, card);

delete from _criterion_failures
where suite = :suite and card in stale_cards and +model in stale_models;

insert into _criterion_failures
select
    cells.suite,
    cells.card,
    cells.card_version,
    cells.card_hash,
    cells.variant,
    cells.model,
    cells.harness,
    scores.criterion,
    scores.kind,
    min(scores.description),
    count(*),
    sum(scores.points < scores.max_points),
    sum(scores.points = 0),
    round(sum(scores.max_points - scores.points), 9),
    max(scores.max_points),
    cells.card_version_id
from stale_cells as cells
cross join suite_runs as runs using (cell)
cross join rubric_scores as scores using (run)
where runs.status = 'scored' and scores.points is not null and scores.max_points is not null
group by cells.cell, scores.criterion, scores.kind;
