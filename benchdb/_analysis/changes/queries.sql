-- name: has_history
-- Whether anything could have changed. Most of a wide suite is ruled out in the index alone.
select
    exists (
        select 1
        from cards
        cross join card_versions on cards.id = card_versions.card_id
        cross join runs as one on card_versions.id = one.card_version_id
        cross join runs as other indexed by runs_by_card
            on one.card_version_id = other.card_version_id and one.model = other.model
        where
            cards.suite = :suite
            and one.rowid < other.rowid
            and one.date is not null
            and (one.date != other.date or one.batch is not other.batch)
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

-- name: setups
select min(run), stack_hash, harness, judge, hardware
from runs
where rowid in (select value from json_each(?))
group by stack_hash, harness, judge, hardware;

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
    and (:harness is null or harness = :harness);
