"""Lays reviews over what runs recorded. The recorded values stay, in the table `reviews`."""

import json
import sqlite3
from collections.abc import Iterator
from functools import cache
from typing import Any

from benchdb._core.metric_rules import Rule
from benchdb._core.reviews import PERSON, VERDICT
from benchdb._store import sql
from benchdb._store.scoring import Touched, as_recorded, metric_name, rescore
from benchdb._store.values import Row, as_json


def apply_reviews(connection: sqlite3.Connection) -> Touched:
    said = list(_said(connection))
    # Of the reviews of one thing, the last is in force. A run can have many labels.
    last = {(run, metric, label): n for n, (run, metric, _, _, label, *_) in enumerate(said)}
    rows = [(*row, int(n == last[row[0], row[1], row[4]])) for n, row in enumerate(said)]
    touched: Touched = set()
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


def _said(connection: sqlite3.Connection) -> Iterator[Row]:
    rule_of = cache(lambda text: Rule(*json.loads(text)))
    found = connection.execute(sql.named("reviewing.entries")).fetchall()
    for run, content, rule_text, status, metrics, recorded, points, max_points in found:
        entry, rule = json.loads(content), rule_of(rule_text)
        originals = as_recorded(status, metrics, recorded)[1]
        if rule.total and points is not None and max_points:
            originals = {rule.total: round(100 * points / max_points, 12)} | originals
        author = entry.get("note"), entry.get("by", PERSON), int("model_labelled" in entry)
        for metric, value in _values(entry, rule).items():
            yield run, metric, value, originals.get(metric), None, None, *author
        if "label" in entry:
            yield run, None, None, None, entry["label"], None, *author
        if "cause" in entry:
            yield run, None, None, None, None, entry["cause"], *author


def _values(entry: dict[str, Any], rule: Rule) -> dict[str, float]:
    """A verdict sets the main metric to an end of its scale, or else is a metric of its own."""
    values = {metric_name(name): float(value) for name, value in entry.get("metrics", {}).items()}
    if "verdict" in entry:
        has_ends = rule.main and rule.worst_and_best
        name, ends = (rule.main, rule.worst_and_best) if has_ends else (VERDICT, (0, 1))
        assert name
        assert ends
        values.setdefault(name, float(ends[entry["verdict"] == "pass"]))
    return values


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
