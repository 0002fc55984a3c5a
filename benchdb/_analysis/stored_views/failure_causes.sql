-- Why did runs fail? One row is a cause in a suite, over all days and card versions.
select
    suite,
    cause,
    cast(count(*) as integer) as runs,
    cast(count(distinct card) as integer) as cards,
    cast(count(distinct system) as integer) as systems,
    -- Each name is put behind its run's time, which is 27 characters at most, to be sorted by it.
    substr(min(printf('%-27s', moment) || batch), 28) as first_batch,
    substr(max(printf('%-27s', moment) || batch), 28) as last_batch,
    substr(max(printf('%-27s', moment) || run), 28) as example_run -- the latest
from eligible_runs
where cause is not null
group by suite, cause
