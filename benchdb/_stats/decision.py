"""From paired scores to a verdict, with the chance of a false alarm held to 5%."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, TypeVar

from benchdb._stats.intervals import Interval
from benchdb._stats.luck import FEWEST_BATCHES, Luck, learnt_luck
from benchdb._stats.paired import (
    Cell,
    PairedCells,
    best_case_p,
    delta,
    difference_interval,
    one_sided_p,
)
from benchdb._stats.power import detectable_drop

Name = TypeVar("Name", bound=Hashable)

# Just under 5%: a p of exactly 1 in 20, all that one card can give at three repeats, is too weak.
FALSE_ALARMS = 0.0499
# Of that, what the tests of single cards, variants and models share, where any could succeed.
PARTS_LIMIT = 0.01
# One side of the two-sided 5% with which two models are told apart.
RIVALS_LIMIT = 0.025
SMALLEST_CHANGE = 5.0
# A difference this large is never called no change, significant or not.
LARGE_CHANGE = 20.0
COLLAPSE = 50.0
_CARDS_IN_A_COLLAPSE = 3
_MOST_COPIES = 64


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision(Generic[Name]):
    verdict: Literal["regression", "improvement", "no-change", "inconclusive"]
    # Of the whole, in the direction in which it moved; two-sided across cards.
    p: float
    is_significant: bool = False
    # Two-sided, and however small the move is.
    is_beyond_chance: bool = False
    # The one-sided p of each part that moved significantly.
    moved: Mapping[Name, float] = field(default_factory=dict)
    interval: Interval | None = None
    luck: Luck | None = None
    # With no change, the drop that these runs would probably have caught, if any.
    detectable: float | None = None
    doubt: Literal["too few", "unconfirmed", "collapse", "luck"] | None = None
    collapsed: Name | None = None
    # Runs of each card on each side that would settle a doubt; across cards, how many cards.
    needed: int | None = None


def decide(
    cells: Sequence[Cell],
    groups: Mapping[Name, Sequence[Cell]],
    cards: Mapping[Name, Sequence[Cell]],
    *,
    across_cards: bool = False,
    fewest_batches: int = FEWEST_BATCHES,
) -> Decision[Name]:
    """Tests the whole, then each group (a variant or a model) and each card by itself.

    With across_cards, the cards stand for others like them, as they do when two models are
    compared: each card or cluster then counts once, however often it was repeated.
    """
    cells = runs = PairedCells.of(cells)
    luck = None if across_cards else learnt_luck(cells, fewest_batches)
    luck_variance = luck.variance(cells) if luck else 0
    interval = difference_interval(cells, across_cards=across_cards, luck_variance=luck_variance)
    if across_cards:
        cells, cards = cells.units, {}
        groups = {name: PairedCells.of(own).units for name, own in groups.items()}
    testable = _testable(cards, PARTS_LIMIT / (2 if groups else 1))
    groups_limit = PARTS_LIMIT - sum(testable.values())
    testable = _testable(groups, groups_limit) | testable
    # Luck is only estimated, so the whole then does not take over what the parts leave unused.
    limit = FALSE_ALARMS - (PARTS_LIMIT if luck else sum(testable.values()))
    limit = RIVALS_LIMIT if across_cards else limit
    change = delta(cells)
    plain_p = one_sided_p(cells, _direction(change))
    p = luck.allowed_for(cells, plain_p) if luck else plain_p
    is_significant = _passes(p, limit) and abs(change) >= SMALLEST_CHANGE

    parts = {**groups, **cards}
    # One model's provider can have its own bad days.
    lucks = {name: learnt_luck(own, fewest_batches) for name, own in groups.items()}
    moved = dict(_moved(parts, testable, lambda name: lucks.get(name) or luck))
    moves = [delta(parts[name]) for name in moved] + [change] * is_significant
    found = Decision(
        verdict="no-change",
        p=min(2 * p, 1.0) if across_cards else p,
        is_significant=is_significant,
        is_beyond_chance=_passes(p, RIVALS_LIMIT),
        moved=moved,
        interval=interval,
        luck=luck,
    )
    if any(move < 0 for move in moves):
        return replace(found, verdict="regression")

    unsure = replace(found, verdict="inconclusive")
    for name, own in groups.items():
        breadth = len(own) if across_cards else len({cell.card for cell in own})
        if delta(own) <= -COLLAPSE and breadth >= _CARDS_IN_A_COLLAPSE:
            needed = _needed_to_confirm(own, groups_limit / len(groups), across_cards)
            return replace(unsure, doubt="collapse", collapsed=name, needed=needed)
    # One part's rise makes no improvement of a whole that fell.
    if moves and change > -SMALLEST_CHANGE:
        return replace(found, verdict="improvement")
    if not _passes(best_case_p(cells), limit):
        return replace(unsure, doubt="too few", needed=_needed_at_best(cells, limit, across_cards))

    excludes_zero = not across_cards and interval is not None and interval.low * interval.high > 0
    if abs(change) >= (SMALLEST_CHANGE if excludes_zero else LARGE_CHANGE):
        if _passes(plain_p, limit):
            return replace(unsure, doubt="luck")
        needed = _needed_to_confirm(cells, limit, across_cards)
        return replace(unsure, doubt="unconfirmed", needed=needed)
    if excludes_zero and change < 0:
        # A dead card among many steady ones hardly moves their mean.
        worst = min(cards, key=lambda name: delta(cards[name]), default=None)
        if worst is not None and delta(cards[worst]) <= -COLLAPSE and _is_steady(cards[worst]):
            own_limit = PARTS_LIMIT / (2 if groups else 1) / len(cards)
            needed = _needed_to_confirm(cards[worst], own_limit, across_cards)
            return replace(unsure, doubt="collapse", collapsed=worst, needed=needed)
    # One outage among the base's batches makes their luck wide enough to excuse any fall.
    fallen = min(filter(testable.get, groups), key=lambda name: delta(groups[name]), default=None)
    if luck and fallen is not None and delta(groups[fallen]) <= -LARGE_CHANGE:
        return replace(unsure, doubt="luck", collapsed=fallen)
    drop = detectable_drop(runs, limit, SMALLEST_CHANGE, luck_variance, across_cards=across_cards)
    return replace(found, detectable=drop)


def fall_in_one_part(
    cells: Sequence[Cell],
    parts: Mapping[Name, Sequence[Cell]],
    tests: int,
    luck: Luck | None,
    *,
    across_cards: bool,
) -> tuple[Name, float] | None:
    """The part that fell significantly while the other cards stood still, and how far those moved.

    Parts hold whole cards and may overlap. `tests` is how many there were to choose from.
    """
    if not parts:
        return None
    total, change = len({cell.card for cell in cells}), delta(cells)
    candidates = []
    for name, own in parts.items():
        size, fall = len({cell.card for cell in own}), delta(own)
        elsewhere = (change * total - fall * size) / (total - size)
        is_alone = abs(elsewhere) < SMALLEST_CHANGE and abs(elsewhere) <= -fall / 4
        if size > 1 and fall <= -SMALLEST_CHANGE and is_alone:
            contrast = (elsewhere - fall) ** 2 * size * (total - size)
            candidates.append((contrast, name, elsewhere))
    if not candidates:
        return None
    _, name, elsewhere = max(candidates, key=lambda candidate: candidate[0])
    p = one_sided_p(PairedCells.of(parts[name]).units if across_cards else parts[name], -1)
    p = luck.allowed_for(parts[name], p) if luck else p
    return (name, elsewhere) if _passes(p, FALSE_ALARMS / tests) else None


def _is_steady(cells: Sequence[Cell]) -> bool:
    """Whether repeats bear a fall out: every run of the head is below every run of the base."""
    return all(len(c.base) > 1 and len(c.head) > 1 and max(c.head) < min(c.base) for c in cells)


def _testable(parts: Mapping[Name, Sequence[Cell]], family_limit: float) -> dict[Name, float]:
    """Each part's own limit. One with too few runs to reach it cannot raise a false alarm."""
    limit = family_limit / max(len(parts), 1)
    return {name: limit for name, cells in parts.items() if _passes(best_case_p(cells), limit)}


