-- Warns once of each suite whose questions moved between cards, as ids that follow a shuffle do:
-- what one card used to ask is what another asks now.
with moved as (
    select distinct cards.suite, versions.id, cards.card
    from card_versions as versions
    inner join cards on versions.card_id = cards.id
    where
        not versions.is_current
        and (cards.suite, versions.prompt_hash) in (
            select now.suite, held.prompt_hash
            from card_versions as held
            inner join cards as now on held.card_id = now.id
            where held.is_current and held.prompt_hash is not null
        )
        and not exists (
            select 1
            from card_versions as own
            where
                own.card_id = versions.card_id
                and +own.is_current
                and own.prompt_hash = versions.prompt_hash
        )
),

places as (
    select moved.suite, count(distinct moved.card) as cards, min(runs.run) as run
    from moved
    inner join runs on moved.id = runs.card_version_id
    group by moved.suite
    having count(distinct moved.card) > 1
)

insert into _notices (topic, source_id, path, line, severity, message)
select
    'shuffled',
    runs.source_id,
    runs.path,
    null,
    'warning',
    'the ids of ' || places.cards || ' cards of ' || places.suite || ' stand for other questions '
    || 'in later runs, as happens when samples are shuffled and then numbered. Runs are compared '
    || 'only where id and question agree, so this suite''s ranks and means rest on few of them. '
    || 'Give each sample an id that stays with its question, or shuffle with a fixed seed.'
from places
inner join runs on places.run = runs.run;
