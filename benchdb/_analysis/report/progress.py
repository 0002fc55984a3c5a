"""One system's question: is it better or worse than before, and where is it weak?"""

import sqlite3
from dataclasses import dataclass, replace
from typing import Any

from benchdb._analysis import sql
from benchdb._analysis.comparisons.comparison import compare_selections
from benchdb._analysis.comparisons.results import Comparison, Options
from benchdb._analysis.counting import COUNTABLE, RankScope
from benchdb._analysis.failures.causes import list_causes
from benchdb._analysis.selection import Selection
from benchdb._analysis.standings.columns import Row
from benchdb._analysis.standings.scopes import Standings
from benchdb._core.metrics import SuiteMetric, read_metrics

_SLICES_OF_A_METRIC = 3
# Slicing reads the runs again for each metric.
_METRICS_SLICED = 6


@dataclass(frozen=True, slots=True)
class Progress:
    # The latest batch, and the last one before it that shares a card with it. Without such a pair
    # these three are None, and the rest covers all counted runs and not only the latest batch.
    batch: str | None
    previous_batch: str | None
    comparison: Comparison | None
    # Rows of `overall` with a "metric" and a "slice": each metric's worst, below its mean.
    weakest: list[Row]
    # Rows of `failure_causes`.
    causes: list[dict[str, Any]]
    # Where the last batches share cards but have no order: the same rows, with a batch as "slice".
    # A mean over such batches may mix an app's old and new state.
    unordered: list[Row]


def progress(
    connection: sqlite3.Connection,
    within: Selection,
    metric: str | None = None,
    by: str | None = None,
    *,
    most_runs: int | None = None,
    explained: bool = True,
    with_weak_spots: bool = True,
) -> Progress:
    """`within` names a suite, a variant and a system, and may narrow them further."""
    latest, previous = _last_batches(connection, within)
    comparison = None
    if previous is not None:
        comparison = compare_selections(
            connection,
            Selection(batch=previous),
            Selection(batch=latest),
            within,
            Options(metric=metric, by=by, shows_worst=True),
            most_runs=most_runs,
            explained=explained,
        )
        within = replace(within, batch=latest)
    metrics = [
        one for one in read_metrics(connection, within.suite) if metric in (None, one.metric)
    ]
    standings = {one: _standings(connection, within, one) for one in metrics}
    unordered = [
        row | {"metric": one.metric}
        for one in (metrics if latest and not comparison else ())
        for row in standings[one].slices("batch")
        if row["mean"] is not None
    ]
    judged = [
        one for one in metrics if one.better and not one.question and (metric or one.is_quality)
    ]
    weakest = [
        row
        for one in judged[: _METRICS_SLICED * with_weak_spots]
        for row in _weakest(standings[one], one, by)
    ]
    causes = list_causes(connection, within) if explained and with_weak_spots else []
    return Progress(previous and latest, previous, comparison, weakest, causes, unordered)


def _last_batches(
    connection: sqlite3.Connection, within: Selection
) -> tuple[str | None, str | None]:
    """Only the first is given where the two have no time, or the same one."""
    given = {name: getattr(within, name) for name in ("suite", "variant", "system")}
    latest, latest_start, cards = None, None, set[int]()
    for batch, start in connection.execute(sql.named("report/queries.batches"), given).fetchall():
        condition, values = replace(within, batch=batch).sql()
        query = f"select card_version_id, status from runs where {COUNTABLE} and {condition}"
        runs = connection.execute(query, values).fetchall()
        if latest is None and runs:
            latest, latest_start, cards = batch, start, {version for version, _ in runs}
        elif any(version in cards and status == "scored" for version, status in runs):
            return latest, batch if start and start != latest_start else None
    return None, None


def _standings(connection: sqlite3.Connection, within: Selection, metric: SuiteMetric) -> Standings:
    conditions = tuple(replace(within, suite=None, variant=None).conditions())
    scope = RankScope(
        metric.suite, within.variant or "", metric=metric.metric, conditions=conditions
    )
    return Standings(connection, scope)


def _weakest(standings: Standings, metric: SuiteMetric, by: str | None) -> list[Row]:
    sign = 1 if metric.better == "higher" else -1
    slices = [row for row in standings.slices(by or "tag") if row["mean"] is not None]
    if not slices:
        return []
    mean = standings.rows[0]["mean"]
    below = [row for row in slices if sign * (mean - row["mean"]) > metric.smallest_move(mean)]
    below.sort(key=lambda row: (sign * row["mean"], -row["cards"]))
    return [row | {"metric": metric.metric} for row in below[:_SLICES_OF_A_METRIC]]
