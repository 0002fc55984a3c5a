"""Keeps each suite's metrics decided, and its runs' measurements and scores in step with that."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import repeat
from typing import Any

import orjson

from benchdb._core.metric_names import sense_of
from benchdb._core.metric_rules import TOTAL, Rule, decide
from benchdb._core.metric_scales import Measured, measured
from benchdb._core.metric_settings import Setting
from benchdb._core.metrics import COLUMNS, RESOURCES, SuiteMetric
from benchdb._core.reading.fields import fold_key
from benchdb._core.records import Metric
from benchdb._core.wording import some
from benchdb._store import sql
from benchdb._store.parts import share_of
from benchdb._store.values import Row, as_json, put_rows, stored_name

# A card's id, a model, and whether that is an oracle.
Touched = set[tuple[int, str, int]]

# By metric. None is a missing measurement.
Values = dict[str, float | None]

_SCORED = ("status", "metrics", "recorded", "score", "main_value")
# SQLite's JSON paths cannot name a key that holds one of these.
_NOT_IN_PATHS = str.maketrans({'"': "'", "\\": "/"} | dict.fromkeys(map(chr, range(32)), " "))


def metric_name(name: str) -> str:
    return stored_name(name).translate(_NOT_IN_PATHS).strip() or "value"


def first_scoring(
    columns: Mapping[str, Sequence[Any]],
    statuses: Sequence[str],
    metrics: Sequence[Values],
    stated: Sequence[Metric],
) -> tuple[str, str, dict[str, Sequence[Any]]]:
    """What one file measures, the rule if it were alone in its suite, and the columns by that.

    That is nearly always the suite's rule too, which saves writing each run twice.
    """
    points = columns.get("points") or [None] * len(statuses)
    said = {metric_name(one.name): one for one in stated}
    marked = {name for name, one in said.items() if one.is_main}
    values = defaultdict(list)
    # Each run's main metric is the first that the file marks as such, else its points.
    mains = set()
    for status, own, own_points in zip(statuses, metrics, points, strict=True):
        if status == "scored":
            for name, value in own.items():
                values[name].append(value)
            main = next(filter(marked.__contains__, own), None) if marked else None
            mains.add(TOTAL if main is None and own_points is not None else main)
    held = [Measured(TOTAL, is_main=True)] if TOTAL in mains else []
    for name in sorted(values):
        known = [value for value in values[name] if value is not None]
        held.append(measured(name, known, said.get(name))._replace(is_main=name in mains))
    for name in RESOURCES:
        if name in columns and columns[name].count(None) < len(statuses):
            held.append(Measured(name))
    content, rule, rule_text = _alone(tuple(held))
    max_points = columns.get("max_points") or repeat(None)
    rows = map(_scored, repeat(rule), statuses, metrics, points, max_points)
    scored = zip(_SCORED, zip(*rows, strict=True), strict=True)
    return content, rule_text, {name: one for name, one in scored if one.count(None) < len(one)}


@lru_cache(maxsize=64)
def _alone(held: tuple[Measured, ...]) -> tuple[str, Rule, str]:
    _, (rule,) = decide("", [("", held)], lambda _: {})
    return measured_json(held), rule, _rule_json(rule)


def measured_json(held: Iterable[Measured]) -> str:
    """Without the fields at the end that have their defaults, as there is a row for each folder."""
    return as_json([one[:2] if one == Measured(*one[:2]) else one for one in held])


def _rule_json(rule: Rule) -> str:
    # As floats, so that a maximum of 1 and one of 1.0 are one rule.
    return as_json(json.loads(as_json(rule), parse_int=float))


def _scored(
    rule: Rule,
    status: str,
    recorded: Values,
    points: float | None,
    max_points: float | None,
    corrections: Mapping[str, float | None] | None = None,
    resources: Mapping[str, float | None] | None = None,
) -> Row:
    """The values of _SCORED for one run."""
    effective: Any = recorded
    is_scored = status == "scored" or (
        corrections is not None
        and corrections.get(rule.main or next(iter(corrections))) is not None
    )
    if rule.total or rule.conversions or rule.pooled or rule.renamed or rule.strays or corrections:
        effective = {rule.renamed.get(name, name): value for name, value in recorded.items()}
        for name, maximum in rule.strays.items():
            if (effective.get(name) or 0) > maximum + 1e-6:
                effective[name] = None
        for name, before, after in rule.conversions:
            if effective.get(name) is not None:
                share = (effective[name] - before[0]) / (before[1] - before[0])
                effective[name] = round(after[0] + share * (after[1] - after[0]), 12)
        if rule.total and status == "scored" and points is not None:
            effective[rule.total] = share_of(points, max_points)
        effective.update(corrections or ())
        own = next((name for name in effective if name in rule.pooled), None)
        if own and rule.total not in (corrections or ()):
            effective[rule.total] = _score(effective[own], rule.pooled[own])
    if not is_scored:
        return status, None, _json([status, recorded]) if recorded else None, None, None
    value = effective.get(rule.main, resources and resources.get(rule.main or ""))
    score = None
    if rule.worst_and_best:
        value = score = _score(value, rule.worst_and_best)
    is_same = status == "scored" and effective == recorded
    as_recorded = None if is_same else _json([status, recorded])
    return "scored", _json(effective) if effective else None, as_recorded, score, value


def _score(value: float | None, worst_and_best: tuple[float, float] | None) -> float | None:
    if value is None or worst_and_best is None:
        return None
    worst, best = worst_and_best
    score = 100 * (value - worst) / (best - worst)
    return 0.0 if score <= 0 else 100.0 if score >= 100 else round(score, 12)


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def as_recorded(status: str, metrics: str | None, recorded: str | None) -> tuple[str, Any]:
    """A stored run's status and measurements as its file gave them."""
    if recorded:
        status, values = orjson.loads(recorded)
        return status, values
    return status, orjson.loads(metrics) if metrics else {}


