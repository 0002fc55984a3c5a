-- name: clues
-- What a run recorded about its card version.
select coalesce(clues, '{}') from runs left join _card_clues on clues_id = id where run = ?;

-- name: tool_use
select run, tool, calls, errors, repeated_calls, error_texts
from _tool_use
where run in (select value from json_each(?));
