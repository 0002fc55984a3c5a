-- Where are points lost? One row is one criterion of a leaderboard row.
create view criterion_failures as
select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    criterion,
    kind,
    description,
    runs,
    failures,
    cast(100.0 * failures / runs as real) as failure_rate,
    zeros,
    points_lost,
    max_points
from _criterion_failures
order by suite, card, card_version, card_hash, variant, model, harness, criterion, kind;
