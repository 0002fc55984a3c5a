-- name: tags
-- The tags of a run and its card that start with the prefix, without it.
(
    select nullif(json_group_array(substr(own.tag, length({prefix}) + 1)), '[]')
    from (
        select run_tags.tag from run_tags where run_tags.run = runs.run
        union
        select card_tags.tag
        from card_versions
        inner join card_tags on card_versions.card_id = card_tags.card_id
        where card_versions.id = runs.card_version_id
    ) as own
    where substr(own.tag, 1, length({prefix})) = {prefix} collate nocase
)

-- name: named
-- A field that is no column. A setup names its parts as in "prompt=v3, temperature=0".
coalesce(
    (
        select json_array(stack_versions.version)
        from stack_versions
        where stack_versions.run = runs.run and stack_versions.name = {field} collate nocase
    ),
    (
        select json_array(substr(part.rest, 1, instr(part.rest, ', ') - 1))
        from (
            select substr(
                runs.setup || ', ',
                instr(lower(', ' || runs.setup), lower(', ' || {field} || '=')) + length({field}) + 1
            ) as rest
        ) as part
        where instr(lower(', ' || runs.setup), lower(', ' || {field} || '='))
    ),
    {tags},
    (
        select json_array(iif(detail.type in ('true', 'false'), detail.type, '' || detail.atom))
        from json_tree(runs.details) as detail
        where
            detail.atom is not null
            and {field} collate nocase in (detail.key, replace(substr(detail.fullkey, 3), '"', ''))
    )
)

-- name: field_names
-- For a message. Details are taken from some runs only, since each must be parsed.
select name from stack_versions
union
select substr(tag, 1, instr(tag, ':') - 1)
from (select tag from run_tags union select tag from card_tags)
where instr(tag, ':')
union
select detail.key
from (select details from runs limit 1000) as sample, json_each(sample.details) as detail
where detail.atom is not null;
