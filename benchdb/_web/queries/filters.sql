-- name: models_by_age
select model
from (
    select model, min(date) as first_date from suite_days group by model
    union all
    select model, null from overall
)
group by model
order by min(first_date) is null, min(first_date), model;

-- name: suites
-- The first is shown when the address names none: the busiest of those with a ranking.
with sizes as (
    select
        suite,
        count(distinct model) as models,
        sum(runs) as runs,
        count(rank) > 0 as is_ranked,
        max(model = :model) as has_model
    from (
        select suite, model, runs, rank from overall
        union all
        select distinct suite, null, 0, null from cards
    )
    group by suite
)

select
    suite,
    (select count(*) from cards where cards.suite = sizes.suite) as cards,
    models,
    runs
from sizes
where
    (:model is null or has_model)
    and (:card is null or exists (select 1 from cards where (suite, card) = (sizes.suite, :card)))
order by is_ranked desc, runs desc, suite;

-- name: has_suite
select 1 from cards where suite = :suite and (:card is null or card = :card) limit 1;

-- name: has_several_suites
select (select min(suite) from cards) != (select max(suite) from cards) as answer;

-- name: judged_suites
select distinct suite from judge_agreement;

-- name: entries
with scored as materialized (
    select distinct variant, model
    from batch_summary
    where suite = :suite and runs + errors > 0 and not is_oracle
)

select variant, model, harness, (variant, model) in scored as has_results
from overall
where :suite is null or suite = :suite;

-- name: entries_of_card
select variant, model, harness, true as has_results
from leaderboard
where suite = :suite and card = :card;

-- name: tags
select distinct tag from card_tags inner join cards on card_id = cards.id where suite = :suite;
