"""Chooses the runs that would do most to settle who leads.

It is a race: everyone who could still lead runs the same cards, and drops out once shown behind.
Repeats come last, since a card that has not been run says more than one that has.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from benchdb._stats.cells import NO_VERSION, Cells, Indexes, Mask, Numbers
from benchdb._stats.contests import trails

# So many cards can stand for those that still wait, where the runner-up trails on them.
_CARDS_IN_A_SAMPLE = 30
# A system this many standard errors behind waits for the best two, who may yet show it to be out.
_LAG = 1.5
# Running a card once more is no remedy where it has only erred this often.
HOPELESS_ERRORS = 3
_REPEATS_AT_ONCE = 3
_SEVERAL = 3
# What a single run is taken to vary by, and a repeated one at least.
_UNKNOWN_VARIANCE, _LEAST_VARIANCE = 2500.0, 100.0


class Why(Enum):
    NEW_VERSION = auto()
    UNRANKED = auto()
    ESTIMATED = auto()
    WAITING = auto()
    PARTS_THEM = auto()
    NOISY = auto()


class NextRun(NamedTuple):
    system: int
    card: int
    why: Why


class Placing(NamedTuple):
    """A system's row of `overall`. All None for an unranked one."""

    rank: int | None
    vs_leader: str | None
    lead: str | None
    mean: float | None
    mean_with_errors: float | None
    is_retired: bool = False


@dataclass(frozen=True, slots=True)
class Board:
    """A row for each system and a column for each card, at the version that a new run would get."""

    runs: Indexes
    missing: Indexes
    errors: Indexes
    mean: Numbers
    variance: Numbers

    @classmethod
    def of(cls, cells: Cells, systems: int, current: Indexes) -> "Board":
        own, shape = cells.take(cells.version == current[cells.card]), (systems, len(current))
        runs, missing, errors = np.zeros((3, *shape), np.int64)
        board = cls(runs, missing, errors, np.full(shape, np.nan), np.zeros(shape))
        for name in cls.__slots__:
            getattr(board, name)[own.system, own.card] = getattr(own, name)
        return board

    @property
    def pending(self) -> Indexes:
        """Runs that were made and wait for a score. A plan does not ask for them again."""
        return self.missing - self.errors


