-- The scored runs of one suite's models, oldest first.
select
    runs.rowid,
    runs.variant,
    runs.model,
    runs.harness,
    cards.card,
    runs.card_version_id,
    runs.batch,
    runs.moment,
    runs.score
from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
where cards.suite = ? and runs.status = 'scored' and not runs.is_oracle and runs.moment is not null
order by runs.moment, runs.run;
