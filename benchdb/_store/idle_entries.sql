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
select model, max(cost_usd is null) as lacks_costs
from runs
where status != 'pending' and not is_oracle
group by model;
