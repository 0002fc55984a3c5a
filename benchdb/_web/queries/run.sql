-- name: run
select runs.*, suite, card, card_version, card_hash, is_current, card_versions.oracle
from runs
inner join card_versions on runs.card_version_id = card_versions.id
inner join cards on card_versions.card_id = cards.id
where run = :run;

-- name: texts
-- Earlier formats kept the answers among a run's details.
select
    coalesce(texts.prompt, (select prompt from card_versions where id = :card_version_id)) as prompt,
    coalesce(texts.answer, cast(json_extract(:details, '$.answer') as text)) as answer,
    coalesce(texts.expected, cast(json_extract(:details, '$.expected') as text)) as expected,
    contexts,
    reason
from (select 1)
left join (select * from run_texts where run = :run limit 1) as texts;

-- name: documents
-- A task's documents are the cards of a suite of their own.
select suite, count(*) as runs
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where
    batch = :batch and system = :system and suite != :suite
    and json_extract(:details, '$.samples_suite') in (suite, replace(suite, 'lm-eval:', ''))
group by suite;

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

-- name: artifact_start
select substr(content, 1, :length) as start from artifacts where run = :run and name = :name;

-- name: artifact
select name, content from artifacts where run = :run and name = :name;

-- name: repeats
-- The same system's attempts at the same card version, just before and after this one.
with attempts as materialized (
    select
        run, date, started_at, batch, status, main_value, metrics, excluded, cause,
        cost_usd, duration_s, tokens_in, tokens_out,
        row_number() over (order by moment, run) as place
    from runs
    where card_version_id = :card_version_id and model = :model and system = :system and variant = :variant
)

select
    *,
    (select count(*) from attempts) as total,
    place > (select place from attempts where run = :run) as is_later
from attempts
where abs(place - (select place from attempts where run = :run)) <= 3
order by place;

-- name: others
-- Each other system's last attempt at the same card version, up to this run's day.
select
    run, system, date, status, main_value, metrics, excluded, cause,
    cost_usd, duration_s, tokens_in, tokens_out, max(moment) as moment
from runs
where
    card_version_id = :card_version_id and variant = :variant
    and system != :system
    and (:date is null or +date <= :date)
group by system
order by score desc, system;

-- name: suites
select distinct suite from cards order by suite;
