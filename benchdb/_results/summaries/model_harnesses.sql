create table _model_harnesses (
    suite text,
    variant text,
    model text,
    harness text,
    harnesses integer,
    since text,
    cards integer,
    runs integer,
    mean real,
    ci_low real,
    ci_high real,
    judges integer,
    stacks integer,
    primary key (suite, variant, model, harness)
) without rowid;

delete from _model_harnesses where suite = :suite;

insert into _model_harnesses
with cells as (
    select *, count(*) over (partition by variant, model, card) as harnesses_on_card
    from _overall_cells
    where suite = :suite and is_current and runs > 0
),

models as (
    select variant, model, count(distinct harness) as harnesses
    from cells
    group by variant, model
),

marked as (
    select *, harnesses_on_card = harnesses as is_shared
    from cells
    inner join models using (variant, model)
),

totals as (
    select
        variant,
        model,
        harness,
        harnesses,
        max(since) as since,
        sum(is_shared) as cards,
        sum(runs * is_shared) as runs,
        avg(mean) filter (where is_shared) as mean,
        avg(mean * mean) filter (where is_shared) as mean_square,
        count_distinct_items(group_concat(judge_list) filter (where is_shared)) as judges,
        count_distinct_items(group_concat(stack_list) filter (where is_shared)) as stacks
    from marked
    group by variant, model, harness
)

select
    :suite,
    variant,
    model,
    harness,
    harnesses,
    since,
    cards,
    runs,
    round(mean, 9),
    suite_ci(0, mean, mean_square, cards, runs),
    suite_ci(1, mean, mean_square, cards, runs),
    judges,
    stacks
from totals;
