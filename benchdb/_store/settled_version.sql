-- A card's only version, if the card has no warning, and has a run with these clues and traits.
select min(id)
from card_versions
where card_id = ?1
group by card_id
having
    count(*) = 1
    and not exists (select 1 from _problems where card_id = ?1)
    and exists (
        select 1 from _copies where card_id = ?1 and clues = ?2 and traits is ?3 and spare is null
    );
