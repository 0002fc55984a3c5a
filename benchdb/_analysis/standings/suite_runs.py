"""A suite's runs as arrays, read once for all of its figures."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.selection import slice_join
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._analysis.standings.columns import Columns
from benchdb._core.metrics import RESOURCES
from benchdb._stats.cells import Indexes, Mask, Numbers, rounded, sums

_ROWS_AT_ONCE = 5000
# Stands for a metric that a run does not mention. One that it leaves blank is NaN.
ABSENT = -np.inf
_LABELS = ("variant", "system", "status", "batch", "date", "moment", "judge", "stack_hash")
_FLAGS = ("is_oracle", "is_cost_estimated")
_NUMBERS = ("main_value", "samples", "standard_error", "cost_usd")


class Labels(NamedTuple):
    """A column of texts. `names` is sorted, and code 0 is always None."""

    codes: Indexes
    names: np.ndarray[Any, Any]

    def equal_to(self, name: str | None) -> Mask:
        return np.asarray((self.names == name)[self.codes])

    def last(self, positions: Indexes, group: Indexes, groups: int) -> np.ndarray[Any, Any]:
        found = np.zeros(groups, np.int64)
        np.maximum.at(found, group, self.codes[positions])
        return self.names[found]

    def first(self, positions: Indexes, group: Indexes, groups: int) -> np.ndarray[Any, Any]:
        codes, size = self.codes[positions], len(self.names)
        found = np.full(groups, size)
        np.minimum.at(found, group, np.where(codes > 0, codes, size))
        return np.asarray(self.names[found % size])

    def distinct(self, positions: Indexes, group: Indexes, groups: int) -> Indexes:
        if (size := len(self.names)) == 1:
            return np.zeros(groups, np.int64)
        codes = self.codes[positions]
        pairs = np.unique((group * size + codes)[codes > 0])
        return np.bincount(pairs // size, minlength=groups)


class SuiteRuns:
    """The runs that are not excluded, in order of entrant, card version and time.

    An entrant is a system in a variant. Oracles are entrants of their own, and enter no rank.
    """

    def __init__(
        self,
        connection: sqlite3.Connection,
        suite: str,
        *,
        metrics: Collection[str] = (),
        cards: Sequence[str] | None = None,
        conditions: Sequence[tuple[str, str]] = (),
    ) -> None:
        self.connection, self.suite = connection, suite
        self.catalogue = Catalogue(connection, suite, cards)
        found, names = _read(connection, suite, metrics, cards, conditions)
        by_id = np.argsort(self.catalogue.ids)
        version = by_id[self.catalogue.ids[by_id].searchsorted(found["card_version_id"])]
        key = 2 * (found["variant"] * len(names["system"]) + found["system"]) + found["is_oracle"]
        # A fixed order, so that sums of floats are the same after any sequence of ingests.
        cell = key * len(by_id) + version
        order = np.lexsort((found["cost_usd"], found["main_value"], found["moment"], cell))
        found = {name: found.pop(name)[order] for name in list(found)}
        labels = {name: Labels(found[name], names[name]) for name in _LABELS}
        is_first = np.diff(key[order], prepend=-1) != 0

        self.rowid: Indexes = found["rowid"]
        self.version: Indexes = version[order]
        self.entrant: Indexes = np.cumsum(is_first) - 1
        self.is_oracle: Mask = found["is_oracle"] > 0
        self.is_error, self.is_pending = map(labels["status"].equal_to, ("error", "pending"))
        self.batch, self.date, self.moment = (labels[one] for one in ("batch", "date", "moment"))
        self.judge, self.stack = labels["judge"], labels["stack_hash"]
        self.is_cost_estimated: Indexes = found["is_cost_estimated"]
        self.main_value: Numbers = found["main_value"]
        self.samples: Numbers = found["samples"]
        self.standard_error: Numbers = found["standard_error"]
        self.cost_usd: Numbers = found["cost_usd"]
        self.values = {name: found[name if name in RESOURCES else f".{name}"] for name in metrics}
        rowids = json.dumps(self.rowid[is_first].tolist())
        rows = connection.execute(sql.named("standings/queries.systems"), (rowids,)).fetchall()
        parts = np.array([tuple(row)[1:] for row in rows], object).reshape(-1, 3).T
        self.entrants: Columns = {
            **{name: names[name][found[name][is_first]] for name in ("variant", "system")},
            **dict(zip(("model", "harness", "setup"), parts, strict=True)),
        }

    def totals(self, positions: Indexes, group: Indexes, groups: int) -> Columns:
        """What some runs share whatever the metric, for each of the groups that they are in."""
        cost = self.cost_usd[positions]
        with_cost = np.bincount(group[~np.isnan(cost)], minlength=groups)
        spent = rounded(sums(group, np.nan_to_num(cost), groups))
        estimated = np.bincount(group, self.is_cost_estimated[positions], groups)
        return {
            "pending": np.bincount(group[self.is_pending[positions]], minlength=groups),
            "last_date": self.date.last(positions, group, groups),
            "cost_usd": np.where(with_cost > 0, spent, np.nan),
            "runs_with_cost": with_cost,
            "is_cost_estimated": 1 * (estimated > 0),
            "judges": self.judge.distinct(positions, group, groups),
            "stacks": self.stack.distinct(positions, group, groups),
        }

    def slices(self, field: str) -> Iterator[tuple[Any, Indexes]]:
        """Each value of a field, or each tag, with the positions of its runs."""
        has_tags = sql.named("standings/queries.has_tags")
        if field == "tag" and not self.connection.execute(has_tags, (self.suite,)).fetchone():
            return
        query = sql.named("standings/queries.slices").format(slice_join=slice_join(field))
        for value, rowids in self.connection.execute(query, (self.suite,)).fetchall():
            positions = self.positions(json.loads(rowids))
            yield value, np.unique(positions[positions >= 0])

    def positions(self, rowids: Sequence[int]) -> Indexes:
        """-1 for a run that was not read."""
        order, ordered = self._by_rowid
        place = ordered.searchsorted(rowids)
        return np.where(np.append(ordered, -1)[place] == rowids, np.append(order, -1)[place], -1)

    def names(self, positions: Indexes) -> list[str]:
        """The runs' ids, oldest first."""
        in_time = positions[np.argsort(self.moment.codes[positions], kind="stable")]
        given = (json.dumps(self.rowid[in_time].tolist()),)
        rows = self.connection.execute(sql.named("standings/queries.run_names"), given)
        return [name for (name,) in rows]

    @cached_property
    def _by_rowid(self) -> tuple[Indexes, Indexes]:
        order = np.argsort(self.rowid)
        return order, self.rowid[order]


