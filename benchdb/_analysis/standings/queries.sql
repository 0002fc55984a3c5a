-- name: versions
select
    card,
    card_versions.id,
    card_version,
    card_hash,
    is_current,
    oracle,
    cluster,
    card_group,
    case
        when not is_current then (
            select max(moment) from runs where card_version_id = card_versions.id and {countable}
        )
    end
from cards
cross join card_versions on cards.id = card_versions.card_id
where suite = :suite {cards}
order by card;

-- name: runs
-- Oracles too, which have rows in batch_summary. By row number, so that the table is read from
-- front to back.
select {columns}
from runs
where runs.excluded is null and runs.rowid in (
    select runs.rowid from runs
    where {condition} and {plus}runs.card_version_id in (select value from json_each(?))
);

-- name: packed
select name, kind, content from _packed_runs
where suite = ? and (name not like 'values of %' or name in (select value from json_each(?)));

-- name: systems
select model, harness, setup
from json_each(?) as listed cross join runs on listed.value = runs.rowid;

-- name: stacks
select runs.rowid, name, version
from json_each(?) as listed
cross join runs on listed.value = runs.rowid
cross join stack_versions using (run);

-- name: run_names
select run from json_each(?) as listed cross join runs on listed.value = runs.rowid;

-- name: slices
-- One run stands for all that are alike.
select slice.value, alike.rowids
from (
    select min(runs.rowid) as sample, json_group_array(runs.rowid) as rowids
    from json_each(?) as listed cross join runs on listed.value = runs.rowid
    group by {alike}
) as alike
cross join runs on alike.sample = runs.rowid
{slice_join}
where slice.value is not null
order by slice.value;

-- name: has_tags
select 1 from cards
where suite = ? and (
    exists (select 1 from card_tags where card_id = cards.id)
    or exists (select 1 from _card_clues where card_id = cards.id and tags is not null)
);

-- name: has_tags_of_runs
-- Whether a run has a tag that its card has not.
select 1
from cards
cross join _card_clues as clues on cards.id = clues.card_id
cross join json_each(clues.tags) as own
where cards.suite = ? and not exists (
    select 1 from card_tags where card_id = cards.id and tag = own.value
);

-- name: versions_of_tags
select card_tags.tag, json_group_array(card_versions.id)
from cards
cross join card_tags on cards.id = card_tags.card_id
cross join card_versions on cards.id = card_versions.card_id
where cards.suite = ?
group by card_tags.tag
order by card_tags.tag;

-- name: overall
select * from overall where suite = :suite and variant = :variant;

-- name: tag_scores
select * from tag_scores
where suite = :suite and variant = :variant and (:tag is null or tag = :tag);

-- name: metric_summary
select * from metric_summary where suite = :suite and variant = :variant and metric = :metric;

-- name: card_health
select * from card_health where suite = :suite and variant = :variant;

-- name: named_cards
select * from card_health
where suite = :suite and variant = :variant and card in (select value from json_each(:cards));

-- name: card_of_version
select card from cards inner join card_versions on cards.id = card_versions.card_id
where card_versions.id = :card_version_id;

-- name: counted_runs
select run from counted_runs
where suite = :suite and variant = :variant and system = :system
order by moment, run;
