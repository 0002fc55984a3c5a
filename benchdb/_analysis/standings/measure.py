"""One metric on a suite's runs: its values, its scale, and the window of each run."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from benchdb._analysis.counting import RankScope, Window, Windows
from benchdb._analysis.selection import Selection, unknown_name
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._analysis.standings.columns import Columns
from benchdb._analysis.standings.run_columns import ABSENT, packed_columns, read_columns
from benchdb._analysis.standings.suite_runs import SuiteRuns
from benchdb._core.metrics import SuiteMetric, read_metrics
from benchdb._stats.cells import Cells, Indexes, Mask, Numbers, by_group, ratio, rounded
from benchdb._stats.intervals import trials_of_run, trials_of_runs
from benchdb._stats.scale import Scale

NO_MAIN = "the suite has no main metric"
NO_DIRECTION = "it is not known whether higher or lower is better"
SCALE_IN_QUESTION = "the scale is in question"
_ALL = Selection()
_LEVELS = ("mean", "ci_low", "ci_high", "own_mean", "run_mean", "mean_with_errors")
_GAPS = ("gap", "gap_low", "gap_high")
_OTHER_END = {
    "ci_low": "ci_high",
    "ci_high": "ci_low",
    "gap_low": "gap_high",
    "gap_high": "gap_low",
}


@dataclass(frozen=True)
class Measure:
    runs: SuiteRuns
    windows: Windows
    # Empty for `runs.main_value`, which is a score where the main metric's scale is known.
    name: str
    # None in a suite with no main metric. Every scored run then has the value 0, which gives the
    # counts, and no mean is shown.
    metric: SuiteMetric | None
    # NaN where a run has none.
    values: Numbers
    # False on cards that the metric is not measured on, where no value is missing either.
    applies: Mask

    @classmethod
    def read(
        cls,
        connection: sqlite3.Connection,
        scope: RankScope,
        within: Selection = _ALL,
        cards: Sequence[str] | None = None,
        *,
        with_rowids: bool = False,
    ) -> "Measure":
        """A scope's metric, in all variants unless `within` names one."""
        metrics = read_metrics(connection, scope.suite)
        named = next((one for one in metrics if one.metric == scope.metric), None)
        if scope.metric and not named:
            raise unknown_name("metric", scope.metric, [one.metric for one in metrics])
        first, last = scope.date_from or None, scope.date_to or None
        within = replace(within, tag=scope.tag, date_from=first, date_to=last)
        conditions = [*within.conditions(), *scope.conditions]
        wanted = [named.metric] if named else []
        catalogue = Catalogue(connection, scope.suite, cards)
        # A few cards of many are quicker to read from the table.
        is_plain = not (
            with_rowids or scope.tag or scope.conditions or (cards and _are_few(catalogue))
        )
        if packed := packed_columns(connection, scope.suite, wanted) if is_plain else {}:
            runs = SuiteRuns(
                Catalogue(connection, scope.suite) if cards is not None else catalogue, packed
            )
        else:
            runs = SuiteRuns(catalogue, read_columns(connection, catalogue, wanted, conditions))
        windows = Windows(connection, scope.suite, first, last, scope.metric)
        found = cls.of(runs, named, windows) if named else cls.main(runs, metrics, windows)
        if not packed:
            return found
        is_named = np.isin(runs.catalogue.ids, catalogue.ids)[runs.version]
        return replace(found, applies=found.applies & is_named & runs.within(within))

    @classmethod
    def main(cls, runs: SuiteRuns, metrics: list[SuiteMetric], windows: Windows) -> "Measure":
        metric = next((one for one in metrics if one.is_main), None)
        values = runs.main_value if metric else np.where(runs.is_error | runs.is_pending, np.nan, 0)
        return cls(runs, windows, "", metric, values, np.ones(len(values), bool))

    @classmethod
    def of(cls, runs: SuiteRuns, metric: SuiteMetric, windows: Windows) -> "Measure":
        values, is_scored = (
            runs.columns[f"values of {metric.metric}"],
            ~runs.is_error & ~runs.is_pending,
        )
        card = runs.catalogue.card_of[runs.version]
        is_stated = is_scored & (values != ABSENT)
        stated, scored = (np.bincount(card, one) > 0 for one in (is_stated, is_scored))
        values = np.where(is_stated, values, np.nan)
        applies = (stated | ~scored)[card] | bool(metric.is_main)
        return cls(runs, windows, metric.metric, metric, values, applies)

    @property
    def is_score(self) -> bool:
        return not self.name and self.metric is not None and self.metric.is_score

    @cached_property
    def scale(self) -> Scale:
        if (metric := self.metric) is None:
            return Scale(minimum=None, maximum=None)
        least, most, tolerance = metric.minimum, metric.maximum, metric.tolerance
        share = metric.tolerance_share or Scale().tolerance_share
        if self.is_score and least is not None and most is not None:
            points = None if tolerance is None else 100 * tolerance / (most - least)
            return Scale(tolerance=points, tolerance_share=share)
        if metric.question:
            least = most = None
        # So that no interval of a time or a count reaches below 0.
        if least is None and not (self.values < 0).any():
            least = 0
        sign = -1 if metric.better == "lower" else 1
        return Scale(
            minimum=least, maximum=most, sign=sign, tolerance=tolerance, tolerance_share=share
        )

    @property
    def withheld(self) -> str | None:
        """Why this metric ranks nobody."""
        if self.metric is None:
            return NO_MAIN
        return (
            SCALE_IN_QUESTION
            if self.metric.question
            else None
            if self.metric.better
            else NO_DIRECTION
        )

    @cached_property
    def eligible(self) -> Indexes:
        return np.flatnonzero(self.applies & ~self.runs.is_oracle)

    @cached_property
    def has_been_run(self) -> Mask:
        """For each card, in any variant."""
        catalogue = self.runs.catalogue
        run = self.eligible[~self.runs.is_pending[self.eligible]]
        return (
            np.bincount(catalogue.card_of[self.runs.version[run]], minlength=len(catalogue.cards))
            > 0
        )

    @cached_property
    def window_of(self) -> tuple[Indexes, list[Window]]:
        """For each run its place in a list of the distinct windows, and that list."""
        runs = self.runs
        if not self.windows.changes:
            return np.zeros(len(runs.entrant), np.int64), [Window()]
        ids, size = runs.catalogue.ids, len(runs.catalogue.ids) + 1
        is_special = np.isin(ids, list(self.windows.exceptions()))[runs.version]
        keys, key = np.unique(
            runs.entrant * size + (runs.version + 1) * is_special, return_inverse=True
        )
        variant, system, versions = (
            runs.entrants["variant"],
            runs.entrants["system"],
            [None, *ids.tolist()],
        )
        found = [
            self.windows.of(variant[entrant], system[entrant], versions[version])
            for entrant, version in zip(*np.divmod(keys, size), strict=True)
        ]
        numbers = {window: number for number, window in enumerate(dict.fromkeys(found))}
        return np.array([numbers[window] for window in found], np.int64)[key], list(numbers)

    @cached_property
    def is_in_window(self) -> Mask:
        number, windows = self.window_of
        is_in, moment = np.ones(len(number), bool), self.runs.moment
        if self.windows.changes:
            for window, positions in zip(windows, by_group(number, len(windows)), strict=True):
                for span in window.spans_left_out():
                    start, end = (bool(one) + moment.names[1:].searchsorted(one) for one in span)
                    codes = moment.codes[positions]
                    is_in[positions[(start <= codes) & (codes < end)]] = False
        return is_in

    @cached_property
    def is_up_to_date(self) -> Mask:
        """In its window, and not left behind on a retired version."""
        number, windows = self.window_of
        is_outdated: Mask = np.array([one.is_outdated for one in windows], bool)[number]
        return self.is_in_window & ~is_outdated

    def in_slice(self, positions: Indexes) -> Indexes:
        """A slice is ranked as a suite of its own, by the systems with runs that count."""
        is_eligible = self.applies[positions] & ~self.runs.is_oracle[positions]
        return positions[is_eligible & self.is_up_to_date[positions]]

    def since(self, entrants: Indexes) -> list[str | None]:
        """The day of each one's last lasting change."""
        variant, system = self.runs.entrants["variant"], self.runs.entrants["system"]
        starts = (self.windows.of(variant[one], system[one], None).since for one in entrants)
        return [start and start[:10] for start in starts]

    def cells(
        self, positions: Indexes, group: Indexes, is_kept: Mask | None = None
    ) -> tuple[Cells, Indexes]:
        """Adds up some runs for each group on each card version, and gives each run's cell.

        The groups become the cells' systems. A run that is not kept leaves its cell as it is.
        """
        catalogue = self.runs.catalogue
        size = max(len(catalogue.versions), 1)
        keys, cell = distinct(group * size + self.runs.version[positions])
        values = self.values[positions]
        is_kept = np.ones(len(values), bool) if is_kept is None else is_kept
        has_value = is_kept & ~np.isnan(values)
        own, values = cell[has_value], values[has_value]
        runs = np.bincount(own, minlength=len(keys))
        mean = ratio(np.bincount(own, values, len(keys)), runs)
        variance = np.bincount(own, (values - mean[own]) ** 2, len(keys)) / np.maximum(runs - 1, 1)
        system, version = np.divmod(keys, size)
        cells = Cells(
            system=system,
            card=catalogue.card_of[version],
            cluster=catalogue.cluster_of[version],
            group=catalogue.group_of[version],
            version=version,
            runs=runs,
            missing=np.bincount(cell[is_kept], minlength=len(keys)) - runs,
            errors=np.bincount(cell[is_kept & self.runs.is_error[positions]], minlength=len(keys)),
            mean=mean,
            variance=variance,
            trials=runs.astype(float),
        )
        if self._trials is not None:
            points = self.scale.points_for(cells).of(cells)
            inverse = np.bincount(own, 1 / self._trials[positions][has_value], len(keys))
            cells.trials[:] = trials_of_runs(points.mean, runs, points.variance, inverse)
        # A total over nobody knows how many cases has no interval.
        cells.trials[catalogue.is_total[version] & (cells.trials == 1)] = 0
        return cells, cell

    def shown(self, **figures: Numbers) -> Columns:
        columns = rounded(np.array([*figures.values()], float)) + (0 if self.metric else np.nan)
        return dict(zip(figures, columns, strict=True))

    def in_own_unit(self, columns: Columns) -> Columns:
        """The main metric's rows under its name. Its unit is a score's, moved and stretched."""
        assert self.metric
        worst, best = self.metric.worst_and_best or (0, 100)
        figures = {
            name: worst * (name in _LEVELS) + (best - worst) / 100 * columns[name].astype(float)
            for name in (*_LEVELS, *_GAPS)
            if name in columns
        }
        if best < worst:
            figures = {_OTHER_END.get(name, name): column for name, column in figures.items()}
        return columns | self.shown(**figures) | {"metric": self.metric.metric}

    @cached_property
    def _trials(self) -> Numbers | None:
        """What each run is worth, if some are themselves means."""
        runs, (least, most) = self.runs, self.scale.bounds
        if self.metric is None or not self.metric.is_quality or least is None or most is None:
            return None
        samples, errors = runs.columns["samples"], runs.columns["standard_error"]
        if np.isnan(samples).all() and np.isnan(errors).all():
            return None
        error = errors if self.metric.is_main else np.nan
        return trials_of_run(100 * (self.values - least) / (most - least), samples, error)


def _are_few(catalogue: Catalogue) -> bool:
    query = "select count(*) > 10 * ? from cards where suite = ?"
    return bool(
        catalogue.connection.execute(query, (len(catalogue.cards), catalogue.suite)).fetchone()[0]
    )


def distinct(keys: Indexes) -> tuple[Indexes, Indexes]:
    """The distinct keys in order, and each key's place among them. Most come sorted already."""
    if (keys[1:] < keys[:-1]).any():
        return np.unique(keys, return_inverse=True)
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    return keys[is_first], is_first.cumsum() - 1
