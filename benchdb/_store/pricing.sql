-- name: scopes
select project, prefix from _projects
where source_id = ?
order by length(prefix) desc, length(project) desc, project;

-- name: unpaid
-- A recorded cost always wins, but beside real tokens a 0 is none.
select
    run,
    card_id,
    model,
    date,
    source_id,
    path,
    tokens_in,
    tokens_cached,
    tokens_out,
    recorded_cost_usd,
    cost_usd,
    is_cost_estimated
from reviewed_runs
where coalesce(recorded_cost_usd, 0) = 0 and (tokens_in > 0 or tokens_out > 0);

-- name: set
update runs set cost_usd = ?, is_cost_estimated = ? where run = ?;
