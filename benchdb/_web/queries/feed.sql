-- name: changes
select * from changes where coalesce(suite = :suite, true);

-- name: last_day
select max(date) as day from runs;

-- name: leaders
select * from overall where suite = :suite and variant = :variant and rank = 1;

-- name: standing_drops
select count(distinct event) as events
from changes
where suite = :suite and variant = :variant and is_standing;
