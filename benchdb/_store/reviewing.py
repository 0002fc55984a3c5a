"""Lays reviews over what runs recorded. The recorded values stay, in the table `reviews`."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from benchdb._core.metrics import SuiteMetric
from benchdb._core.reviews import PERSON, VERDICT
from benchdb._store import sql
from benchdb._store.failing import pass_mark
from benchdb._store.reviewed_runs import Entry, Held, Reach, ReviewedRuns, holders
from benchdb._store.scoring import Touched, Values, metric_name, rescore, settle_metrics
from benchdb._store.suites import bare_name
from benchdb._store.values import Row, as_json, put_rows

_TOPICS = ("verdict", "cause", "model_labelled")


def apply_reviews(connection: sqlite3.Connection) -> Touched:
    touched: Touched = set()
    entries = list(_held_entries(connection))
    metrics = {}
    for key in sorted({held.suite_key for held, *_ in entries}):
        decided, rescored = settle_metrics(connection, key, bare_name(key))
        metrics[key] = {one.metric: one for one in decided}
        touched |= rescored
    notices: list[Row] = []
    corrected: dict[str, Values] = defaultdict(dict)
    said = [
        row for one in entries for row in _said(*one, metrics[one[0].suite_key], corrected, notices)
    ]
    put_rows(connection, "_notices", {"topic": "review"}, list(dict.fromkeys(notices)))
    # Of the reviews of one thing, the last is in force. A run can have many labels.
    last = {(run, metric, label): n for n, (run, metric, _, _, label, *_) in enumerate(said)}
    rows = [(*row, int(n == last[row[0], row[1], row[4]])) for n, row in enumerate(said)]
    if runs := sorted({row[0] for row in _replace(connection, "reviews", rows)}):
        corrections = [row[:3] for row in rows if row[1] is not None and row[-1]]
        _replace(connection, "_corrections", corrections)
        rescore(connection, runs)
        condition = "run in (select value from json_each(?))"
        query = sql.named("reviewing.touched").format(condition=condition)
        touched.update(connection.execute(query, (as_json(runs),)))
    if _replace(connection, "_cause_names", list(_cause_names(connection).items())):
        query = sql.named("reviewing.touched").format(condition="cause is not null")
        touched.update(connection.execute(query))
    return touched


def reaches(connection: sqlite3.Connection) -> Iterator[tuple[Row, Entry, Reach]]:
    """Each review of a run, the weakest first, after its project, path and line."""
    runs = ReviewedRuns(connection)
    for *place, content in connection.execute(sql.named("reviewing.entries")).fetchall():
        entry = json.loads(content)
        yield tuple(place), entry, runs.reach(entry)


def _held_entries(connection: sqlite3.Connection) -> Iterator[tuple[Held, bool, Row, Entry]]:
    """The weakest first: a model's before a person's, and carried ones before a run's own."""
    found = list(reaches(connection))
    scopes = connection.execute("select source_id, project, prefix from _projects")
    prefixes = {(source_id, project): prefix for source_id, project, prefix in scopes}
    topics = (
        (
            reach,
            (
                place[0],
                entry.get("label"),
                *map(entry.__contains__, _TOPICS),
                *entry.get("metrics", ()),
            ),
        )
        for place, entry, reach in found
    )
    for number, held, is_carried in sorted(
        holders(topics), key=lambda one: "model_labelled" not in found[one[0]][1]
    ):
        place, entry, _ = found[number]
        prefix = "" if place[0] == "." else prefixes.get((held.source_id, place[0]))
        if prefix is not None and f"{held.path}/".startswith(prefix):
            yield held, is_carried, place, entry


def _said(
    held: Held,
    is_carried: bool,
    place: Row,
    entry: Entry,
    metrics: dict[str, SuiteMetric],
    corrected: dict[str, Values],
    notices: list[Row],
) -> Iterator[Row]:
    """corrected holds what the entries so far have said, by run."""
    run, originals, is_by_model = held.run, held.values, "model_labelled" in entry
    author = entry.get("note"), entry.get("by", PERSON), int(is_by_model), int(is_carried)
    values = {metric_name(name): float(value) for name, value in entry.get("metrics", {}).items()}
    if "verdict" in entry:
        now = originals | corrected[run] | values
        values = _verdict_values(entry["verdict"] == "pass", metrics, originals, now) | values
    for name, value in values.items():
        # A metric that only reviews hold takes its scale from them.
        metric = metrics.get(name) if name in originals else None
        low, high = (metric.minimum, metric.maximum) if metric else (None, None)
        if low is not None and high is not None and not low <= value <= high:
            message = (
                f"`{name}: {value:g}` is outside its scale of {low:g} to {high:g}. Correct it."
            )
            notices.append(("review", *place, "error", message))
        else:
            corrected[run][name] = value
            yield run, name, value, originals.get(name), None, None, *author
    if "label" in entry:
        yield run, None, None, None, entry["label"], None, *author
    if "cause" in entry:
        yield run, None, None, None, None, entry["cause"], *author


def _verdict_values(
    is_pass: bool, metrics: dict[str, SuiteMetric], recorded: Values, now: Values
) -> dict[str, float]:
    """A verdict sets the main metric to an end of its scale.

    With none, any metric can fail a run, so it sets those that pass or fail. It is a metric of its
    own where these cannot say it: nothing tells which one a run failed, or what a mark should be.
    """
    ends = {name: both for name, one in metrics.items() if (both := one.worst_and_best)}
    if main := next((name for name in ends if metrics[name].is_main), None):
        return {main: float(ends[main][is_pass])}
    missed = {
        name for own in (recorded, now) for name in own if _misses(metrics.get(name), own[name])
    }
    values = {
        name: float(ends[name][is_pass])
        for name in (now if is_pass else sorted(missed))
        if name in ends and metrics[name].is_verdict and now[name] is not None
    }
    if not values or VERDICT in now or (is_pass and missed - values.keys()):
        values[VERDICT] = float(is_pass)
    return values


def _misses(metric: SuiteMetric | None, value: float | None) -> bool:
    if metric is None or value is None or (mark := pass_mark(metric)) is None:
        return False
    return value < mark if metric.better == "higher" else value > mark


def _cause_names(connection: sqlite3.Connection) -> dict[str, str]:
    """A later entry may rename a name that an earlier one gave."""
    names: dict[str, str] = {}
    for (content,) in connection.execute(sql.named("reviewing.names")):
        entry = json.loads(content)
        renamed = [cause for cause, name in names.items() if name in entry["cause"]]
        names |= dict.fromkeys([*entry["cause"], *renamed], entry["name"])
    return names


def _replace(connection: sqlite3.Connection, table: str, rows: list[Row]) -> set[Row]:
    """Makes these the table's rows, and gives those that came or went."""
    differing = set(connection.execute(f"select * from {table}")).symmetric_difference(rows)
    if differing:
        connection.execute(f"delete from {table}")
        for row in dict.fromkeys(rows):
            connection.execute(f"insert into {table} values ({', '.join('?' * len(row))})", row)
    return differing
