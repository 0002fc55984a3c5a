-- name: changes
-- Those that move a window. A rise in errors does not, since errors are in no mean.
select distinct variant, model, harness, card_version_id, moment, until
from _changes
where
    suite = :suite and measure = 'score' and review is not 'dismissed'
    and (:date_to is null or substr(moment, 1, 10) <= :date_to)
order by moment, variant, model, harness, card_version_id, until;

-- name: changes_in_errors
select variant, model, harness, date, "after" > "before" as is_rise
from _changes
where
    suite = :suite and measure = 'errors' and review is not 'dismissed'
    and card_version_id is null and until is null and (:date_to is null or date <= :date_to)
order by moment;

-- name: run_outside_incident
select 1
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
where
    cards.suite = :suite and runs.variant = :variant and runs.status = 'scored' and {countable}
    and runs.date between :date_from and coalesce(:date_to, '9999-12-31')
    and (:model is null or runs.model = :model)
    and (:harness is null or runs.harness = :harness)
    and (:card_version_id is null or card_versions.id = :card_version_id)
    and (runs.moment < :moment or runs.moment >= :until)
limit 1;

-- name: retired_versions
select card_version_id, last_moment from _versions where suite = :suite and not is_current;
