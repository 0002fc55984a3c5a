"""Searches a suite's series from the widest to the narrowest, so that each change is found once.

What a wider series has explained is taken out of the narrower ones: an incident's runs are left
out, and runs on either side of a lasting change are no longer compared.
"""

from dataclasses import dataclass, replace

import numpy as np

from benchdb._analysis.changes.timeline import Timeline
from benchdb._stats.breadth import Sides
from benchdb._stats.permutation import Codes, Flags, Floats
from benchdb._stats.scan import Runs
from benchdb._stats.shifts import Shift, find_shifts, promising_series

# With enough runs any shift is significant, and each one restarts a rank's window.
_SMALLEST_SHIFT = 1.0
# A model that was rerun on part of a large suite changed as a whole if most of this many did.
_FAIR_SAMPLE = 20


@dataclass(frozen=True, slots=True)
class Finding:
    by_model: bool
    by_card: bool
    # The runs that it is about, at any time, and those that show it.
    scope: Runs
    sides: Sides
    is_fall: bool
    p: float
    # The places in time of its first batch and, for an incident, of the first one after it.
    at: int
    until: int | None = None


class Finder:
    """Finds the changes in one measure, of which more is better."""

    def __init__(self, timeline: Timeline, value: Floats, takes_part: Flags) -> None:
        self._timeline = timeline
        self._value = value
        self._is_left = takes_part.copy()
        self._period = np.zeros(len(value), np.int64)
        self.findings: list[Finding] = []
        for by_model in (False, True):
            # A card's own series places its change best. Only what is too faint there is taken
            # from the series of all cards.
            has_narrow_shifts = self._search(by_model, by_card=False, takes_narrow=False)
            self._search(by_model, by_card=True, takes_narrow=True)
            if has_narrow_shifts:
                self._search(by_model, by_card=False, takes_narrow=True)

    def has_been_made_up(self, sides: Sides, before: float, after: float) -> bool:
        """Whether the latest runs of a fall's cells have regained half of it, however gradually."""
        timeline = self._timeline
        cell = timeline.lineage * len(timeline.version_ids) + timeline.version
        rows = np.flatnonzero(self._is_left & np.isin(cell, cell[sides.runs.row]))
        if not len(rows):
            return False
        own = np.unique(cell[rows], return_inverse=True)[1]
        last_period = np.zeros(own.max() + 1, np.int64)
        np.maximum.at(last_period, own, self._period[rows])
        is_latest = self._period[rows] == last_period[own]
        now = np.bincount(own, self._value[rows] * is_latest) / np.bincount(own, is_latest)
        return bool(now.mean() >= (before + after) / 2)

    def _search(self, by_model: bool, *, by_card: bool, takes_narrow: bool) -> bool:
        """True where a shift was passed over because a few cards carried it."""
        rows = np.flatnonzero(self._is_left)
        if not len(rows):
            return False
        pending, family = promising_series(
            self._timeline.series(
                self._value, rows, self._period, by_model=by_model, by_card=by_card
            )
        )
        has_passed_over = False
        while pending:
            runs = pending.pop(0)
            shifts = find_shifts(runs, family)
            found = []
            for index, shift in enumerate(shifts):
                if one := self._judged(runs, shift, shifts[index + 1 :], by_model, by_card):
                    if one.by_card and not takes_narrow:
                        has_passed_over = True
                    else:
                        found.append(one)
            if self._keep_incidents(found):
                # What came after may differ from what came before, and that is a lasting change.
                pending.append(runs.take(self._is_left[runs.row]))
                continue
            for one in found:
                self._period[one.scope.row[one.scope.batch >= one.at]] += 1
            self.findings += found
        return has_passed_over

    def _keep_incidents(self, found: list[Finding]) -> bool:
        ended = -1
        for one in found:
            if one.until is not None and one.at >= ended:
                self._is_left[one.scope.between(one.at, one.until).row] = False
                self.findings.append(one)
                ended = one.until
        return ended >= 0

    def _judged(
        self, runs: Runs, shift: Shift, later: list[Shift], by_model: bool, by_card: bool
    ) -> Finding | None:
        """A shift as a change of those who took part in it, if they are whom its series is of."""
        timeline = self._timeline
        stretch = runs.between(shift.start, shift.stop)
        if not (sides := Sides.paired(stretch, stretch.batch >= shift.at)):
            return None
        if not by_card and (few := self._few_cards(stretch, sides, by_model)) is not None:
            by_card, runs = True, runs.take(np.isin(timeline.version[runs.row], few))
            sides = sides.take(np.isin(timeline.version[sides.runs.row], few))
        before, after = sides.means(timeline.card)
        if abs(after - before) < _SMALLEST_SHIFT:
            return None
        if not by_model and not sides.most_moved(timeline.model):
            return None
        found = Finding(by_model, by_card, runs, sides, after < before, shift.p, shift.at)
        until = self._recovery(runs, shift, later) if found.is_fall else None
        if until is None:
            return found
        stretch = runs.between(shift.start, until)
        return replace(found, sides=Sides.paired(stretch, stretch.batch >= shift.at), until=until)

    def _few_cards(self, stretch: Runs, sides: Sides, by_model: bool) -> Codes | None:
        """The card versions that moved, or None where they are most of the cards."""
        card, version = self._timeline.card, self._timeline.version
        moved = sides.carrying_cards(version)
        # A card that nobody solves, before or after, says nothing about a change.
        telling = np.unique(card[stretch.row[stretch.score > 0]])
        paired = np.intersect1d(card[sides.runs.row], telling)
        needed = max(len(paired), min(len(telling), _FAIR_SAMPLE)) if by_model else len(telling)
        rows = sides.runs.row[np.isin(version[sides.runs.row], moved)]
        if 2 * len(np.intersect1d(card[rows], telling)) > needed:
            return None
        return np.unique(version[rows[np.isin(card[rows], telling)]]) if len(paired) else moved

    def _recovery(self, runs: Runs, fall: Shift, later: list[Shift]) -> int | None:
        """The first later shift after which most models that fell have regained half of it."""
        timeline = self._timeline
        is_before = (runs.batch >= fall.start) & (runs.batch < fall.at)

        def against_before(shift: Shift) -> dict[int, float]:
            own = runs.take(is_before | ((runs.batch >= shift.at) & (runs.batch < shift.stop)))
            sides = Sides.paired(own, own.batch >= shift.at)
            return sides.moves(timeline.model) if sides else {}

        if not later:
            return None
        losses = {model: move for model, move in against_before(fall).items() if move < 0}
        for shift in later:
            moves = {
                model: move for model, move in against_before(shift).items() if model in losses
            }
            if 2 * sum(move >= losses[model] / 2 for model, move in moves.items()) > len(moves):
                # A harness that was tried in between and did worse is a result, and no incident.
                is_inside = (runs.batch >= fall.at) & (runs.batch < shift.at)
                contender = timeline.contender[runs.row]
                return (
                    shift.at if np.isin(contender[is_inside], contender[~is_inside]).any() else None
                )
            losses |= {model: max(losses[model], move) for model, move in moves.items() if move < 0}
        return None
