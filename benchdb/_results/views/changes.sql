-- When did scores shift, and what else changed then? One row is a detected shift.
create view changes as
select
    changes.suite,
    cards.card,
    card_versions.card_version,
    card_versions.card_hash,
    changes.variant,
    changes.model,
    changes.harness,
    changes.date,
    changes.batch,
    changes."before",
    changes."after",
    changes.runs_before,
    changes.runs_after,
    changes.p,
    changes.suspects
from _changes as changes
left join card_versions on changes.card_version_id = card_versions.id
left join cards on card_versions.card_id = cards.id
order by changes.suite, changes.moment, changes.variant, cards.card, changes.model, changes.harness;
