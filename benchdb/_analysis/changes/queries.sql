-- name: has_history
-- Whether anything could have changed.
select
    exists (
        select 1
        from cards
        cross join card_versions on cards.id = card_versions.card_id
        where cards.suite = :suite and (
            -- This needs no sort, and settles it for a suite in which nothing was repeated.
            select count(*) > count(distinct model) from runs
            where card_version_id = card_versions.id
        ) and exists (
            select 1 from runs
            where card_version_id = card_versions.id and date is not null
            group by model
            having min(date) != max(date) or min(batch) != max(batch)
        )
    )
    or (
        select count(distinct date) > 1
        from runs
        cross join card_versions on runs.card_version_id = card_versions.id
        cross join cards on card_versions.card_id = cards.id
        where runs.status != 'scored' and cards.suite = :suite
    );

-- name: versions
select card_versions.id, cards.card, card_versions.is_current
from cards
inner join card_versions on cards.id = card_versions.card_id
where cards.suite = ?
order by cards.card, card_versions.id;

-- name: card_tags
select tag, json_group_array(card_versions.id)
from cards
cross join card_tags on cards.id = card_tags.card_id
cross join card_versions on cards.id = card_versions.card_id
where cards.suite = ?
group by tag;

-- name: run_tags
select tags.value, json_group_array(clues.id)
from cards
cross join _card_clues as clues on cards.id = clues.card_id
cross join json_each(clues.tags) as tags
where cards.suite = ?
group by tags.value;

-- name: causes
select rowid, cause from runs where rowid in (select value from json_each(?)) and cause is not null;

-- name: add_coverage
insert into _change_coverage
select ?1, variant, iif(?3, model, null), iif(?3, harness, null), iif(?3, system, null), ?4, ?5
from runs
where rowid = ?2;

-- name: circumstances
select min(run), stack_hash, setup, harness, judge, hardware
from runs
where rowid in (select value from json_each(?))
group by stack_hash, setup, harness, judge, hardware;

-- name: reviews
select
    annotations.id,
    annotations.change,
    annotations.note,
    annotations.selector,
    json_group_array(runs.rowid)
from annotations
cross join run_annotations on annotations.id = run_annotations.annotation_id
cross join runs on run_annotations.run = runs.run
where annotations.change is not null
group by annotations.id
order by annotations.project, annotations.line;

-- name: coverage
select max(is_repeated), max(is_testable)
from _change_coverage
where
    suite = :suite
    and (:variant is null or variant = :variant)
    and (:model is null or model = :model)
    and (:harness is null or harness = :harness)
    and (:system is null or system = :system);
