-- Does the score depend on a library's version? One row is a system under one version
-- of one stack entry, over the current card versions that it ran with it.
create view score_by_stack as
select
    suite,
    variant,
    model,
    harness,
    name,
    step as version,
    first_date,
    last_date,
    cards,
    runs,
    mean,
    ci_low,
    ci_high,
    judges,
    setup,
    system
from _means
where kind = 'stack'
order by suite, variant, name, system, step;
