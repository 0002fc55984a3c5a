-- name: without_runs
select project, line, selector
from annotations
where id not in (select annotation_id from run_annotations);

-- name: without_changes
select project, line
from annotations
where
    change is not null
    and not is_excluding
    and id in (select annotation_id from run_annotations)
    and id not in (select annotation_id from _changes where annotation_id is not null);

-- name: models
select model, max(runs_with_cost < runs + errors) as lacks_costs from _overall group by model;
