"""What an ingest says of the runs that its sources gave."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from benchdb._core.metrics import RESOURCES, SuiteMetric, read_metrics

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
_MOST_METRICS = 100


def runs_by_format(connection: sqlite3.Connection, source_ids: list[int]) -> dict[str, int]:
    """Copies count once."""
    return dict(connection.execute(_RUNS_BY_FORMAT, {"sources": json.dumps(source_ids)}))


@dataclass(frozen=True, slots=True, kw_only=True)
class SuiteIntake:
    """Plain counts and means over runs, so that a person can hold them against the files."""

    suite: str
    cards: int
    runs: int
    unscored: int
    batches: int
    systems: list[str]
    # Each metric that these runs have, with its mean for each system and variant.
    means: list[tuple[SuiteMetric, dict[tuple[str, str], float]]]


def suite_intakes(
    connection: sqlite3.Connection, unit_ids: list[int], most: int
) -> list[SuiteIntake]:
    """Of the runs of these units, the suites that have most of them."""
    given: dict[str, object] = {"units": json.dumps(unit_ids)}
    intakes = []
    for suite, *counts in connection.execute(_COUNTS, given).fetchall()[:most]:
        means: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
        metrics = read_metrics(connection, suite)[:_MOST_METRICS]
        names = [one.metric for one in metrics]
        paths = {f"m{n}": f'$."{name}"' for n, name in enumerate(names)}
        values = [
            name if name in RESOURCES else f"json_extract(metrics, :m{n})"
            for n, name in enumerate(names)
        ]
        query = (
            f"select {', '.join(['system', 'variant', *(f'avg({value})' for value in values)])} "
            f"{_RUNS_OF_UNITS} and cards.suite = :suite group by variant, system"
        )
        rows = connection.execute(query, given | paths | {"suite": suite}).fetchall()
        for system, variant, *row in rows:
            for name, mean in zip(names, row, strict=True):
                if mean is not None:
                    means[name][system, variant] = mean
        intakes.append(
            SuiteIntake(
                suite=suite,
                **dict(zip(("cards", "runs", "unscored", "batches"), counts, strict=True)),
                systems=list(dict.fromkeys(row[0] for row in rows)),
                means=[(one, means[one.metric]) for one in metrics if one.metric in means],
            )
        )
    return intakes