def _moved(
    parts: Mapping[Name, Sequence[Cell]],
    limits: Mapping[Name, float],
    luck_of: Callable[[Name], Luck | None],
) -> Iterator[tuple[Name, float]]:
    for name, limit in limits.items():
        change = delta(parts[name])
        if abs(change) >= SMALLEST_CHANGE:
            p = one_sided_p(parts[name], _direction(change))
            if _passes(p, limit) and (luck := luck_of(name)):
                p = luck.allowed_for(parts[name], p)
            if _passes(p, limit):
                yield name, p


def _needed_at_best(cells: Sequence[Cell], limit: float, across_cards: bool) -> int:
    """The least with which the clearest possible outcome would be significant."""
    if across_cards:
        return math.ceil(-math.log2(limit))
    repeats = 2
    while not _passes(math.comb(2 * repeats, repeats) ** -len(cells), limit):
        repeats += 1
    return repeats


def _needed_to_confirm(cells: Sequence[Cell], limit: float, across_cards: bool) -> int | None:
    """How much would be significant if further runs, or cards, went as these did."""
    direction = _direction(delta(cells))
    fewest = max(min(len(cell.base), len(cell.head)) for cell in cells)
    if across_cards:
        trials = (
            (len(cells) * copies, [Cell(None, c.base, c.head, c.share) for c in cells] * copies)
            for copies in range(2, _MOST_COPIES)
        )
    else:
        trials = (
            (
                runs,
                [Cell(c.card, _grown(c.base, runs), _grown(c.head, runs), c.share) for c in cells],
            )
            for runs in range(fewest + 1, fewest + _MOST_COPIES)
        )
    return next((n for n, more in trials if _passes(one_sided_p(more, direction), limit)), None)


def _grown(scores: Sequence[float], runs: int) -> Sequence[float]:
    """At least that many scores, spread as these are."""
    if len(scores) >= runs:
        return scores
    ordered = sorted(scores)
    return [ordered[(2 * run + 1) * len(scores) // (2 * runs)] for run in range(runs)]


def _direction(change: float) -> int:
    return 1 if change > 0 else -1


def _passes(p: float, limit: float) -> bool:
    # A p of exactly the limit, such as 1 in 25, must not turn on rounding.
    return p <= limit * (1 + 1e-9)
