"""Who took part in a shift: most models or a few, most cards or a few, and who came back."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchdb._stats.permutation import Codes, Flags, Floats, lower_tail
from benchdb._stats.scan import Runs, numbered, residuals
from benchdb._stats.shifts import STEP_LIMIT, on_both_sides, worth_testing

_AGREEMENT_LIMIT = 0.025
# How much better a few cards must explain a shift than all do, beyond what choosing them gains.
_GAIN_OF_FEW = 6.0
# Cards that moved less than this share of what the few did are standing still beside them.
_NEGLIGIBLE = 0.1
# A tag moved alone if the rest moved less than this share as far, by so many standard errors.
_STANDING_STILL = 1 / 3
_CLEAR_CONTRAST = 2.5


@dataclass(frozen=True, slots=True)
class Sides:
    """Runs before and after a shift, of the cells that have both.

    A method's `member` or `card` holds a code for each of the caller's rows.
    """

    runs: Runs
    is_after: Flags

    @classmethod
    def paired(cls, runs: Runs, is_after: Flags) -> "Sides":
        is_paired = on_both_sides(runs, is_after)
        return cls(runs.take(is_paired), is_after[is_paired])

    def __bool__(self) -> bool:
        return bool(len(self.is_after))

    def take(self, chosen: Flags | Codes) -> "Sides":
        return Sides(self.runs.take(chosen), self.is_after[chosen])

    def split(self, member: Codes, among: Codes) -> Iterator["Sides"]:
        """The runs of each of these members."""
        own = member[self.runs.row]
        order = np.argsort(own, kind="stable")
        starts, stops = (np.searchsorted(own[order], among, side) for side in ("left", "right"))
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
            yield self.take(order[start:stop])

    def means(self, card: Codes) -> tuple[float, float]:
        """Before and after. Cards weigh the same, as do the cells within a card."""
        cell = numbered(self.runs.cell)
        firsts = np.flatnonzero(np.diff(cell, prepend=-1))
        own = np.unique(card[self.runs.row[firsts]], return_inverse=True)[1]

        def mean(is_side: Flags) -> float:
            cells = np.bincount(cell, self.runs.score * is_side) / np.bincount(cell, is_side)
            return round(float((np.bincount(own, cells) / np.bincount(own)).mean()), 9)

        return mean(~self.is_after), mean(self.is_after)

    def moves(self, member: Codes) -> dict[int, float]:
        """After minus before, for each member."""
        sums = _Sums(self, member)
        return dict(zip(sums.members.tolist(), (sums.excess / sums.weight).tolist(), strict=True))

    def most_moved(self, member: Codes) -> bool:
        """Whether most members, such as models, moved with the whole.

        Signs alone would not do: beside one model that collapses, a steady one falls by chance half
        of the time. So the shift must also hold without the largest minority that moved most.
        """
        sums = _Sums(self, member)
        moves = sums.direction * sums.excess
        if len(moves) < 2 or 2 * np.count_nonzero(moves > 1e-9) <= len(moves):
            return False
        sizes = moves / np.sqrt(sums.squares + 1e-9)
        minority = np.argsort(-sizes, kind="stable")[: len(moves) // 2]
        rest = self.take(~np.isin(sums.member, minority))
        return rest._p(sums.direction, _AGREEMENT_LIMIT) <= _AGREEMENT_LIMIT

    def movers(self, member: Codes) -> Iterator[tuple["Sides", float]]:
        """Each member that moved with the whole on its own evidence, and its corrected p."""
        sums = _Sums(self, member)
        if len(sums.members) < 2:
            return
        tests = 2 * len(sums.members)
        z = sums.direction * sums.excess / np.sqrt(sums.variance + 1e-9)
        for own in self.split(member, sums.members[z > worth_testing(2 * STEP_LIMIT / tests)]):
            if (p := tests * own._p(sums.direction, STEP_LIMIT / tests)) <= STEP_LIMIT:
                yield own, p

    def contrast_with(self, rest: "Sides", member: Codes) -> float:
        """The z of how much further these runs moved than the rest; 0 unless they moved alone."""
        if not rest:
            return 0.0
        own, other = _Sums(self, member), _Sums(rest, member)
        moves = [own.direction * one.excess.sum() / one.weight.sum() for one in (own, other)]
        variance = sum(one.variance.sum() / one.weight.sum() ** 2 for one in (own, other))
        z = float((moves[0] - moves[1]) / math.sqrt(variance + 1e-9))
        return z if z > _CLEAR_CONTRAST and moves[1] < _STANDING_STILL * moves[0] else 0.0

    def carrying_cards(self, card: Codes) -> Codes:
        """The cards that moved: all of them, unless some clearly did and the others did not.

        The set that best explains the shift is among the heads of the list of cards by the size of
        their move.
        """
        sums = _Sums(self, card)
        moves = sums.direction * sums.excess
        order = np.argsort(-moves / sums.weight, kind="stable")
        excess, weight = np.cumsum(moves[order]), np.cumsum(sums.weight[order])
        explained = excess**2 / weight
        size = int(explained.argmax()) + 1
        few, cards = order[:size], len(order)
        unexplained = sums.squares - sums.excess**2 / sums.weight
        # With one model and one run a side, a card's move cannot be told from noise.
        if size == cards or not sums.freedom.any():
            return sums.members
        noise = max(
            unexplained[part].sum() / max(sums.freedom[part].sum(), 1) for part in (few, order)
        )
        choices = math.lgamma(cards + 1) - math.lgamma(size + 1) - math.lgamma(cards - size + 1)
        if explained[size - 1] - explained[-1] <= noise * (2 * choices + _GAIN_OF_FEW):
            return sums.members
        move_of_rest = (excess[-1] - excess[size - 1]) / (weight[-1] - weight[size - 1])
        if move_of_rest > _NEGLIGIBLE * excess[size - 1] / weight[size - 1]:
            rest = self.take(~np.isin(sums.member, few))
            if rest._p(sums.direction, _AGREEMENT_LIMIT) <= _AGREEMENT_LIMIT:
                return sums.members
        return np.sort(sums.members[few])

    def _p(self, direction: float, limit: float) -> float:
        values = -direction * self.runs.score
        return lower_tail(numbered(self.runs.cell), values, self.is_after, near=limit)


class _Sums:
    """For each member: how far its later runs lie from their cells' means, and might by chance."""

    def __init__(self, sides: Sides, member: Codes) -> None:
        cell = numbered(sides.runs.cell)
        residual, variance = residuals(cell, sides.runs.score)
        sizes, later = np.bincount(cell), np.bincount(cell, sides.is_after)
        share = (later / sizes * (1 - later / sizes))[cell]
        self.members, self.member = np.unique(member[sides.runs.row], return_inverse=True)
        self.excess = self._total(residual * sides.is_after)
        self.weight = self._total(share)
        self.variance = self._total(share * variance[cell])
        self.squares = self._total(residual * residual)
        # What is left of its runs once each cell has a mean and the member has a move.
        self.freedom = np.rint(self._total(1 - 1 / sizes[cell])) - 1
        self.direction = math.copysign(1, self.excess.sum())

    def _total(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.member, values), float)
