-- name: runs
-- A card's runs, oldest first. Whether a run is committed is left out, so that committing the
-- report together with its runs does not make it stale.
select
    run,
    card_version,
    card_hash,
    variant,
    batch,
    model,
    harness,
    setup,
    system,
    judge,
    date,
    status,
    score,
    main_value,
    points,
    max_points,
    cost_usd,
    duration_s,
    outcome,
    is_oracle,
    is_cost_estimated,
    excluded
from run_details
where suite = :suite and card = :card
order by moment is null, moment, run;

-- name: waiting
-- A suite's cards that rank nobody yet, or only at an older version.
select variant, card, standing
from card_health
where suite = :suite and coalesce(variant = :variant, true) and standing != 'ranked'
order by variant, standing, card;

-- name: cards
select cards.id, suite, card, title
from cards
where
    coalesce(suite = :suite, true) and coalesce(card = :card, true)
    and (:tag is null or cards.id in (select card_id from card_tags where tag = :tag))
order by suite, card;

-- name: leaderboard
select * from leaderboard
where suite = :suite and card = :card and coalesce(variant = :variant, true)
order by
    is_current desc, cast(card_version as integer) desc, card_version desc, card_hash, variant,
    rank is null, rank, system;

-- name: rankings
-- The one that ran last comes first.
select suite, variant from overall
where coalesce(suite = :suite, true) and coalesce(variant = :variant, true)
group by suite, variant
order by sum(runs) > 0 desc, max(last_date) desc, sum(runs) desc, suite, variant;

-- name: health
select health, card from card_health
where suite = :suite and variant = :variant and health in ('flaky', 'noisy', 'inverted', 'unsolved')
order by health, card;

-- name: changes
select * from changes where suite = :suite and variant = :variant;

-- name: batches
-- One system's, the latest first.
select step, started_at from _means
where
    kind = 'batch' and suite = :suite and metric = '' and variant = :variant and system = :system
    and not is_oracle and step is not null
order by started_at desc, step;
