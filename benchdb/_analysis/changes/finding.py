"""Searches a suite's series from the widest to the narrowest, so that each change is found once.

What a wider series has explained is taken out of the narrower ones: an incident's runs are left
out, and runs on either side of a lasting change are no longer compared.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from benchdb._analysis.changes.measures import Measure
from benchdb._analysis.changes.timeline import Timeline
from benchdb._stats.breadth import Sides
from benchdb._stats.permutation import Codes
from benchdb._stats.scan import Runs
from benchdb._stats.shifts import Shift, find_shifts, promising_series

# A model that was rerun on part of a large suite changed as a whole if most of this many did.
_FAIR_SAMPLE = 20


@dataclass(frozen=True, slots=True)
class Finding:
    by_system: bool
    by_card: bool
    # The runs that it is about, at any time, and those that show it.
    scope: Runs
    sides: Sides
    is_fall: bool
    p: float
    # The places in time of its first batch and, for an incident, of the first one after it.
    at: int
    until: int | None = None
    # Where the runs of one tag moved and the others did not, and how clearly that is so.
    tag: str | None = None
    contrast: float = 0.0


class Finder:
    """Finds the changes in one measure, which shares its false alarms with so many others."""

    def __init__(
        self, timeline: Timeline, measure: Measure, tags: Mapping[str, Codes], measures: int = 1
    ) -> None:
        self._timeline = timeline
        self.measure = measure
        self._value = measure.points
        self._is_left = ~np.isnan(measure.points)
        self._period = np.zeros(len(measure.points), np.int64)
        self._tags = tags
        self._measures = measures
        self.findings: list[Finding] = []
        for by_system in (False, True):
            if not measure.is_quality:
                self._search(by_system, by_card=False, takes_narrow=True)
                continue
            self._search_tags(by_system)
            # A card's own series places its change best. Only what is too faint there is taken
            # from the series of all cards.
            has_narrow_shifts = self._search(by_system, by_card=False, takes_narrow=False)
            self._search(by_system, by_card=True, takes_narrow=True)
            if has_narrow_shifts:
                self._search(by_system, by_card=False, takes_narrow=True)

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

    def _search_tags(self, by_system: bool) -> None:
        """Tags overlap, so the one that best parts what moved from what did not goes first."""
        contrasts: dict[str, float] = {}
        for tag in self._tags:
            pending, family = self._promising(by_system, False, tag)
            for runs in pending:
                for one in self._found(runs, family, by_system, False, tag):
                    contrasts[tag] = max(one.contrast, contrasts.get(tag, 0.0))
        for tag in sorted(contrasts, key=lambda tag: -contrasts[tag]):
            self._search(by_system, by_card=False, takes_narrow=True, tag=tag)

    def _promising(self, by_system: bool, by_card: bool, tag: str | None) -> tuple[list[Runs], int]:
        rows = np.flatnonzero(self._is_left) if tag is None else self._tags[tag]
        rows = rows[self._is_left[rows]]
        if not len(rows):
            return [], 0
        runs = self._timeline.series(
            self._value, rows, self._period, by_system=by_system, by_card=by_card
        )
        return promising_series(runs, self._measures * (1 if tag is None else len(self._tags)))

    def _found(
        self, runs: Runs, family: int, by_system: bool, by_card: bool, tag: str | None
    ) -> Iterator[Finding]:
        shifts = find_shifts(runs, family)
        for index, shift in enumerate(shifts):
            one = self._judged(runs, shift, shifts[index + 1 :], by_system, by_card)
            if one and tag is not None:
                one = None if one.by_card else self._of_tag(one, shift, tag)
            if one:
                yield one

    def _of_tag(self, found: Finding, shift: Shift, tag: str) -> Finding | None:
        """The finding as one of the tag's cards, if the runs without the tag stood still."""
        timeline = self._timeline
        owner = timeline.lineage if found.by_system else timeline.variant
        rows = np.flatnonzero(self._is_left & (owner == owner[found.scope.row[0]]))
        whole = timeline.series(
            self._value, rows, self._period, by_system=found.by_system, by_card=False
        )
        others = whole.take(~np.isin(whole.row, self._tags[tag]))
        others = others.between(shift.start, found.until or shift.stop)
        rest = Sides.paired(others, others.batch >= shift.at)
        if not (contrast := found.sides.contrast_with(rest, timeline.variant)):
            return None
        cards = whole.take(np.isin(timeline.version[whole.row], timeline.version[found.scope.row]))
        return replace(found, by_card=True, scope=cards, tag=tag, contrast=contrast)

    def _search(
        self, by_system: bool, *, by_card: bool, takes_narrow: bool, tag: str | None = None
    ) -> bool:
        """True where a shift was passed over because a few cards carried it."""
        pending, family = self._promising(by_system, by_card, tag)
        has_passed_over = False
        while pending:
            runs = pending.pop(0)
            every = list(self._found(runs, family, by_system, by_card, tag))
            found = [one for one in every if takes_narrow or not one.by_card]
            has_passed_over |= len(found) < len(every)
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
        self, runs: Runs, shift: Shift, later: list[Shift], by_system: bool, by_card: bool
    ) -> Finding | None:
        """A shift as a change of those who took part in it, if they are whom its series is of."""
        timeline = self._timeline
        stretch = runs.between(shift.start, shift.stop)
        if not (sides := Sides.paired(stretch, stretch.batch >= shift.at)):
            return None
        may_be_narrow = not by_card and self.measure.is_quality
        if may_be_narrow and (few := self._few_cards(stretch, sides, by_system)) is not None:
            by_card, runs = True, runs.take(np.isin(timeline.version[runs.row], few))
            sides = sides.take(np.isin(timeline.version[sides.runs.row], few))
        before, after = sides.means(timeline.card)
        if not self.measure.is_news(before, after):
            return None
        if not by_system and not sides.most_moved(timeline.lineage):
            return None
        found = Finding(by_system, by_card, runs, sides, after < before, shift.p, shift.at)
        until = self._recovery(runs, shift, later) if found.is_fall else None
        if until is None:
            return found
        stretch = runs.between(shift.start, until)
        return replace(found, sides=Sides.paired(stretch, stretch.batch >= shift.at), until=until)

    def _few_cards(self, stretch: Runs, sides: Sides, by_system: bool) -> Codes | None:
        """The card versions that moved, or None where they are most of the cards."""
        card, version = self._timeline.card, self._timeline.version
        moved = sides.carrying_cards(version)
        # A card that nobody solves, before or after, says nothing about a change.
        telling = np.unique(card[stretch.row[stretch.score > 0]])
        paired = np.intersect1d(card[sides.runs.row], telling)
        needed = max(len(paired), min(len(telling), _FAIR_SAMPLE)) if by_system else len(telling)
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
            return sides.moves(timeline.lineage) if sides else {}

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
                system = timeline.system[runs.row]
                return shift.at if np.isin(system[is_inside], system[~is_inside]).any() else None
            losses |= {model: max(losses[model], move) for model, move in moves.items() if move < 0}
        return None
