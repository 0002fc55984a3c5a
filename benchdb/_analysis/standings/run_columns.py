"""Reads a suite's runs as columns: from the table runs, or from a packed copy of a large suite."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._core.metrics import RESOURCES
from benchdb._stats.cells import Indexes, Numbers

# By name. A label's column has codes, and "names of LABEL" the sorted texts that they stand for,
# with None as code 0. A metric's column is "values of METRIC".
RunColumns = dict[str, np.ndarray[Any, Any]]
# Stands for a metric that a run does not mention. One that it leaves blank is NaN.
ABSENT = -np.inf
LABELS = ("variant", "system", "status", "batch", "date", "moment", "judge", "stack_hash")
_INTEGERS = ("rowid", "card_version_id", "is_oracle", "is_cost_estimated")
_NUMBERS = ("main_value", "samples", "standard_error", "cost_usd")
_ROWS_AT_ONCE = 5000
# Reading rows takes 4 microseconds each, so from here on a page would wait for it.
_FEWEST_TO_PACK = 10_000


def read_columns(
    connection: sqlite3.Connection,
    catalogue: Catalogue,
    metrics: Collection[str],
    conditions: Sequence[tuple[str, str]] = (),
) -> RunColumns:
    """The runs that are not excluded, in order of entrant, card version and time."""
    found = _as_selected(connection, catalogue, metrics, conditions)
    by_id = np.argsort(catalogue.ids)
    found["version"] = by_id[catalogue.ids[by_id].searchsorted(found.pop("card_version_id"))]
    names = {name: found.pop(name) for name in list(found) if name.startswith("names of")}
    key = (
        2 * (found["variant"] * len(names["names of system"]) + found["system"])
        + found["is_oracle"]
    )
    cell = key * len(by_id) + found["version"]
    order = np.argsort(cell, kind="stable")
    if not np.diff(cell[order]).all():
        # A fixed order, so that sums of floats are the same after any sequence of ingests.
        rest = (found[name] for name in sorted(found) if name != "rowid")
        varying = [one for one in rest if not np.array_equal(one[1:], one[:-1], equal_nan=True)]
        order = np.lexsort((*varying, found["moment"], cell))
    found = {name: found.pop(name)[order] for name in list(found)}
    is_first = np.diff(key[order], prepend=-1) != 0
    given = (json.dumps(found["rowid"][is_first].tolist()),)
    rows = connection.execute(sql.named("standings/queries.systems"), given).fetchall()
    parts = np.array([tuple(row) for row in rows], object).reshape(-1, 3)
    return found | names | {"entrant": is_first.cumsum() - 1, "names of entrant": parts}


def pack_columns(connection: sqlite3.Connection, suite: str, columns: RunColumns) -> None:
    """Without the row numbers, which a vacuum changes."""
    if len(columns["rowid"]) < _FEWEST_TO_PACK:
        return
    for name, column in columns.items():
        if column.dtype == object:
            kind, content = "json", json.dumps(column.tolist()).encode()
        else:
            small = (
                column.astype(np.min_scalar_type(column.max())) if column.dtype == int else column
            )
            kind, content = small.dtype.str, small.tobytes()
        if name != "rowid":
            row = suite, name, kind, zlib.compress(content, 1)
            connection.execute("insert into _packed_runs values (?, ?, ?, ?)", row)


def packed_columns(
    connection: sqlite3.Connection, suite: str, metrics: Collection[str]
) -> RunColumns:
    """Empty for a small suite."""
    found: RunColumns = {}
    given = suite, json.dumps([f"values of {metric}" for metric in metrics])
    for name, kind, packed in connection.execute(sql.named("standings/queries.packed"), given):
        content = zlib.decompress(packed)
        if kind == "json":
            found[name] = np.array(json.loads(content), object)
        else:
            column = np.frombuffer(content, kind)
            found[name] = column if column.dtype.kind == "f" else column.astype(np.int64)
    return found


def _as_selected(
    connection: sqlite3.Connection,
    catalogue: Catalogue,
    metrics: Collection[str],
    conditions: Sequence[tuple[str, str]],
) -> RunColumns:
    resources = [name for name in metrics if name in RESOURCES]
    in_json = [name for name in metrics if name not in RESOURCES]
    numbers = list(dict.fromkeys([*_NUMBERS, *resources]))
    wanted = [*_INTEGERS, *LABELS, *numbers, *["metrics"] * bool(in_json)]
    query = sql.named("standings/queries.runs").format(
        columns=", ".join(f"runs.{name}" for name in wanted),
        condition=" and ".join(["true", *(condition for condition, _ in conditions)]),
        # One batch is found sooner by its own index.
        plus="+" * any(condition.startswith("runs.batch") for condition, _ in conditions),
    )
    cursor = connection.cursor()
    cursor.row_factory = None
    cursor.execute(query, [*(value for _, value in conditions), json.dumps(catalogue.ids.tolist())])
    codes: dict[str, defaultdict[Any, int]] = {
        name: defaultdict(count(1).__next__, {None: 0}) for name in LABELS
    }
    parts: defaultdict[str, list[Any]] = defaultdict(list)
    while True:
        rows = cursor.fetchmany(_ROWS_AT_ONCE)
        columns = zip(*rows, strict=True) if rows else [()] * len(wanted)
        for name, column in zip(wanted, columns, strict=True):
            if name == "metrics":
                for metric, values in _measurements(column, in_json):
                    parts[f"values of {metric}"].append(values)
            elif name in codes:
                parts[name].append(_coded(column, codes[name]))
            else:
                parts[name].append(np.array(column, float if name in numbers else np.int64))
        if len(rows) < _ROWS_AT_ONCE:
            break
    found = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    for name in resources:
        found[f"values of {name}"] = found[name] if name in _NUMBERS else found.pop(name)
    for name, code_of in codes.items():
        ordered = [None, *sorted(text for text in code_of if text is not None)]
        found[name] = np.argsort([code_of[text] for text in ordered])[found[name]]
        found[f"names of {name}"] = np.array(ordered, object)
    return found


def _coded(column: Sequence[Hashable], codes: defaultdict[Any, int]) -> Indexes:
    return np.fromiter(map(codes.__getitem__, column), np.int64, len(column))


def _measurements(
    texts: Sequence[str | None], metrics: Iterable[str]
) -> Iterator[tuple[str, Numbers]]:
    """Passes and failures give only a few different texts, so each is parsed once."""
    distinct: defaultdict[str | None, int] = defaultdict(count().__next__)
    codes = _coded(texts, distinct)
    parsed = json.loads(f"[{','.join(text or '{}' for text in distinct)}]")
    for metric in metrics:
        yield metric, np.array([one.get(metric, ABSENT) for one in parsed], float)[codes]
