-- Where do agents struggle? One row is one tool as a system used it on a card version.
create view agent_struggles as
-- Unlike GROUP BY, a window gives its first rows, in order, without reading all runs.
with uses as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, tool,
        row_number() over own = 1 as is_first,
        count(*) over own as runs,
        sum(calls) over own as calls,
        sum(errors) over own as errors,
        100.0 * sum(errors) over own / sum(calls) filter (where errors is not null) over own
            as error_rate,
        sum(errors > 0) over own as runs_with_errors,
        sum(repeated_calls) over own as repeated_calls,
        json_group_array(json(coalesce(error_texts, '{}'))) over own as error_texts
    from (select suite, card from cards)
    cross join eligible_runs using (suite, card)
    cross join _tool_use using (run)
    where exists (select 1 from _tool_use)
    window own as (partition by suite, card, card_version_id, variant, model, system, tool)
),

with_errors as (
    select
        *,
        (
            select nullif(json_group_object(error, times), '{}')
            from (
                select texts.key as error, sum(texts.value) as times
                from json_each(uses.error_texts) as of_run, json_each(of_run.value) as texts
                group by texts.key
                order by times desc, error
                limit 5
            )
        ) as top_errors
    from uses
    where is_first
)

select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    tool,
    cast(runs as integer) as runs,
    cast(calls as integer) as calls,
    cast(errors as integer) as errors,
    cast(round(error_rate, 9) as real) as error_rate,
    cast(runs_with_errors as integer) as runs_with_errors,
    cast(repeated_calls as integer) as repeated_calls,
    cast((select key from json_each(top_errors)) as text) as top_error,
    cast(top_errors as text) as top_errors,
    setup,
    system
from with_errors;
