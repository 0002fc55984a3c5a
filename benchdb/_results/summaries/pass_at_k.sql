-- pass@k is from Chen et al. (arXiv 2107.03374) and pass^k from Yao et al. (arXiv 2406.12045).
create table _pass_at_k (
    suite text,
    variant text,
    model text,
    harness text,
    k integer,
    since text,
    cards integer,
    runs integer,
    fewest_runs integer,
    pass_at_k real,
    pass_all_k real,
    judges integer,
    stacks integer,
    primary key (suite, variant, model, harness, k)
) without rowid;

delete from _pass_at_k where suite = :suite;

insert into _pass_at_k
with tries (k) as (values (1), (2), (3), (4), (5), (8), (10))

select
    suite,
    variant,
    model,
    harness,
    k,
    max(since),
    count(*),
    sum(runs),
    min(runs),
    case
        when min(runs) >= k then round(100 - 100 * avg(chance_all_among(runs - passes, runs, k)), 9)
    end,
    case when min(runs) >= k then round(100 * avg(chance_all_among(passes, runs, k)), 9) end,
    count_distinct_items(group_concat(judge_list)),
    count_distinct_items(group_concat(stack_list))
from _overall_cells
cross join tries
where suite = :suite and is_current and runs > 0
group by variant, model, harness, k;
