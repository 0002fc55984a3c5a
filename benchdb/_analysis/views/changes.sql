-- When did a metric or errors shift, and what else changed then? One row is a detected change of
-- one series.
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
    changes.suspects,
    changes.measure, -- score (the main metric), metric (another), or errors (a percentage of runs)
    changes.recovered, -- for an incident, the day on which it was over
    changes.recovered_batch, -- the first batch after the incident
    changes.is_standing, -- a change for the worse that is not made up for, dismissed or outdated
    changes.review, -- acknowledged or dismissed, by an annotation
    changes.note, -- that annotation's note
    changes.event, -- equal for the rows that tell of one happening
    changes.moment, -- when the first run after the change started
    changes.until, -- when the first run after the incident started
    changes.setup,
    changes.system,
    changes.metric,
    changes.tag, -- where only this tag's runs moved; the row without a card sums them up
    changes.value_before, -- in the metric's own unit, where before is a score
    changes.value_after,
    changes.is_worse, -- null where the metric's direction is unknown
    metrics.unit,
    metrics.maximum,
    metrics.is_verdict,
    metrics.is_quality,
    changes.explanation -- JSON: the causes that moved, and cards that turned from pass to fail
from _changes as changes
left join metrics on changes.suite = metrics.suite and changes.metric = metrics.metric
left join card_versions on changes.card_version_id = card_versions.id
left join cards on card_versions.card_id = cards.id
order by
    changes.suite,
    changes.moment,
    changes.variant,
    cards.card,
    changes.model,
    changes.harness,
    changes.setup,
    changes.measure,
    changes.metric,
    changes.card_version_id,
    changes.tag;
