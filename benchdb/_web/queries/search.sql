-- name: cards
select suite, card
from cards
where
    instr(lower(card || ' ' || coalesce(title, '')), lower(:query))
    and (:suite is null or suite = :suite)
order by suite, card;

-- name: models
select distinct system, model, harness, setup
from overall
where
    model || harness || setup != '' and instr(lower(system), lower(:query))
    and (:suite is null or suite = :suite)
order by system;
