-- name: next_failure
-- In the order of a list of runs, then from its top. Runs that a person has reviewed are passed over.
select run
from runs
where
    cause is not null and {countable} and {condition} and run != :run
    and run not in (select run from reviews where not is_by_model)
order by
    (coalesce(date, ''), coalesce(moment, ''), :run) >= (coalesce(:day, ''), coalesce(:moment, ''), run),
    date desc, moment desc, run
limit 1;

-- name: labels
select label from reviews where label is not null group by label order by count(*) desc limit 50;

-- name: causes
select cause from failure_causes where suite = :suite order by runs desc limit 100;

-- name: of_run
select * from reviews where run = :run;
