"""The difference between two sides that ran the same cards, with its interval and p-value."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter, mul

import numpy as np

from benchdb._stats.intervals import Interval, student_quantile
from benchdb._stats.permutation import Codes, Floats, lower_tail, smallest_p

# Means that differ by less than this differ by rounding.
TIE = 1e-9


class Cell:
    """Scores of runs that differ in nothing but their side. Each side has at least one."""

    __slots__ = ("base", "base_mean", "batches", "card", "cluster", "head", "head_mean", "share")

    def __init__(
        self,
        card: Hashable,
        base: Sequence[float],
        head: Sequence[float],
        share: float = 1.0,
        cluster: Hashable = None,
    ) -> None:
        self.card = card
        self.base = base
        self.head = head
        # Its part in its card's mean, against that card's other cells.
        self.share = share
        # Equal for cards that are not independent, such as the questions on one passage.
        self.cluster = cluster
        # The batch of each of the base's scores and of the head's, where their luck can be learnt.
        self.batches: tuple[Sequence[Hashable], Sequence[Hashable]] = (), ()
        self.base_mean = math.fsum(base) / len(base)
        self.head_mean = math.fsum(head) / len(head)

    @property
    def squares(self) -> list[float]:
        """Each side's sum of squared distances from its mean."""
        sides = (self.base, self.base_mean), (self.head, self.head_mean)
        return [math.dist(scores, [mean] * len(scores)) ** 2 for scores, mean in sides]

    @property
    def delta(self) -> float:
        return self.head_mean - self.base_mean


class PairedCells(tuple[Cell, ...]):
    """Remembers what is worked out from its cells, of which there may be thousands.

    The functions below take any sequence of cells, and are quicker when given the same Cells again.
    """

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> "PairedCells":
        return cells if isinstance(cells, PairedCells) else cls(cells)

    @cached_property
    def has_one_a_card(self) -> bool:
        return len(set(map(attrgetter("card"), self))) == len(self)

    @cached_property
    def has_clusters(self) -> bool:
        return set(map(attrgetter("cluster"), self)) != {None}

    @cached_property
    def weights(self) -> list[float]:
        """Each cell's part in the mean, in which cards weigh the same."""
        if self.has_one_a_card:
            return [1 / len(self)] * len(self)
        shares: dict[Hashable, float] = defaultdict(float)
        for cell in self:
            shares[cell.card] += cell.share
        return [cell.share / shares[cell.card] / len(shares) for cell in self]

    @cached_property
    def means(self) -> tuple[float, float]:
        base, head = (
            math.fsum(map(mul, map(attrgetter(side), self), self.weights)) / math.fsum(self.weights)
            for side in ("base_mean", "head_mean")
        )
        return base, head

    @cached_property
    def deltas(self) -> Floats:
        return np.array([cell.head_mean - cell.base_mean for cell in self])

    @cached_property
    def sizes(self) -> Codes:
        """A row for each cell: its runs in the base and in the head."""
        return np.array([[len(cell.base) for cell in self], [len(cell.head) for cell in self]]).T

    @cached_property
    def scores(self) -> Floats:
        """Cell by cell, the base's and then the head's."""
        sides = chain.from_iterable(map(attrgetter("base", "head"), self))
        return np.fromiter(chain.from_iterable(sides), float)

    @property
    def is_pass_or_fail(self) -> bool:
        return bool(((self.scores == 0) | (self.scores == 100)).all())

    # These two are not cached, since holding itself would leave it all to the garbage collector.
    @property
    def card_means(self) -> "PairedCells":
        """One cell a card, of one mean a side. Shuffling these flips the differences' signs."""
        is_so = not self or (self.has_one_a_card and self.sizes.max() == 1)
        return self if is_so else self._by_card

    @property
    def units(self) -> "PairedCells":
        """As card_means, but a cluster's cards make one cell, which weighs as much as they do."""
        return self._by_cluster if self.has_clusters else self.card_means

    @cached_property
    def _by_card(self) -> "PairedCells":
        by_card = defaultdict(list)
        for cell in self:
            by_card[cell.card].append(cell)
        return PairedCells(_merged(own, card, 1.0) for card, own in by_card.items())

    @cached_property
    def _by_cluster(self) -> "PairedCells":
        by_unit = defaultdict(list)
        for card in self.card_means:
            by_unit[card.cluster, card.card if card.cluster is None else None].append(card)
        return PairedCells(_merged(own, None, len(own)) for own in by_unit.values())


