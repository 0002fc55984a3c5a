-- Which harness suits a model? One row is a model in one harness, over the current card versions
-- that it ran in all of its harnesses, since the last detected change.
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
    stacks
from _model_harnesses;
