"""The difference between two sides that ran the same cards, with its interval and p-value."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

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


def means(cells: Sequence[Cell]) -> tuple[float, float]:
    """The base's and the head's mean, with cards weighted equally."""
    if len(cells) == 1:
        return cells[0].base_mean, cells[0].head_mean
    weights = weights_of(cells)
    return (
        fmean([cell.base_mean for cell in cells], weights),
        fmean([cell.head_mean for cell in cells], weights),
    )


def delta(cells: Sequence[Cell]) -> float:
    """Head minus base, with cards weighted equally."""
    base, head = means(cells)
    return round(head - base, 9) + 0.0


def card_means(cells: Iterable[Cell]) -> list[Cell]:
    """One cell a card, of one mean a side. Shuffling these flips the signs of the differences."""
    by_card = defaultdict(list)
    for cell in cells:
        by_card[cell.card].append(cell)
    return [_merged(own, card, 1.0) for card, own in by_card.items()]


def units(cells: Iterable[Cell]) -> list[Cell]:
    """As card_means, but the cards of a cluster make one cell, which weighs as much as they do."""
    cards = card_means(cells)
    if all(card.cluster is None for card in cards):
        return cards
    by_unit = defaultdict(list)
    for card in cards:
        by_unit[card.cluster, card.card if card.cluster is None else None].append(card)
    return [_merged(own, None, len(own)) for own in by_unit.values()]


def _merged(cells: Sequence[Cell], card: Hashable, share: float) -> Cell:
    first = cells[0]
    if len(cells) == len(first.base) == len(first.head) == 1 and first.card == card:
        return first
    base, head = means(cells)
    return Cell(card, [base], [head], share, first.cluster)


def one_sided_p(cells: Sequence[Cell], direction: int) -> float:
    """The chance of a fall (direction -1) or a rise (+1) this large, if nothing had changed."""
    sizes = sizes_of(cells)
    index = np.repeat(np.arange(len(cells)), sizes.sum(axis=1))
    is_head = np.repeat(np.tile([False, True], len(cells)), sizes.ravel())
    scores = scores_of(cells)
    # How far the overall difference moves for each point that passes from base to head.
    leverage = np.array(weights_of(cells)) * (1 / sizes).sum(axis=1)
    return lower_tail(index, -direction * scores * (leverage / leverage.max())[index], is_head)


def two_sided_p(cells: Sequence[Cell]) -> float:
    return min(2 * one_sided_p(cells, 1 if delta(cells) > 0 else -1), 1.0)


def best_case_p(cells: Sequence[Cell]) -> float:
    """The lowest one-sided p that any outcome of this many runs could give."""
    return smallest_p([len(cell.base) for cell in cells], [len(cell.head) for cell in cells])


def difference_interval(
    cells: Sequence[Cell], *, across_cards: bool, luck_variance: float = 0
) -> Interval | None:
    """Student's 95% interval for the difference; None where nothing shows how much runs vary.

    With across_cards it allows for the choice of cards, and otherwise only for the runs.
    """
    weights, fewer = np.array(weights_of(cells)), sizes_of(cells).min(axis=1)
    centre = delta(cells)
    if not across_cards and fewer.min() > 1:
        variance, freedom = _variance_of_repeats(cells, weights.tolist())
    else:
        parts = units(cells) if across_cards else cells
        if len(parts) < 2:
            return None
        freedom = len(parts) - 1
        distances = np.array([part.delta - centre for part in parts]) * weights_of(parts)
        variance = float((distances**2).sum()) * len(parts) / freedom
    if variance < TIE or is_pass_or_fail(scores_of(cells)):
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


def weights_of(cells: Sequence[Cell]) -> list[float]:
    """Each cell's part in the mean."""
    if len({cell.card for cell in cells}) == len(cells):
        return [1 / len(cells)] * len(cells)
    shares: dict[Hashable, float] = defaultdict(float)
    for cell in cells:
        shares[cell.card] += cell.share
    return [cell.share / shares[cell.card] / len(shares) for cell in cells]


def sizes_of(cells: Sequence[Cell]) -> Codes:
    """A row for each cell: its runs in the base and in the head."""
    return np.array([[len(cell.base) for cell in cells], [len(cell.head) for cell in cells]]).T


def scores_of(cells: Sequence[Cell]) -> Floats:
    """Cell by cell, the base's and then the head's."""
    return np.array(
        [score for cell in cells for side in (cell.base, cell.head) for score in side], float
    )


def is_pass_or_fail(scores: Floats) -> bool:
    return bool(((scores == 0) | (scores == 100)).all())
