-- Can a judge be trusted? One row is two judges on a suite, or on one criterion of a card version.
-- It covers the runs that both have finished. Each interval is 95%.
create view judge_agreement as
select
    pairs.suite,
    card, -- null for the whole suite
    card_version,
    card_hash,
    criterion, -- null for the whole suite
    judge_a, -- the first of the two by name
    judge_b,
    runs,
    agreement, -- the share of judged rows with the same award, from 0 to 1
    agreement_low,
    agreement_high,
    kappa, -- Cohen's: 1 is full agreement and 0 is chance; null if every award was the same
    kappa_low,
    kappa_high,
    bias, -- b minus a, in points of the run's score
    bias_low, -- null for a single run
    bias_high,
    a_higher, -- how many runs a scored higher than b, which a bias of 0 would hide
    b_higher
from _judge_agreement as pairs
left join card_versions on pairs.card_version_id = card_versions.id
left join cards on card_versions.card_id = cards.id
order by pairs.suite, card, card_version, card_hash, criterion, judge_a, judge_b;
