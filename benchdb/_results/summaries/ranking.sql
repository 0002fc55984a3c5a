-- Steps that turn `cells`, a model's totals on each card version, into `standings`.
scored_cells as (
    select variant, model, harness, card, count(*) over (partition by variant, card) as models
    from cells
    where is_current and runs > 0
),

-- Models are set aside from the end of this order: fewest cards, then least widely run cards.
queue as (
    select
        variant,
        model,
        harness,
        row_number() over (
            partition by variant order by count(*) desc, sum(models) desc, model, harness
        ) as place
    from scored_cells
    group by variant, model, harness
),

-- A card's reach is how many models, counted from the front of the queue without a gap, ran it.
card_reach as (
    select variant, card, sum(place = place_on_card) as reach
    from (
        select
            variant,
            card,
            place,
            row_number() over (partition by variant, card order by place) as place_on_card
        from scored_cells
        inner join queue using (variant, model, harness)
    )
    group by variant, card
),

-- The longest front of the queue that shares at least half of the cards.
field as (
    select variant, max(reach) as size, max(cards) as cards
    from (
        select
            variant,
            reach,
            count(*) over (partition by variant order by reach desc) as shared,
            count(*) over (partition by variant) as cards
        from card_reach
    )
    where 2 * shared >= cards
    group by variant
),

-- A ranked model's figures cover the shared cards; any other model's cover its own current cards.
marked_cells as (
    select
        cells.*,
        coalesce(queue.place <= field.size and field.size > 1, false) as is_ranked,
        cells.is_current and coalesce(
            card_reach.reach >= field.size, false
        ) as is_shared,
        field.cards as suite_cards
    from cells
    left join queue using (variant, model, harness)
    left join field using (variant)
    left join card_reach using (variant, card)
),

counted_cells as (
    select *, is_current and (is_shared or not is_ranked) as counts from marked_cells
),

totals as (
    select
        variant,
        model,
        harness,
        max(is_ranked) as is_ranked,
        max(is_current) as ran_current_version,
        max(since) as since,
        min(missed_suite_change) as missed_suite_change,
        max(suite_cards) as suite_cards,
        count(mean) filter (where counts) as cards,
        count(mean) filter (where counts and oracle = 'broken') as broken_cards,
        coalesce(sum(runs) filter (where counts), 0) as runs,
        -- Errors that cost the model a whole card must not vanish with that card.
        coalesce(sum(errors) filter (where counts or (is_current and runs = 0)), 0) as errors,
        avg(mean) filter (where counts) as mean,
        avg(mean * mean) filter (where counts) as mean_square,
        avg(coalesce(mean, 0) * runs / (runs + errors)) filter (where counts) as mean_with_errors,
        sum(cost_usd) filter (where counts) as cost_usd,
        coalesce(sum(runs_with_cost) filter (where counts), 0) as runs_with_cost,
        avg(cost_per_run_usd) filter (where counts) as cost_per_run_usd,
        count(cost_per_run_usd) filter (where counts) as cards_with_cost,
        count_distinct_items(group_concat(judge_list) filter (where counts)) as judges,
        count_distinct_items(group_concat(stack_list) filter (where counts)) as stacks
    from counted_cells
    group by variant, model, harness
),

standings as (
    select
        :suite as suite,
        variant,
        model,
        harness,
        -- Rounded, so that means that differ only by float noise tie.
        case
            when is_ranked
                then rank() over (partition by variant, is_ranked order by round(mean, 6) desc)
        end as rank,
        case
            when is_ranked then null
            when not ran_current_version then 'ran only older card versions'
            when missed_suite_change then 'not run since the suite-wide change of ' || since
            when cards = 0 then 'no scored runs' || coalesce(' since the change of ' || since, '')
            when sum(cards > 0) over (partition by variant) = 1 then 'no other model to compare with'
            else
                'shares too few cards with other models (has ' || cards || ' of ' || suite_cards || ')'
        end as unranked,
        since,
        cards,
        runs,
        errors,
        round(mean, 9) as mean,
        suite_ci(0, mean, mean_square, cards, runs) as ci_low,
        suite_ci(1, mean, mean_square, cards, runs) as ci_high,
        round(mean_with_errors, 9) as mean_with_errors,
        round(cost_usd, 12) as cost_usd,
        runs_with_cost,
        -- Unknown unless every card has a cost: leaving dear cards out would flatter the model.
        case when cards_with_cost = cards then round(cost_per_run_usd, 12) end as cost_per_run_usd,
        judges,
        stacks,
        broken_cards
    from totals
)
