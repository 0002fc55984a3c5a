"""Keeps a comparison from pooling runs across a detected change."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

from benchdb._compare.sides import Side, SideRun

BEFORE_A_CHANGE = "from before the last detected change"
# A suite, variant, model and harness.
_Series = tuple[str, str, str, str]


class Periods:
    """The moments at which a database's whole suites shifted, for all models or for one."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._moments: dict[tuple[str | None, ...], list[str]] = defaultdict(list)
        for *series, moment in connection.execute(
            "select suite, variant, model, harness, moment from _changes "
            "where card_version_id is null order by moment"
        ):
            self._moments[tuple(series)].append(moment)

    def numbered(self, side: Side) -> Side:
        """Marks each run with its period, so that two models pair only in equal conditions."""
        if not any(model is None for _, _, model, _ in self._moments):
            return side
        runs = [
            run._replace(period=bisect_right(self._of(run.suite, run.variant), run.moment or ""))
            for run in side.runs
        ]
        reached = {(run.suite, run.variant, run.period) for run in runs}
        missed = [
            f"{side.label} has not run since the suite-wide change of {moments[-1][:10]}"
            f"{f' in variant {variant}' if variant else ''}, so this shows earlier conditions only."
            for suite, variant in sorted({place[:2] for place in reached})
            if (moments := self._of(suite, variant))
            and (suite, variant, len(moments)) not in reached
        ]
        return replace(side, runs=runs, warnings=(*side.warnings, *missed))

    def with_outdated_marked(self, side: Side) -> Side:
        """Marks the runs from before the last change of their model or of the whole suite."""
        is_current = _since(side, lambda series: [*self._of(*series), *self._of(*series[:2])])
        runs = [run if is_current(run) else run._replace(is_outdated=True) for run in side.runs]
        return replace(side, runs=runs)

    def since_own_change(self, side: Side) -> Side:
        """A change that a model shared with the whole suite is not its own."""

        def own(series: _Series) -> list[str]:
            shared_days = {moment[:10] for moment in self._of(*series[:2])}
            return [moment for moment in self._of(*series) if moment[:10] not in shared_days]

        return side.keeping(list(filter(_since(side, own), side.runs)), BEFORE_A_CHANGE)

    def _of(
        self, suite: str, variant: str, model: str | None = None, harness: str | None = None
    ) -> list[str]:
        return self._moments.get((suite, variant, model, harness), [])


def _since(side: Side, changes: Callable[[_Series], list[str]]) -> Callable[[SideRun], bool]:
    """Tells whether a run came after the last of its series' changes. Oracles always count."""
    series_of = attrgetter("suite", "variant", "model", "harness")
    starts = {one: max(changes(one), default="") for one in set(map(series_of, side.runs))}
    return lambda run: run.is_oracle or (run.moment or "") >= starts[series_of(run)]
