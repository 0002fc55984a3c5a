-- name: moved
-- Each suite's cards that used to ask what another of its cards asks now, and one run from then.
with earlier as materialized (
    select cards.suite, cards.card, versions.id, versions.prompt_hash
    from card_versions as versions
    cross join cards on versions.card_id = cards.id
    where
        not versions.is_current
        and versions.prompt_hash not in (
            select own.prompt_hash
            from card_versions as own
            where own.card_id = versions.card_id and +own.is_current and own.prompt_hash is not null
        )
),

moved as (
    select earlier.suite, count(distinct earlier.card) as cards, min(runs.run) as run
    from earlier
    cross join runs on earlier.id = runs.card_version_id
    where
        earlier.suite || ' ' || earlier.prompt_hash in (
            select cards.suite || ' ' || versions.prompt_hash
            from card_versions as versions
            cross join cards on versions.card_id = cards.id
            where versions.is_current and versions.prompt_hash is not null
        )
    group by earlier.suite
)

select moved.suite, moved.cards, sources.path, runs.path
from moved
cross join runs on moved.run = runs.run
cross join sources on runs.source_id = sources.id
where moved.cards > 1
order by moved.suite;
