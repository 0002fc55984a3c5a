create table _agent_struggles (
    suite text,
    card text,
    card_version text,
    card_hash text,
    variant text,
    model text,
    harness text,
    tool text,
    runs integer,
    calls integer,
    errors integer,
    error_rate real,
    runs_with_errors integer,
    repeated_calls integer,
    top_error text,
    top_errors text
);
create index _agent_struggles_by_card on _agent_struggles (suite, card);

delete from _agent_struggles
where suite = :suite and card in stale_cards and +model in stale_models;

insert into _agent_struggles
with uses as (
    select cells.cell, tool_use.*
    from stale_cells as cells
    cross join suite_runs using (cell)
    cross join _tool_use as tool_use using (run)
),

error_counts as (
    select
        uses.cell,
        uses.tool,
        texts.key as error,
        sum(texts.value) as times,
        row_number() over (
            partition by uses.cell, uses.tool order by sum(texts.value) desc, texts.key
        ) as place
    from uses
    cross join json_each(uses.error_texts) as texts
    group by uses.cell, uses.tool, texts.key
),

frequent_errors as (
    select
        cell,
        tool,
        max(error) filter (where place = 1) as top_error,
        json_group_object(error, times) as top_errors
    from error_counts
    where place <= 5
    group by cell, tool
)

select
    cells.suite,
    cells.card,
    cells.card_version,
    cells.card_hash,
    cells.variant,
    cells.model,
    cells.harness,
    tool,
    count(*),
    sum(calls),
    sum(errors),
    round(100.0 * sum(errors) / sum(calls) filter (where errors is not null), 9),
    sum(errors > 0),
    sum(repeated_calls),
    top_error,
    top_errors
from uses
inner join suite_cells as cells using (cell)
left join frequent_errors using (cell, tool)
group by cell, tool;
