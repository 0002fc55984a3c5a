-- name: about
select
    card_versions.id,
    card_version,
    card_hash,
    title,
    is_current,
    (select group_concat(tag, ', ') from card_tags where card_id = cards.id) as tags
from card_versions
inner join cards on card_versions.card_id = cards.id
where card_versions.id in (select value from json_each(:versions));

-- name: health
select * from card_health where suite = :suite and variant = :variant and card = :card;

-- name: tags
select tag from card_tags where card_id = :card_id order by tag;

-- name: versions
-- Oldest first, and the current one last.
select
    cards.suite,
    cards.card,
    cards.title,
    card_versions.*,
    (select count(*) from runs where card_version_id = card_versions.id) as run_count
from cards
inner join card_versions on cards.id = card_versions.card_id
where cards.suite = :suite and cards.card = :card
order by is_current, cast(card_version as real), committed_at, card_version, card_hash;

-- name: documents
-- A task's documents are the cards of a suite of their own.
with names as (
    select json_extract(details, '$.samples_suite') as name
    from runs
    where card_version_id = :id and samples is not null
)

select suite, count(*) as cards
from cards
where suite in (select name from names union select 'lm-eval:' || name from names) and suite != :suite
group by suite;

-- name: case
select substr(prompt, 1, 20000) as prompt, substr(expected, 1, 20000) as expected
from run_texts
where run = (select run from runs where card_version_id = :id order by moment desc limit 1);

-- name: all_time
select
    system,
    count({value}) as runs,
    round(avg({value}), 9) as mean,
    min({value}) as lowest,
    max({value}) as highest,
    count(distinct judge) as judges,
    count(distinct stack_hash) as stacks,
    max(date) as last_date,
    max(max(date)) over () as latest
from runs
where card_version_id = :id and variant = :variant and {countable}
group by system;

-- name: failures
select
    criterion,
    min(description) as description,
    sum(runs) as runs,
    sum(failures) as failures
from criterion_failures
where
    suite = :suite and card = :card and variant = :variant
    and card_version is :card_version and card_hash is :card_hash
    and (:harness is null or harness = :harness)
group by criterion, kind
order by 1.0 * sum(failures) / sum(runs) desc, criterion;
