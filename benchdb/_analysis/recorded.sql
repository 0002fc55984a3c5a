-- name: clues
-- What a run recorded about its card version.
select clues from _copies where run = ? and spare is null;

-- name: tool_use
select run, tool, calls, errors, repeated_calls, error_texts
from _tool_use
where run in (select value from json_each(?));
