-- Does the score depend on who judged? One row is a leaderboard row under one judge.
create view score_by_judge as
select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    judge,
    runs,
    mean,
    ci_low,
    ci_high,
    stacks
from _score_by_judge
order by suite, card, card_version, card_hash, variant, model, harness, judge;
