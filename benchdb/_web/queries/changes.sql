-- name: changes
select *
from changes
where
    suite = :suite
    and (
        :from is null or coalesce(recovered, date) >= :from
        -- A drop from before the range may stand all through it.
        or event in (select event from changes where suite = :suite and is_standing)
    )
    and (:to is null or date <= :to)
    and (:harness is null or harness is null or harness = :harness)
    and (:model is null or model is null or model = :model)
    and (:system is null or system is null or system = :system)
    and (
        :card is null or (card is null and tag is null)
        or (card = :card and card_version is :card_version and card_hash is :card_hash)
    )
    and (
        :tag is null or tag = :tag or (card is null and tag is null) or card in (
            select card from card_tags inner join cards on card_id = cards.id
            where suite = :suite and tag = :tag
        )
    );

-- name: of_suite
select * from changes where suite = :suite;

-- name: batch_before
select batch, date
from batch_summary
where
    suite = :suite and variant = :variant and runs + missing > pending and not is_oracle
    and (:system is null or system = :system)
    and started_at < (select started_at from batch_summary where suite = :suite and batch = :batch)
order by started_at desc, batch desc
limit 1;

-- name: days
select distinct date
from suite_days
where
    suite = :suite and variant = :variant
    and (:system is null or system = :system)
order by date;

-- name: turning_days
-- On which the values of all that a change covers moved, or came back.
with others as (
    select date, recovered
    from changes
    where
        suite = :suite and variant = :variant and metric is :metric and review is not 'dismissed'
        and (card is null or card = :card)
        and (system is null or system = :system)
)

select date as day from others where date is not null
union
select recovered from others where recovered is not null;
