"""A suite's runs as arrays, from which all of its figures are made."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.selection import Selection, slice_join
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._analysis.standings.columns import Columns
from benchdb._analysis.standings.run_columns import LABELS, RunColumns
from benchdb._stats.cells import Indexes, Mask, Numbers, rounded, sums


def follows_cards(connection: sqlite3.Connection, suite: str, field: str) -> bool:
    """Whether the cards alone say which runs a slice holds, so that no run need be looked up."""
    query = sql.named("standings/queries.has_tags_of_runs")
    return field == "tag" and not connection.execute(query, (suite,)).fetchone()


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

    def __init__(self, catalogue: Catalogue, columns: RunColumns) -> None:
        self.connection, self.suite = catalogue.connection, catalogue.suite
        self.catalogue, self.columns = catalogue, columns
        labels = {name: Labels(columns[name], columns[f"names of {name}"]) for name in LABELS}
        self.version: Indexes = columns["version"]
        self.entrant: Indexes = columns["entrant"]
        self.is_oracle: Mask = columns["is_oracle"] > 0
        self.is_error, self.is_pending = map(labels["status"].equal_to, ("error", "pending"))
        self.batch, self.date, self.moment = (labels[one] for one in ("batch", "date", "moment"))
        self.judge, self.stack = labels["judge"], labels["stack_hash"]
        self.main_value: Numbers = columns["main_value"]
        self.cost_usd: Numbers = columns["cost_usd"]
        parts = columns["names of entrant"]
        first = self.entrant.searchsorted(np.arange(len(parts)))
        self.entrants: Columns = {
            **{name: labels[name].names[columns[name][first]] for name in ("variant", "system")},
            **dict(zip(("model", "harness", "setup"), parts.T, strict=True)),
        }

    @property
    def rowid(self) -> Indexes:
        """Packed columns have none."""
        return self.columns["rowid"]

    def within(self, selection: Selection) -> Mask:
        """For a selection that names only an entrant's parts and dates."""
        is_named = np.ones(len(self.entrants["system"]), bool)
        for field, value in selection.equalities():
            is_named &= self.entrants[field] == value
        (first, last), days = selection.days(), self.date.names
        is_in_range = [not (first or last), *((first or "") <= d <= (last or d) for d in days[1:])]
        return np.asarray(is_named[self.entrant] & np.array(is_in_range)[self.date.codes])

    def totals(self, positions: Indexes, group: Indexes, groups: int) -> Columns:
        """What some runs share whatever the metric, for each of the groups that they are in."""
        cost = self.cost_usd[positions]
        with_cost = np.bincount(group[~np.isnan(cost)], minlength=groups)
        spent = rounded(sums(group, np.nan_to_num(cost), groups))
        estimated = np.bincount(group, self.columns["is_cost_estimated"][positions], groups)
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
        if follows_cards(self.connection, self.suite, field):
            query = sql.named("standings/queries.versions_of_tags")
            for tag, ids in self.connection.execute(query, (self.suite,)).fetchall():
                has_tag = np.isin(self.catalogue.ids, json.loads(ids))[self.version]
                if has_tag.any():
                    yield tag, np.flatnonzero(has_tag)
            return
        alike = "card_version_id, clues_id" if field == "tag" else "runs.rowid"
        query = sql.named("standings/queries.slices").format(
            slice_join=slice_join(field), alike=alike
        )
        rows = self.connection.execute(
            query, (json.dumps(np.sort(self.rowid).tolist()),)
        ).fetchall()
        for value, own in groupby(rows, itemgetter(0)):
            rowids = json.loads(f"[{','.join(rowids[1:-1] for _, rowids in own)}]")
            yield value, np.unique(self.positions(rowids))

    def positions(self, rowids: Sequence[int]) -> Indexes:
        order, ordered = self._by_rowid
        return order[ordered.searchsorted(rowids)]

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
