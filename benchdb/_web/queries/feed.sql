-- name: changes
select * from changes where coalesce(suite = :suite, true);

-- name: last_day
select max(date) as day from runs;

-- name: standing_drops
select
    count(distinct event) as in_suite,
    count(distinct event) filter (where variant = :variant) as in_variant
from changes
where suite = :suite and is_standing;
