-- Which harness suits a model? One row is a model in one harness, over the newest version of
-- each card that it scored in all of its harnesses, in the windows of overall.
create view model_harnesses as
select
    suite,
    variant,
    model,
    harness,
    harnesses,
    since,
    cards,
    runs,
    mean,
    ci_low,
    ci_high,
    judges,
    stacks,
    setup,
    system
from _means
where kind = 'harness'
order by suite, variant, model, setup, harness;
