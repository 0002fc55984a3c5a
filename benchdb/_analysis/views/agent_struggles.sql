-- Where do agents struggle? One row is one tool as a system used it on a card version.
create view agent_struggles as
with uses as (
    select
        suite, card, card_version, card_hash, variant, model, harness, setup, system, tool,
        count(*) as runs,
        sum(calls) as calls,
        sum(errors) as errors,
        100.0 * sum(errors) / sum(calls) filter (where errors is not null) as error_rate,
        sum(errors > 0) as runs_with_errors,
        sum(repeated_calls) as repeated_calls,
        json_group_array(json(error_texts)) filter (where error_texts is not null) as error_texts
    from _tool_use
    inner join eligible_runs using (run)
    group by suite, card, card_version, card_hash, variant, system, tool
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
)

select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    setup,
    system,
    tool,
    cast(runs as integer) as runs,
    cast(calls as integer) as calls,
    cast(errors as integer) as errors,
    cast(round(error_rate, 9) as real) as error_rate,
    cast(runs_with_errors as integer) as runs_with_errors,
    cast(repeated_calls as integer) as repeated_calls,
    cast((select key from json_each(top_errors)) as text) as top_error,
    cast(top_errors as text) as top_errors
from with_errors
order by suite, card, card_version, card_hash, variant, system, tool;
