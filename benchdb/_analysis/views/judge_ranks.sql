-- Would the ranking change under another judge? One row is a system, ranked once by
-- each of two judges, on the same runs: those that count towards ranks and that both have finished.
create view judge_ranks as
select
    suite,
    variant,
    judge_a, -- the first of the two by name
    judge_b,
    model,
    harness,
    runs,
    rank_a, -- by judge_a's scores; null where too few of its cards were judged by both
    rank_b,
    mean_a, -- what rank_a orders by
    ci_low_a, -- its 95% interval
    ci_high_a,
    mean_b,
    ci_low_b,
    ci_high_b,
    cards_estimated, -- in both means, since the two judges did not both score them
    setup,
    system
from _judge_ranks
order by suite, variant, judge_a, judge_b, rank_a is null, rank_a, system;
