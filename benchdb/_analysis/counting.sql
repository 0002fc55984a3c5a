-- name: changes
-- Those that move a window. A rise in errors does not, since errors are in no mean. Nor does a row
-- that sums up a tag, whose cards have rows of their own.
select distinct variant, system, card_version_id, moment, until
from _changes
where
    suite = :suite and review is not 'dismissed'
    and (measure = 'score' or measure = 'metric' and metric = :metric)
    and (tag is null or card_version_id is not null)
    and (:date_to is null or substr(moment, 1, 10) <= :date_to)
union
select variant, system, null, moment, null
from _slides
where
    suite = :suite and metric in ('', :metric)
    and (:date_to is null or substr(moment, 1, 10) <= :date_to)
order by moment, variant, system, card_version_id, until;

-- name: changes_in_errors
select variant, system, date, "after" > "before" as is_rise
from _changes
where
    suite = :suite and measure = 'errors' and review is not 'dismissed' and tag is null
    and card_version_id is null and until is null and (:date_to is null or date <= :date_to)
order by moment;

-- name: run_outside_incident
select 1
from eligible_runs
where
    suite = :suite and variant = :variant and +status = 'scored'
    and date between :date_from and coalesce(:date_to, '9999-12-31')
    and (:system is null or system = :system)
    and (:card_version_id is null or card_version_id = :card_version_id)
    and (moment < :moment or moment >= :until)
limit 1;

-- name: retired_versions
select card_version_id, coalesce(max(moment), '')
from eligible_runs
where suite = :suite and not is_current
group by card_version_id;