def _merged(cells: Sequence[Cell], card: Hashable, share: float) -> Cell:
    base, head = means(cells)
    return Cell(card, [base], [head], share, cells[0].cluster)


def means(cells: Sequence[Cell]) -> tuple[float, float]:
    """The base's and the head's mean, with cards weighted equally."""
    if len(cells) == 1:
        return cells[0].base_mean, cells[0].head_mean
    return PairedCells.of(cells).means


def delta(cells: Sequence[Cell]) -> float:
    """Head minus base, with cards weighted equally."""
    base, head = means(cells)
    return round(head - base, 9) + 0.0


def one_sided_p(cells: Sequence[Cell], direction: int) -> float:
    """The chance of a fall (direction -1) or a rise (+1) this large, if nothing had changed."""
    cells = PairedCells.of(cells)
    sizes, scores = cells.sizes, cells.scores
    index = np.repeat(np.arange(len(cells)), sizes.sum(axis=1))
    is_head = np.repeat(np.tile([False, True], len(cells)), sizes.ravel())
    # How far the overall difference moves for each point that passes from base to head.
    leverage = np.array(cells.weights) * (1 / sizes).sum(axis=1)
    return lower_tail(index, -direction * scores * (leverage / leverage.max())[index], is_head)


def best_case_p(cells: Sequence[Cell]) -> float:
    """The lowest one-sided p that any outcome of this many runs could give."""
    return smallest_p([len(cell.base) for cell in cells], [len(cell.head) for cell in cells])


def difference_interval(
    cells: Sequence[Cell], *, across_cards: bool, luck_variance: float = 0
) -> Interval | None:
    """Student's 95% interval for the difference; None where nothing shows how much runs vary.

    With across_cards it allows for the choice of cards, and otherwise only for the runs.
    """
    cells = PairedCells.of(cells)
    weights, fewer = np.array(cells.weights), cells.sizes.min(axis=1)
    centre = delta(cells)
    if not across_cards and fewer.min() > 1:
        variance, freedom = _variance_of_repeats(cells, cells.weights)
    else:
        parts = cells.units if across_cards else cells
        if len(parts) < 2:
            return None
        freedom = len(parts) - 1
        distances = (parts.deltas - centre) * parts.weights
        variance = float((distances**2).sum()) * len(parts) / freedom
    if variance < TIE or cells.is_pass_or_fail:
        # A few passes and failures often agree by luck. Allow for one more going the other way.
        variance += float(np.mean((100 * weights / fewer) ** 2))
    reach = student_quantile(freedom) * math.sqrt(variance + luck_variance)
    return Interval(max(centre - reach, -100.0), min(centre + reach, 100.0))


def _variance_of_repeats(cells: Sequence[Cell], weights: Sequence[float]) -> tuple[float, int]:
    """The difference's variance, and its degrees of freedom by Welch and Satterthwaite."""
    total = spread = 0.0
    for cell, weight in zip(cells, weights, strict=True):
        for scores, squares in zip((cell.base, cell.head), cell.squares, strict=True):
            freedom = len(scores) - 1
            part = weight**2 * squares / freedom / len(scores)
            total += part
            spread += part**2 / freedom
    if total < TIE:
        return 0.0, sum(len(cell.base) + len(cell.head) - 2 for cell in cells)
    return total, max(round(total**2 / spread), 1)