def rescore(connection: sqlite3.Connection, runs: Iterable[str]) -> Touched:
    """Scores these runs again, with their rows in _corrections laid over what they recorded."""
    return _rescore(connection, "runs.run in (select value from json_each(?))", as_json(list(runs)))


def _rescore(connection: sqlite3.Connection, condition: str, *given: object) -> Touched:
    touched: Touched = set()
    updates = []
    for row in connection.execute(f"{sql.named('scoring.runs')} where {condition}", given):
        run, card_id, model, is_oracle, rule, corrections, points, max_points = row[:8]
        stored, resources = row[8:13], dict(zip(RESOURCES, row[13:], strict=True))
        corrected = json.loads(corrections) if corrections != "{}" else None
        recorded = as_recorded(*stored[:3])
        scored = _scored(_rule(rule), *recorded, points, max_points, corrected, resources)
        if scored != stored:
            updates.append((*scored, run))
            touched.add((card_id, model, is_oracle))
    connection.executemany(sql.named("scoring.update"), updates)
    return touched


@lru_cache(maxsize=64)
def _rule(text: str) -> Rule:
    return Rule(*json.loads(text))


def settle_metrics(
    connection: sqlite3.Connection, suite_key: str, suite: str
) -> tuple[list[SuiteMetric], Touched]:
    """Decides the suite's metrics, and scores again the runs of each file whose rule has moved."""
    given = {"suite_key": suite_key}
    groups = connection.execute(sql.named("scoring.files"), given).fetchall()
    files = [(path, [Measured(*one) for one in json.loads(held)]) for held, _, path in groups]
    setting_of = _settings(connection, suite_key, suite)
    metrics, rules = decide(suite, files, setting_of, _added(connection, suite_key))
    touched: Touched = set()
    for (content, was, _), rule in zip(groups, rules, strict=True):
        # A price can change a cost with no file read again.
        if (now := _rule_json(rule)) != was or rule.main == "cost_usd":
            units = connection.execute(
                sql.named("scoring.set_rule"), (now, suite_key, content, was)
            )
            for (unit_id,) in units.fetchall():
                condition = "runs.unit_id = ? and +cards.suite_key = ?"
                touched |= _rescore(connection, condition, unit_id, suite_key)
    return metrics, touched


