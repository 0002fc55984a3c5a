-- name: versions
select card, card_version_id, card_version, card_hash, is_current, oracle, cluster, last_moment
from _versions
where suite = :suite;

-- name: tags
select tag, card
from cards
cross join card_tags on cards.id = card_tags.card_id
where suite = :suite and (:tag is null or tag = :tag);

-- name: contenders
-- Also those whose runs all wait for a score.
select distinct model, variant, harness from _leaderboard where suite = :suite
union
select model, variant, harness
from runs indexed by runs_unscored
where
    status != 'scored' and status = 'pending' and {countable}
    and card_version_id in (select card_version_id from _versions where suite = :suite);

-- name: stored_sums
-- This and the next give one model's sums on each card version, in the order of grid.SUMS.
select
    card_version_id,
    current_runs,
    current_errors,
    current_passes,
    current_score_sum,
    current_squares,
    current_inverse_trials,
    current_cost_usd,
    current_runs_with_cost,
    current_scored_cost_usd,
    current_scored_runs_with_cost,
    current_estimated_costs,
    current_judge_list,
    current_stack_list
from _leaderboard indexed by _leaderboard_by_model
where suite = :suite and model = :model and variant = :variant and harness = :harness {cards};

-- name: sums_of_whole_days
-- The table's key is in the order of these groups, so nothing is sorted.
select
    card_version_id,
    sum(runs),
    sum(errors),
    sum(passes),
    sum(score_sum),
    sum(squares),
    sum(inverse_trials),
    sum(cost_usd),
    sum(runs_with_cost),
    sum(scored_cost_usd),
    sum(scored_runs_with_cost),
    sum(estimated_costs),
    group_concat(judge_list),
    group_concat(stack_list)
from _model_days
where
    suite = :suite and model = :model and variant = :variant and harness = :harness {cards}
    and date between iif(
        :other_starts = '{{}}',
        :start,
        coalesce(json_extract(:other_starts, '$."' || card_version_id || '"'), :start)
    ) and :date_to
    and +date not in (select value from json_each(:split_days))
group by card, card_version_id;

-- name: runs_of_split_days
select
    card_version_id,
    moment,
    score,
    samples,
    standard_error,
    cost_usd,
    is_cost_estimated,
    nullif(hex(judge), ''),
    stack_hash
from runs indexed by runs_by_model
where
    model = :model and date in (select value from json_each(:split_days))
    and variant = :variant and harness = :harness and status != 'pending' and {countable}
    and card_version_id in (select card_version_id from _versions where suite = :suite {cards})
order by moment, run;

-- name: runs_of_contender
select run, card_version_id, moment, status, batch
from runs indexed by runs_by_model
where
    model = :model and variant = :variant and harness = :harness and {countable} {dates}
    and card_version_id in (select card_version_id from _versions where suite = :suite {cards})
order by moment, run;
