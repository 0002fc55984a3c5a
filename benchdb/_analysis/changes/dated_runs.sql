-- The runs of one suite's systems that have a place in time. Each column comes as one JSON list,
-- which is read several times faster than rows are. The caller adds the metrics that it needs.
select
    json_group_array(runs.rowid),
    json_group_array(runs.variant),
    json_group_array(runs.model),
    json_group_array(runs.system),
    json_group_array(runs.card_version_id),
    json_group_array(coalesce(runs.batch, '')),
    json_group_array(runs.moment),
    json_group_array(runs.status = 'error'),
    json_group_array(coalesce(runs.clues_id, 0))
    {values}
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
where
    cards.suite = ?
    and runs.status != 'pending'
    and {countable}
    and runs.moment is not null;
