"""Decides which runs failed, and gives each of them its cause."""

import sqlite3
from collections.abc import Iterable

from benchdb._core.causes import UNEXPLAINED_ERROR, WRONG_ANSWER
from benchdb._core.metrics import SuiteMetric, read_metrics
from benchdb._core.reviews import VERDICT
from benchdb._core.totals import TOTALS_CARD
from benchdb._store import sql
from benchdb._store.values import as_json

# Each is a branch of one SQL expression.
_MOST_METRICS = 100


def apply_causes(connection: sqlite3.Connection, suite: str, cards: Iterable[str]) -> None:
    """A run fails by its main metric or a stated limit; with no main metric, by any metric."""
    given: dict[str, object] = {
        "suite": suite,
        "cards": as_json(list(cards)),
        "unexplained_error": UNEXPLAINED_ERROR,
        "wrong": WRONG_ANSWER,
        "totals": TOTALS_CARD,
    }
    misses: dict[SuiteMetric, tuple[str, str]] = {}
    for n, metric in enumerate(read_metrics(connection, suite)[:_MOST_METRICS]):
        if (mark := pass_mark(metric)) is not None:
            given |= {f"path{n}": f'$."{metric.metric}"', f"mark{n}": mark}
            given[f"name{n}"] = _shortfall(metric)
            sign = "<" if metric.better == "higher" else ">"
            misses[metric] = f"json_extract(runs.metrics, :path{n}) {sign} :mark{n}", f":name{n}"
    main = next((one for one in misses if one.is_main), None)
    tests = [
        test
        for one, (test, _) in misses.items()
        if main in (None, one) or (not one.is_verdict and one.has_limit)
    ]
    if main and not main.is_verdict and main.threshold is None:
        # Partial credit is a failure too, where the run shows what went wrong.
        tests.append("(runs.score < 100 and runs.run in (select run from _faults))")
    # A reviewer's verdict has the last word.
    verdict = next((test for one, (test, _) in misses.items() if one.metric == VERDICT), "null")
    has_failed = f"coalesce({verdict}, {' or '.join(tests) or 'false'})"
    # The main metric only says that it failed, so another one is the better reason, unless that
    # is the same one again inside a nested object.
    reasons = [
        f"when {test} then {name}"
        for one, (test, name) in misses.items()
        if not (main and f".{one.metric}".endswith(f".{main.metric}"))
    ]
    last = misses[main][1] if main else ":wrong"
    fallback = f"case {' '.join(reasons)} else {last} end" if reasons else last
    statement = sql.named("reviewing.causes").format(has_failed=has_failed, fallback=fallback)
    connection.execute(statement, given)


def pass_mark(metric: SuiteMetric) -> float | None:
    """The file's threshold, else the settings' limit, else the middle of the scale."""
    if not metric.is_quality or metric.better is None or metric.question:
        return None
    middle = metric.worst_and_best and sum(metric.worst_and_best) / 2
    limit = metric.floor if metric.better == "higher" else metric.ceiling
    marks = (middle,) if metric.is_verdict else (metric.threshold, limit, middle)
    return next((mark for mark in marks if isinstance(mark, float | int)), None)


def _shortfall(metric: SuiteMetric) -> str:
    if metric.metric in ("score", VERDICT) or (metric.is_main and metric.is_verdict):
        return WRONG_ANSWER
    if metric.is_verdict:
        return f"{'failed' if metric.better == 'higher' else 'flagged'}: {metric.metric}"
    return f"{'low' if metric.better == 'higher' else 'high'} {metric.metric}"
