-- A suite's cards that rank nobody yet, or only at an older version.
select variant, card, standing
from card_health
where suite = :suite and standing != 'ranked'
order by variant, standing, card
