"""What an ingest says of the runs that its sources gave."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from benchdb._core.metrics import SuiteMetric, read_metrics

# A run is counted by its spares only where these sources do not hold the copy that counts.
_RUNS_BY_FORMAT = """
with units as (
    select id, format from _units where source_id in (select value from json_each(:sources))
)
select format, sum(runs) from (
    select format, (select count(*) from runs where unit_id = units.id) as runs from units
    union all
    select units.format, count(distinct run)
    from _spares cross join units on _spares.unit_id = units.id cross join runs using (run)
    where runs.unit_id not in (select id from units)
    group by units.format
)
where runs != 0
group by format
"""
_RUNS_OF_UNITS = """
from runs
cross join card_versions on runs.card_version_id = card_versions.id
cross join cards on card_versions.card_id = cards.id
where runs.unit_id in (select value from json_each(:units))
"""
_COUNTS = f"""
select suite, count(distinct cards.id), count(*), sum(status != 'scored'), count(distinct batch)
{_RUNS_OF_UNITS}
group by cards.suite
order by count(*) desc
"""
_HAS_OTHER_RUNS = """
select 1 from cards
cross join card_versions on cards.id = card_versions.card_id
cross join runs on card_versions.id = runs.card_version_id
where cards.suite = :suite
limit 1 offset :runs
"""
# A bare column is that of the row with the greatest moment.
_LAST_BATCHES = f"""
select system, variant, batch, max(moment) is not null, count(distinct batch)
{_RUNS_OF_UNITS} and cards.suite = :suite
group by variant, system
"""
_ALL_BATCHES = 0
_MEANS = f"""
select system, variant, batch, metric, mean from metric_series
where suite = :suite and mean is not null
union all
select system, variant, {_ALL_BATCHES}, metric, own_mean from metric_summary
where suite = :suite and own_mean is not null
order by variant, system
"""


def runs_by_format(connection: sqlite3.Connection, source_ids: list[int]) -> dict[str, int]:
    """Copies count once."""
    return dict(connection.execute(_RUNS_BY_FORMAT, {"sources": json.dumps(source_ids)}))


@dataclass(frozen=True, slots=True, kw_only=True)
class SuiteIntake:
    """Counts to hold against the files, and means as the views and the report give them."""

    suite: str
    cards: int
    runs: int
    unscored: int
    batches: int
    # The suite has more runs than these.
    is_part: bool
    systems: list[str]
    # The means are of each system's last batch, among several.
    is_of_last_batch: bool
    # Each metric that these runs have, with its mean for each system and variant.
    means: list[tuple[SuiteMetric, dict[tuple[str, str], float]]]


def suite_intakes(
    connection: sqlite3.Connection, unit_ids: list[int], most: int
) -> list[SuiteIntake]:
    """Of the runs of these units, the suites that have most of them."""
    given: dict[str, object] = {"units": json.dumps(unit_ids)}
    intakes = []
    for suite, *counts in connection.execute(_COUNTS, given).fetchall()[:most]:
        own = given | {"suite": suite}
        last = {
            (system, variant): batch if is_dated or batches == 1 else _ALL_BATCHES
            for system, variant, batch, is_dated, batches in connection.execute(_LAST_BATCHES, own)
        }
        means: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
        for system, variant, batch, metric, mean in connection.execute(_MEANS, own):
            if last.get((system, variant), ()) == batch:
                means[metric][system, variant] = mean
        metrics = read_metrics(connection, suite)
        others = connection.execute(_HAS_OTHER_RUNS, {"suite": suite, "runs": counts[1]})
        intakes.append(
            SuiteIntake(
                suite=suite,
                **dict(zip(("cards", "runs", "unscored", "batches"), counts, strict=True)),
                is_part=others.fetchone() is not None,
                systems=list(dict.fromkeys(system for system, _ in last)),
                is_of_last_batch=counts[-1] > 1 and _ALL_BATCHES not in last.values(),
                means=[(one, means[one.metric]) for one in metrics if one.metric in means],
            )
        )
    return intakes