class Race:
    """`ranking` and `current` hold a version for each card. Cards are tried in their order."""

    def __init__(
        self,
        board: Board,
        places: Sequence[Placing],
        ranking: Indexes,
        current: Indexes,
        can_run: Mask,
    ) -> None:
        self._board, self._can_run = board, can_run
        self._is_waiting, self._is_up_to_date = ranking == NO_VERSION, ranking == current
        self._ranks = np.array([place.rank or math.inf for place in places])
        self._is_ranked = np.isfinite(self._ranks)
        words = np.array([place.vs_leader or "" for place in places])
        self.leader = int(self._ranks.argmin()) if self._is_ranked.any() else None
        self._lead = None if self.leader is None else places[self.leader].lead
        deficits = (np.nan if self.leader is None else board.mean[self.leader]) - board.mean
        self.is_out = (words == "behind") | (~self._is_ranked & trails(deficits))
        self.is_out |= np.array([place.is_retired for place in places])
        self._lags = self._is_ranked & (self._ranks > 2) & trails(deficits, errors=_LAG)
        self._is_undecided = words == "unknown"
        if self.leader is not None and self._lead == "qualified":
            # No repeat parts the leader from a rival that its errors alone keep in the race.
            floor = places[self.leader].mean_with_errors or 0
            self._is_undecided &= np.array([(place.mean or 0) < floor for place in places])
        if self._lead == "unknown" and not self._is_undecided.any():
            self._is_undecided = words == "leader"
        self.is_hopeless = (board.runs == 0) & (board.errors >= HOPELESS_ERRORS) & can_run
        self.is_newcomer = ~self._is_ranked & ~self.is_out
        self._is_won = False
        if self._lead == "clear" and not self.is_newcomer.any():
            runner_up = np.argsort(self._ranks, kind="stable")[1]
            self._is_won = bool(trails(deficits, cards=_CARDS_IN_A_SAMPLE)[runner_up])

    def is_settled(self) -> bool:
        """Every other system is shown to be behind or close, and no run is left to make."""
        is_decided = self._lead in ("clear", "close") and not self.is_newcomer.any()
        return is_decided and next(self.choices(), None) is None

    def choices(self) -> Iterator[NextRun]:
        """The most useful first."""
        if len(self._ranks) < 2:
            return
        board, is_in = self._board, ~self.is_out
        is_missing = (board.runs + board.pending == 0) & self._can_run & ~self.is_hopeless
        # A version ranks once two systems have scored it, so the runner-up may have to help.
        opens = is_in.copy()
        if opens.sum() < 2:
            opens[np.argsort(self._ranks, kind="stable")[:2]] = True
        has_run = board.runs + board.pending > 0
        lacks_a_second = (has_run | (is_missing & is_in[:, None])).sum(axis=0) < 2
        to_open = is_missing & opens[:, None] & (is_in[:, None] | lacks_a_second)
        is_old = ~self._is_waiting & ~self._is_up_to_date
        yield from self._by_card(to_open & is_old, Why.NEW_VERSION)
        fills = is_in if self._lead != "clear" else self.is_newcomer
        to_fill = is_missing & fills[:, None] & self._is_up_to_date
        for turn in (~self._lags[:, None], self._lags[:, None]):
            for choice in self._by_card(to_fill & turn, Why.ESTIMATED):
                yield (
                    choice if self._is_ranked[choice.system] else choice._replace(why=Why.UNRANKED)
                )
            if not self._is_won:
                yield from self._by_card(to_open & self._is_waiting & turn, Why.WAITING)
        yield from self._repeats()

    def _by_card(self, is_wanted: Mask, why: Why) -> Iterator[NextRun]:
        """Cards that most systems have run come first, since each run there makes most pairs.

        Those on which several all scored the same come last, since they seldom part any.
        """
        have_run, mean = (self._board.runs > 0).sum(axis=0), self._board.mean
        is_level = (have_run >= _SEVERAL) & (np.fmax.reduce(mean) == np.fmin.reduce(mean))
        order = np.lexsort((-have_run, is_level))
        systems = np.argsort(self._ranks, kind="stable")
        cards, rows = np.nonzero(is_wanted[systems][:, order].T)
        for card, system in zip(order[cards].tolist(), systems[rows].tolist(), strict=True):
            yield NextRun(system, card, why)

    def _repeats(self) -> Iterator[NextRun]:
        """By how much each would narrow the gap's interval; a card that parts two counts more."""
        if self.leader is None or not self._is_undecided.any():
            return
        board = self._board
        systems = np.union1d(np.flatnonzero(self._is_undecided), [self.leader])
        apart = np.nan_to_num(np.abs(board.mean[systems] - board.mean[self.leader]))
        apart[systems == self.leader] = apart.max(axis=0)
        runs = board.runs[systems]
        variance = np.where(runs > 1, board.variance[systems] + _LEAST_VARIANCE, _UNKNOWN_VARIANCE)
        then = np.maximum(runs, 1) + np.arange(_REPEATS_AT_ONCE)[:, None, None]
        gain = variance * (1 + apart / 100) / (then * (then + 1))
        gain *= np.arange(_REPEATS_AT_ONCE)[:, None, None] >= board.pending[systems]
        gain = (gain * ((runs > 0) & self._is_up_to_date & self._can_run)).transpose(0, 2, 1)
        order = np.argsort(-gain, axis=None, kind="stable")[: np.count_nonzero(gain)]
        _, cards, rows = np.unravel_index(order, gain.shape)
        for card, row in zip(cards.tolist(), rows.tolist(), strict=True):
            yield NextRun(
                int(systems[row]), card, Why.PARTS_THEM if apart[row, card] else Why.NOISY
            )
