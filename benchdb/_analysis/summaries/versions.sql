-- Each card version with all that the summaries know of it, as it was when they were made.
create table _versions (
    suite text,
    card text,
    card_version_id integer,
    card_version text,
    card_hash text,
    is_current integer,
    oracle text,
    cluster text,
    last_moment text, -- of a retired version's last run; null for the current one
    primary key (suite, card, card_version_id)
) without rowid;
create index _retired_versions on _versions (suite, last_moment) where not is_current;

delete from _versions where suite = :suite and card in stale_cards;

insert into _versions
select
    suite,
    card,
    card_versions.id,
    card_version,
    card_hash,
    is_current,
    oracle,
    cluster,
    case
        when not is_current then (
            select coalesce(max(moment), '')
            from runs
            where card_version_id = card_versions.id and {countable}
        )
    end
from cards
cross join card_versions on cards.id = card_versions.card_id
where suite = :suite and card in stale_cards;
