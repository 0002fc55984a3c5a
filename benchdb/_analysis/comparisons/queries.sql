-- name: runs
-- The runs of one side. By rowid, so that the table is read in order and not in an index's.
-- What many runs share comes as one text, which is far quicker than a value for each column.
select
    runs.run,
    runs.moment,
    runs.score,
    runs.cost_usd,
    runs.duration_s,
    runs.tokens_in,
    runs.tokens_out,
    runs.card_version_id,
    runs.metrics,
    json_array(
        runs.stack_hash, runs.excluded is not null,
        (select tags from _card_clues where _card_clues.id = runs.clues_id),
        runs.variant, runs.model, runs.harness, runs.setup, runs.batch, runs.status, runs.is_oracle,
        runs.judge, runs.hardware, runs.is_cost_estimated, runs.is_batch_unfinished, runs.samples,
        runs.standard_error
    )
from runs
where runs.rowid in (select runs.rowid from runs where {conditions} limit ?);

-- name: card_versions
select card_versions.id, suite, card, card_version, card_hash
from card_versions
inner join cards on card_versions.card_id = cards.id
where card_versions.id in (select value from json_each(?));

-- name: own_change
select 1 from _changes where suite = ?1 and measure = 'metric' and metric = ?2
union all
select 1 from _slides where suite = ?1 and metric = ?2;

-- name: two_suites
select distinct suite from metrics limit 2;

-- name: card_facts
-- Of the cards that have any.
select
    suite,
    card,
    (select json_group_array(tag) from card_tags where card_id = cards.id) as tags,
    cluster,
    card_group
from cards
where
    suite in (select value from json_each(?))
    and (cluster is not null or card_group is not null or id in (select card_id from card_tags));

-- name: clues
-- What each run recorded about its card version.
select run, coalesce(clues, '{}')
from runs
left join _card_clues on runs.clues_id = _card_clues.id
where run in (select value from json_each(?));

-- name: values
select run, {values} from runs where run in (select value from json_each(?));

-- name: causes
select run, cause from runs where run in (select value from json_each(?)) and cause is not null;

-- name: tools
select run, tool, errors, repeated_calls, error_texts
from _tool_use
where run in (select value from json_each(?));

-- name: awards
select run, criterion, 100.0 * points / max_points
from rubric_scores
where run in (select value from json_each(?)) and points is not null and max_points > 0;

-- name: criteria
select criterion, description, evidence, coalesce(points < max_points, 0)
from rubric_scores
where run = ?
order by position;

-- name: texts
select
    coalesce(texts.answer, json_extract(details, '$.answer')),
    coalesce(texts.expected, json_extract(details, '$.expected')),
    coalesce(texts.reason, outcome)
from runs
left join (select * from run_texts where run = ?1) as texts using (run)
where run = ?1;

-- name: reviews
select run, cast(content as blob)
from artifacts
where run in (select value from json_each(?)) and name = 'review.md' and content is not null;

-- name: judge_bias
select bias
from judge_agreement
where suite = ? and card is null and judge_a = ? and judge_b = ?;

-- name: cards_with_files
select suite, card from cards
where id in (select card_id from _statements where json_extract(content, '$.is_current'));