def _added(connection: sqlite3.Connection, suite_key: str) -> list[Measured]:
    """What reviewers measured, and a cost that only prices give."""
    values = defaultdict(list)
    for name, value in connection.execute(sql.named("scoring.corrections"), (suite_key,)):
        values[name].append(value)
    verdict = Metric(suite="", name="", better="higher", is_verdict=True)
    added = [measured(n, own, verdict if set(own) <= {0, 1} else None) for n, own in values.items()]
    if connection.execute(sql.named("scoring.has_priced_run"), (suite_key,)).fetchone():
        added.append(Measured("cost_usd"))
    return added


def _settings(
    connection: sqlite3.Connection, suite_key: str, suite: str
) -> Callable[[str], Setting]:
    """Key by key, a nearer project overrules a farther one, and any project overrules a flag."""
    rows = connection.execute(sql.named("scoring.settings"), {"suite_key": suite_key})
    typed = [(name, json.loads(setting)) for name, setting in rows]

    def setting_of(name: str) -> Setting:
        merged: Setting = {}
        for rank, (key, setting) in enumerate(typed, 1):
            if is_name_of(key, suite, name):
                # Of two metrics that are named as the main one, the higher rank wins.
                merged |= setting | ({"main": rank} if setting.get("main") else {})
        return merged

    return setting_of


def put_metrics(connection: sqlite3.Connection, suite: str, metrics: list[SuiteMetric]) -> bool:
    """True if they differ from the stored ones."""
    rows = [(suite, *(getattr(one, name) for name in COLUMNS[1:])) for one in metrics]
    return put_rows(connection, "metrics", {"suite": suite}, rows)


def warn_of_metrics(connection: sqlite3.Connection) -> None:
    """Of each question, stray value, and name in the settings that no metric has."""
    notices = connection.execute(sql.named("scoring.questions")).fetchall()
    for source, path, name, maximum in connection.execute(sql.named("scoring.strays")):
        message = (
            f"a few values of `{name}` lie far beyond its scale, which ends at {maximum:g}, and "
            "count as missing. Correct them, or give its `maximum` under `metrics` in benchdb.yml."
        )
        notices.append(("metric", source, path, None, "warning", message))
    pairs = connection.execute("select suite, metric from metrics").fetchall()
    for source, path, typed, _ in connection.execute(sql.named("scoring.typed_names")):
        if pairs and not any(is_name_of(typed, *pair) for pair in pairs):
            remedy = name_advice(typed, [metric for _, metric in pairs])
            message = f"no run has the metric `{typed}`, so its settings do nothing. {remedy}"
            notices.append(("metric", source, path, None, "warning", message))
    put_rows(connection, "_notices", {"topic": "metric"}, notices)


def typed_names(connection: sqlite3.Connection) -> list[tuple[str, bool]]:
    """Each name in the settings, and whether it is given a floor or a ceiling."""
    rows = connection.execute(sql.named("scoring.typed_names"))
    return sorted({(row[2], bool({"floor", "ceiling"} & {*json.loads(row[3])})) for row in rows})


def is_name_of(typed: str, suite: str, metric: str) -> bool:
    return fold_key(metric_name(typed)) in (fold_key(metric), fold_key(f"{suite}/{metric}"))


def name_advice(typed: str, metrics: Iterable[str]) -> str:
    """Cost, time and tokens have one name and unit each, whatever their column was called."""
    names, sense = sorted(set(metrics)), sense_of(typed.rpartition("/")[2])
    usage = [f"`{name}` in {RESOURCES[name]}" for name in names if name in RESOURCES]
    if usage and not sense.is_quality:
        return f"Whatever a file calls them, cost, time and tokens are named: {', '.join(usage)}."
    meant = get_close_matches(typed, names, 1)
    return f"Did you mean `{meant[0]}`?" if meant else f"There are {some(names)}."
