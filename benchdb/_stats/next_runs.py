"""Chooses the runs that would do most to settle who leads.

It is a race: everyone who could still lead runs the same cards, and drops out once shown behind.
Repeats come last, since a card that has not been run says more than one that has.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from benchdb._stats.cells import NO_VERSION, Cells, Indexes, Mask, Numbers

# A model with no rank yet drops out at this many standard errors behind, on so many shared cards.
_DEFICIT = 2.6
_CARDS_TO_DROP_OUT = 10
# Running a card once more is no remedy where it has only erred this often.
HOPELESS_ERRORS = 3
_REPEATS_AT_ONCE = 3
# What a single run is taken to vary by, and a repeated one at least.
_UNKNOWN_VARIANCE, _LEAST_VARIANCE = 2500.0, 100.0
_POWER = 0.8
_MOST_REPEATS = 100


class Why(Enum):
    NEW_VERSION = auto()
    UNRANKED = auto()
    ESTIMATED = auto()
    WAITING = auto()
    PARTS_THEM = auto()
    NOISY = auto()


class Choice(NamedTuple):
    model: int
    card: int
    why: Why


class Place(NamedTuple):
    """A model's row of `overall`. All None for an unranked one."""

    rank: int | None
    vs_leader: str | None
    lead: str | None


@dataclass(frozen=True, slots=True)
class Board:
    """A row for each model and a column for each card, at the version that a new run would get."""

    runs: Indexes
    errors: Indexes
    mean: Numbers
    variance: Numbers

    @classmethod
    def of(cls, cells: Cells, models: int, current: Indexes) -> "Board":
        own, shape = cells.take(cells.version == current[cells.card]), (models, len(current))
        board = cls(
            np.zeros(shape, int), np.zeros(shape, int), np.full(shape, np.nan), np.zeros(shape)
        )
        for name in cls.__slots__:
            getattr(board, name)[own.model, own.card] = getattr(own, name)
        return board


class Race:
    """`ranking` and `current` hold a version for each card. Cards are tried in their order."""

    def __init__(
        self,
        board: Board,
        places: Sequence[Place],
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
        self.is_out = (words == "behind") | (~self._is_ranked & self._trails())
        self._is_undecided = words == "unknown"
        if self._lead == "unknown" and not self._is_undecided.any():
            self._is_undecided = words == "leader"
        self.is_hopeless = (board.runs == 0) & (board.errors >= HOPELESS_ERRORS) & can_run
        self.is_newcomer = ~self._is_ranked & ~self.is_out

    def is_settled(self) -> bool:
        """Every other model is shown to be behind or close, and no card waits for a run."""
        is_decided = self._lead in ("clear", "close") and not self.is_newcomer.any()
        return is_decided and next(self.choices(), None) is None

    def choices(self) -> Iterator[Choice]:
        """The most useful first."""
        if len(self._ranks) < 2:
            return
        board, is_in = self._board, ~self.is_out
        is_missing = (board.runs == 0) & self._can_run & ~self.is_hopeless
        # A version ranks once two models have scored it, so the runner-up may have to help.
        opens = is_in.copy()
        if opens.sum() < 2:
            opens[np.argsort(self._ranks, kind="stable")[:2]] = True
        lacks_a_second = ((board.runs > 0) | (is_missing & is_in[:, None])).sum(axis=0) < 2
        to_open = is_missing & opens[:, None] & (is_in[:, None] | lacks_a_second)
        is_old = ~self._is_waiting & ~self._is_up_to_date
        yield from self._by_card(to_open & is_old, Why.NEW_VERSION)
        fills = is_in if self._lead != "clear" else self.is_newcomer
        for choice in self._by_card(
            is_missing & fills[:, None] & self._is_up_to_date, Why.ESTIMATED
        ):
            yield choice if self._is_ranked[choice.model] else choice._replace(why=Why.UNRANKED)
        yield from self._by_card(to_open & self._is_waiting, Why.WAITING)
        yield from self._repeats()

    def _by_card(self, is_wanted: Mask, why: Why) -> Iterator[Choice]:
        """Cards that most models have run come first, since each run there makes most pairs."""
        order = np.argsort(-(self._board.runs > 0).sum(axis=0), kind="stable")
        models = np.argsort(self._ranks, kind="stable")
        cards, rows = np.nonzero(is_wanted[models][:, order].T)
        for card, model in zip(order[cards].tolist(), models[rows].tolist(), strict=True):
            yield Choice(model, card, why)

    def _repeats(self) -> Iterator[Choice]:
        """By how much each would narrow the gap's interval; a card that parts two counts more."""
        if self.leader is None or not self._is_undecided.any():
            return
        board = self._board
        models = np.union1d(np.flatnonzero(self._is_undecided), [self.leader])
        apart = np.nan_to_num(np.abs(board.mean[models] - board.mean[self.leader]))
        apart[models == self.leader] = apart.max(axis=0)
        runs = board.runs[models]
        variance = np.where(runs > 1, board.variance[models] + _LEAST_VARIANCE, _UNKNOWN_VARIANCE)
        then = np.maximum(runs, 1) + np.arange(_REPEATS_AT_ONCE)[:, None, None]
        gain = variance * (1 + apart / 100) / (then * (then + 1))
        gain = (gain * ((runs > 0) & self._is_up_to_date & self._can_run)).transpose(0, 2, 1)
        order = np.argsort(-gain, axis=None, kind="stable")[: np.count_nonzero(gain)]
        _, cards, rows = np.unravel_index(order, gain.shape)
        for card, row in zip(cards.tolist(), rows.tolist(), strict=True):
            yield Choice(int(models[row]), card, Why.PARTS_THEM if apart[row, card] else Why.NOISY)

    def _trails(self) -> Mask:
        """Which models are clearly behind the leader on the cards that both have run."""
        if self.leader is None:
            return np.zeros(len(self._ranks), bool)
        deficit = self._board.mean[self.leader] - self._board.mean
        shared = (~np.isnan(deficit)).sum(axis=1)
        # The sum of squares is the variance of the sum under flips of sign.
        total, squares = np.nansum(deficit, axis=1), np.nansum(deficit**2, axis=1)
        return np.asarray((shared >= _CARDS_TO_DROP_OUT) & (total > _DEFICIT * np.sqrt(squares)))


def repeats_to_catch(
    drop: float,
    level: Numbers,
    noise: Numbers,
    *,
    is_pass_or_fail: bool,
    limit: float,
    least: float,
) -> int | None:
    """Runs of each card a side, at which a test at `limit` catches a drop four times in five.

    `level` and `noise` are each card's mean and the variance of one run. All cards fall in
    proportion, and a drop under `least` is ignored. None where no sensible number would do.
    """
    if drop <= least or drop > level.mean():
        return None
    lost, cards = drop / level.mean(), len(level)
    after = (1 - lost) ** 2 * noise + 100 * lost * (1 - lost) * level if is_pass_or_fail else noise
    significant, likely = -NormalDist().inv_cdf(limit), NormalDist().inv_cdf(_POWER)
    for repeats in range(1, _MOST_REPEATS + 1):
        variance = float((noise + after).mean()) / repeats / cards
        # Shuffling mixes the sides, so the test takes part of the drop itself for noise.
        shuffled = variance + float(((lost * level) ** 2).mean()) / (2 * repeats - 1) / cards
        half_step = 100 / repeats / cards if is_pass_or_fail else 0
        bar = max(significant * math.sqrt(shuffled) + half_step, least)
        orders = cards * math.log(math.comb(2 * repeats, repeats))
        if orders > -math.log(limit) and drop >= bar + likely * math.sqrt(variance):
            return repeats
    return None
