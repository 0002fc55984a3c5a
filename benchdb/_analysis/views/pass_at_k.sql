-- How likely is one pass in k tries (pass@k), and k passes in k (pass^k)? One row is a model and
-- harness at one k, averaged over the newest version of each card that it scored, in the windows
-- of overall. A pass is a score of 100.
create view pass_at_k as
select
    suite,
    variant,
    model,
    harness,
    k,
    since,
    cards,
    runs,
    fewest_runs,
    pass_at_k,
    pass_all_k,
    judges,
    stacks
from _pass_at_k
order by suite, variant, model, harness, k;
