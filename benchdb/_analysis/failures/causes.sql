-- The view failure_causes, for the runs that meet a condition. The two are held equal by a test.
with failed as (
    select
        cards.suite, runs.cause, runs.run, cards.card, runs.system, runs.batch, runs.moment,
        {slice} as part
    from runs
    cross join card_versions on runs.card_version_id = card_versions.id
    cross join cards on card_versions.card_id = cards.id
    {slice_join}
    where runs.cause is not null and {countable} and {condition}
)

select
    suite,
    cause,
    count(*) as runs,
    count(distinct card) as cards,
    count(distinct system) as systems,
    substr(min(printf('%-27s', moment) || batch), 28) as first_batch,
    substr(max(printf('%-27s', moment) || batch), 28) as last_batch,
    substr(max(printf('%-27s', moment) || run), 28) as example_run,
    part as slice
from failed
group by suite, part, cause
order by suite, part, runs desc, cause;
