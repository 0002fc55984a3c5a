-- How likely is one pass in k tries (pass@k, Chen et al., arXiv 2107.03374), and k passes in k
-- (pass^k, Yao et al., 2406.12045)? One row is a system at one k, averaged over the newest version
-- of each card that it scored, in the windows of overall. A pass is a score of 100.
create view pass_at_k as
-- For each kind of card, the chances that k of its runs, drawn one by one, all fail and all pass.
with recursive draws (id, like_cards, tries, passes, k, all_fail, all_pass) as (
    select
        _means.rowid,
        json_extract(value, '$.cards'),
        json_extract(value, '$.runs'),
        json_extract(value, '$.passes'),
        0, 1.0, 1.0
    from _means, json_each(outcomes)
    where kind = 'passes'
    union all
    select
        id, like_cards, tries, passes, k + 1,
        all_fail * max(tries - passes - k, 0) / (tries - k),
        all_pass * max(passes - k, 0) / (tries - k)
    from draws
    where k < 10
)

select
    suite,
    variant,
    model,
    harness,
    cast(k as integer) as k,
    since,
    cards,
    runs,
    cast(min(tries) as integer) as fewest_runs,
    cast(iif(k <= min(tries), round(100 - 100 * sum(all_fail * like_cards) / cards, 9), null) as real)
        as pass_at_k,
    cast(iif(k <= min(tries), round(100 * sum(all_pass * like_cards) / cards, 9), null) as real)
        as pass_all_k,
    judges,
    stacks,
    setup,
    system
from draws
cross join _means on draws.id = _means.rowid
where k in (1, 2, 3, 4, 5, 8, 10)
group by suite, variant, system, k
order by suite, variant, system, k;