def _read(
    connection: sqlite3.Connection,
    suite: str,
    metrics: Collection[str],
    cards: Sequence[str] | None,
    conditions: Sequence[tuple[str, str]],
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each column as an array, and the texts that the codes of the labels stand for."""
    in_json = [name for name in metrics if name not in RESOURCES]
    numbers = list(dict.fromkeys([*_NUMBERS, *(name for name in metrics if name in RESOURCES)]))
    wanted = ["rowid", "card_version_id", *_FLAGS, *_LABELS, *numbers, *["metrics"] * bool(in_json)]
    query = sql.named("standings/queries.runs").format(
        columns=", ".join(f"runs.{name}" for name in wanted),
        condition=" and ".join(["true", *(condition for condition, _ in conditions)]),
        cards="" if cards is None else "and card in (select value from json_each(?))",
    )
    named = [] if cards is None else [json.dumps(cards)]
    cursor = connection.cursor()
    cursor.row_factory = None
    cursor.execute(query, [*(value for _, value in conditions), suite, *named])
    codes: dict[str, defaultdict[Any, int]] = {
        name: defaultdict(count(1).__next__, {None: 0}) for name in _LABELS
    }
    parts: defaultdict[str, list[Any]] = defaultdict(list)
    while True:
        rows = cursor.fetchmany(_ROWS_AT_ONCE)
        columns = zip(*rows, strict=True) if rows else [()] * len(wanted)
        for name, column in zip(wanted, columns, strict=True):
            if name == "metrics":
                for metric, values in _measurements(column, in_json):
                    parts[f".{metric}"].append(values)
            elif name in codes:
                parts[name].append(_coded(column, codes[name]))
            else:
                parts[name].append(_numbers(column, float if name in numbers else np.int64))
        if len(rows) < _ROWS_AT_ONCE:
            break
    found, names = {name: np.concatenate(parts.pop(name)) for name in list(parts)}, {}
    for name, code_of in codes.items():
        ordered = [None, *sorted(text for text in code_of if text is not None)]
        found[name] = np.argsort([code_of[text] for text in ordered])[found[name]]
        names[name] = np.array(ordered, object)
    return found, names


def _numbers(column: Sequence[Any], kind: type) -> np.ndarray[Any, Any]:
    is_empty = column and column[0] is None and column.count(None) == len(column)
    return np.full(len(column), np.nan) if is_empty else np.array(column, kind)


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
