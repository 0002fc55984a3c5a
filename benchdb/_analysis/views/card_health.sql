-- Which cards are worth their runs, and which still wait for some? One row is a card in a variant.
create view card_health as
select
    suite,
    variant,
    card,
    health, -- ok, saturated, unsolved, flaky, inverted, noisy or unknown
    mean, -- over systems, which weigh the same
    ci_low,
    ci_high,
    models, -- systems with a scored run that counts
    runs,
    discrimination, -- -1 to 1: how far the systems that do well here do well on other cards
    flakiness, -- 0 to 1: for passes and failures, the chance that two repeats disagree
    standing, -- ranked, needs rerun (an older version ranks) or waiting (for a second system)
    card_version, -- the version that ranks, else the newest with a score, else the current one
    card_hash,
    oracle,
    card_version_id
from _card_health
left join card_versions on card_version_id = card_versions.id
order by suite, variant, card;
