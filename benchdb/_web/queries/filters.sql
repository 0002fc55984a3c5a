-- name: systems_by_age
select system
from (
    select system, min(date) as first_date from batch_summary group by system
    union all
    select system, null from overall
)
group by system
order by min(first_date) is null, min(first_date), system;

-- name: suites
-- The first is shown when the address names none: the one that ran last, or the busiest of those.
with sizes as (
    select
        suite,
        count(distinct system) as systems,
        sum(runs) as runs,
        max(last_date) as last_date,
        max(coalesce(model = :model, true) and coalesce(system = :system, true) and system not null)
            as has_system
    from (
        select suite, model, system, runs + missing as runs, last_date from overall
        union all
        select distinct suite, null, null, 0, null from cards
    )
    group by suite
)

select
    suite,
    (select count(*) from cards where cards.suite = sizes.suite) as cards,
    systems,
    runs
from sizes
where
    (coalesce(:model, :system) is null or has_system)
    and (:card is null or exists (select 1 from cards where (suite, card) = (sizes.suite, :card)))
order by last_date desc, runs desc, suite;

-- name: has_suite
select 1 from cards where suite = :suite and (:card is null or card = :card) limit 1;

-- name: has_several_suites
select (select min(suite) from cards) != (select max(suite) from cards) as answer;

-- name: contested_suites
select suite from overall group by suite having min(system) != max(system);

-- name: judged_suites
select distinct suite from judge_agreement;

-- name: entries
select variant, model, harness, system, last_date, runs, runs + missing > pending as has_results
from overall
where :suite is null or suite = :suite;

-- name: entries_of_card
select variant, model, harness, system, max(date) as last_date,
    sum(status = 'scored') as runs, max(status != 'pending') as has_results
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
where suite = :suite and card = :card and {countable}
group by variant, system;

-- name: tags
select tag from card_tags inner join cards on card_id = cards.id where suite = :suite
union
select tag from tag_scores where suite = :suite;
