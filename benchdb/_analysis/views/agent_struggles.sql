-- Where do agents struggle? One row is one tool as a model used it on a card version.
create view agent_struggles as
select
    suite,
    card,
    card_version,
    card_hash,
    variant,
    model,
    harness,
    tool,
    runs,
    calls,
    errors,
    error_rate,
    runs_with_errors,
    repeated_calls,
    top_error,
    top_errors
from _agent_struggles
order by suite, card, card_version, card_hash, variant, model, harness, tool;
