-- Why did runs fail? One row is a cause in a suite, over all days and card versions.
create view failure_causes as
select
    cards.suite,
    runs.cause,
    count(*) as runs,
    count(distinct cards.card) as cards,
    count(distinct runs.system) as systems,
    -- Each name is put behind its run's time, which is 27 characters at most, to be sorted by it.
    substr(min(printf('%-27s', runs.moment) || runs.batch), 28) as first_batch,
    substr(max(printf('%-27s', runs.moment) || runs.batch), 28) as last_batch,
    substr(max(printf('%-27s', runs.moment) || runs.run), 28) as example_run -- the latest
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where runs.cause is not null and runs.excluded is null and not runs.is_oracle
group by cards.suite, runs.cause
order by cards.suite, count(*) desc, runs.cause;
