-- name: run
select runs.*, suite, card, card_version, card_hash, is_current, card_versions.oracle
from runs
inner join card_versions on runs.card_version_id = card_versions.id
inner join cards on card_versions.card_id = cards.id
where run = :run;

-- name: criteria
select * from rubric_scores where run = :run order by position;

-- name: judgements
select *, count(*) over () as total from judgements where run = :run order by judge;

-- name: awards
select *, count(*) over () as total
from judgement_awards
where run = :run and judge = :judge
order by position
limit :limit;

-- name: annotations
select distinct note
from run_annotations
inner join annotations on run_annotations.annotation_id = annotations.id
where run = :run
order by note;

-- name: source
select path from sources where id = :source_id;

-- name: stack
select name, version from stack_versions where run = :run order by name;

-- name: artifacts
select name, size_bytes, typeof(content) != 'null' as is_kept
from artifacts
where run = :run
order by name;

-- name: artifact
select name, content from artifacts where run = :run and name = :name;

-- name: repeats
-- The same model's attempts at the same card version, just before and after this one.
with attempts as materialized (
    select
        run, date, started_at, batch, status, score, excluded,
        row_number() over (order by moment, run) as place
    from runs
    where
        card_version_id = :card_version_id and model = :model
        and harness = :harness and variant = :variant
)

select
    *,
    (select count(*) from attempts) as total,
    place > (select place from attempts where run = :run) as is_later
from attempts
where abs(place - (select place from attempts where run = :run)) <= 3
order by place;

-- name: others
-- Each other model's last attempt at the same card version, up to this run's day.
select run, model, harness, date, status, score, excluded, max(moment) as moment
from runs
where
    card_version_id = :card_version_id and variant = :variant
    and (model, harness) != (:model, :harness)
    and (:date is null or +date <= :date)
group by model, harness
order by score desc, model, harness;

-- name: suites
select distinct suite from cards order by suite;
