"""From one metric's paired values to a verdict, with the chance of a false alarm held to 5%."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from benchdb._stats.batch_effects import FEWEST_BATCHES, BatchEffect, History, batch_effect
from benchdb._stats.intervals import Interval
from benchdb._stats.multiplicity import Share
from benchdb._stats.paired import TIE, Layout, Paired
from benchdb._stats.permutation import Codes, Flags

# Just under 5%: a p of exactly 1 in 20, all that one card can give at three repeats, is too weak.
FALSE_ALARMS = 0.0499
# Of that, what the tests of cards, tags, variants and systems share.
PARTS_LIMIT = 0.01
# One side of the two-sided 5% with which two systems are told apart.
RIVALS_LIMIT = 0.025
SMALLEST_CHANGE = 5.0
# A difference this large is never called no change, significant or not.
LARGE_CHANGE = 20.0
COLLAPSE = 50.0
_CARDS_IN_A_COLLAPSE = 3
_MOST_COPIES = 64
# A cell can show that it broke if its runs can be shuffled in this many ways: two on each side.
_FEWEST_SHUFFLES = 6
# A slight fall of very many flaky cards also breaks a few more than chance would.
_TIMES_CHANCE = 3
# The exact test is slow, and no limit of a single card or tag lies this near the middle.
_WORTH_TESTING = 2.0


class CardPart(NamedTuple):
    """The cells that have one code in one of the cuts."""

    cut: int
    code: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    # The smallest move that matters, in points.
    tolerance: float = SMALLEST_CHANGE
    share: Share = field(default_factory=Share)
    # The cards stand for others like them, so each card or cluster counts once.
    across_cards: bool = False
    history: History | None = None
    fewest_batches: int = FEWEST_BATCHES


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    verdict: Literal["regression", "improvement", "no-change", "inconclusive"]
    # Of the whole, in the direction in which it moved; two-sided across cards.
    p: float
    limit: float
    is_significant: bool
    # Two-sided, and however small the move is.
    is_beyond_chance: bool
    # Each group, tag or CardPart that moved significantly, with its move and one-sided p.
    moved: Mapping[Hashable, tuple[float, float]]
    # The cells whose every run fell far, where those are more than chance would explain.
    broken: Paired | None
    interval: Interval | None
    batch_effect: BatchEffect | None
    doubt: Literal["too few", "unconfirmed", "collapse", "batch effect"] | None = None
    collapsed: Hashable = None
    # Runs of each card on each side that would settle a doubt; across cards, how many cards.
    needed: int | None = None


def decide(
    runs: Paired,
    groups: Mapping[Hashable, Paired],
    tags: Mapping[Hashable, Paired],
    cuts: Sequence[Codes],
    rules: Rules,
) -> Decision:
    """Tests the whole, then each group (a variant or a system), each tag, and the cards.

    A cut gives each cell a code, from 0 with no gaps. The cells of one code are of one card.
    """
    across_cards, tolerance = rules.across_cards, max(rules.tolerance - TIE, TIE)
    effect = None if across_cards else batch_effect(runs, rules.history, rules.fewest_batches)
    variance = effect.variance(runs) if effect else 0
    interval = runs.interval(across_cards=across_cards, batch_variance=variance)
    whole = runs.units if across_cards else runs
    if across_cards:
        groups, tags = ({name: own.units for name, own in of.items()} for of in (groups, tags))
        cuts = ()
    cards = _Cards(runs, cuts, max(tolerance, COLLAPSE))

    # A kind of test with too few runs to reach its limit raises no alarm, and so takes no share.
    budget = PARTS_LIMIT * rules.share.parts
    best = min((own.best_case_p for own in groups.values()), default=1.0)
    kinds = (best * max(len(groups), 1), cards.best_case_p * cards.count, cards.best_broken_p)
    tags, tests_of_tags = _testable(tags, budget)
    each = budget / max(sum(_passes(p, budget) for p in kinds) + bool(tags), 1)
    group_limit, card_limit = each / max(len(groups), 1), each / cards.count
    limit = RIVALS_LIMIT if across_cards else FALSE_ALARMS - PARTS_LIMIT
    limit *= rules.share.whole

    change, plain_p = whole.delta, _p(whole)
    p = effect.allowed_for(whole, plain_p) if effect else plain_p
    is_significant = _passes(p, limit) and abs(change) >= tolerance
    moved = {}
    for name, own, own_limit in (
        *((name, own, group_limit) for name, own in groups.items()),
        *((name, own, each / tests_of_tags) for name, own in tags.items() if _stands_out(own)),
        *((name, cards.part(name), card_limit) for name in cards.candidates(card_limit, tolerance)),
    ):
        if abs(own.delta) >= tolerance and _passes(own_p := _p(own), own_limit):
            # One model's provider can have its own bad days.
            is_group = effect and name in groups
            own_effect = batch_effect(own, rules.history) or effect if is_group else effect
            own_p = own_effect.allowed_for(own, own_p) if own_effect else own_p
            if _passes(own_p, own_limit):
                moved[name] = own.delta, own_p
    moves = [move for move, _ in moved.values()] + [change] * is_significant
    found = Decision(
        verdict="no-change",
        p=min(2 * p, 1.0) if across_cards else p,
        limit=limit,
        is_significant=is_significant,
        is_beyond_chance=_passes(p, RIVALS_LIMIT * rules.share.whole),
        moved=moved,
        broken=cards.broken(each),
        interval=interval,
        batch_effect=effect,
    )
    if found.broken or any(move < 0 for move in moves):
        return replace(found, verdict="regression")

    unsure = replace(found, verdict="inconclusive")
    for name, own in groups.items():
        if own.delta <= -cards.collapse and own.cards >= _CARDS_IN_A_COLLAPSE:
            needed = _needed_to_confirm(own, group_limit, across_cards)
            return replace(unsure, doubt="collapse", collapsed=name, needed=needed)
    # One part's rise makes no improvement of a whole that fell.
    if moves and change > -tolerance:
        return replace(found, verdict="improvement")
    if not _passes(whole.best_case_p, limit):
        return replace(unsure, doubt="too few", needed=_needed_at_best(whole, limit, across_cards))

    excludes_zero = not across_cards and interval is not None and interval.low * interval.high > 0
    if abs(change) >= tolerance and _passes(plain_p, limit):
        return replace(unsure, doubt="batch effect")
    if abs(change) >= (tolerance if excludes_zero else max(tolerance, LARGE_CHANGE)):
        needed = _needed_to_confirm(whole, limit, across_cards)
        return replace(unsure, doubt="unconfirmed", needed=needed)
    if excludes_zero and change < 0 and (worst := cards.worst_broken()):
        # A dead card among many steady ones hardly moves their mean.
        needed = _needed_to_confirm(cards.part(worst), card_limit, across_cards)
        return replace(unsure, doubt="collapse", collapsed=worst, needed=needed)
    for name, own in groups.items() if effect else ():
        if own.delta <= -max(tolerance, LARGE_CHANGE) and _passes(_p(own), group_limit):
            return replace(unsure, doubt="batch effect", collapsed=name)
    return found


def fall_in_one_part(
    whole: Paired, parts: Mapping[str, Paired], effect: BatchEffect | None, rules: Rules
) -> tuple[str, float] | None:
    """The part that fell significantly while the other runs stood still, and how far those moved.

    Parts may overlap.
    """
    candidates = []
    for name, own in parts.items():
        size, fall = len(own.rows) / len(whole.rows), own.delta
        if own.cards > 1 and size < 1 and fall <= -rules.tolerance:
            rest = (whole.delta - fall * size) / (1 - size)
            candidates.append(((rest - fall) ** 2 * size * (1 - size), name))
    if not candidates:
        return None
    own = parts[name := max(candidates)[1]]
    others = whole.take(np.setdiff1d(whole.rows, own.rows, assume_unique=True))
    if not others or abs(others.delta) >= min(rules.tolerance, -own.delta / 4):
        return None
    p = (own.units if rules.across_cards else own).p(-1)
    p = effect.allowed_for(own, p) if effect else p
    return (name, others.delta) if _passes(p, FALSE_ALARMS / len(parts)) else None


def _testable(tags: Mapping[Hashable, Paired], budget: float) -> tuple[dict[Hashable, Paired], int]:
    """Those that could reach their limit, and among how many to share it (Tarone, 1990).

    So a host of tiny tags costs a large one nothing.
    """
    best = {name: own.best_case_p for name, own in tags.items() if own.cards > 1}
    ordered = [*sorted(best.values()), 1.0, 1.0]
    tests = next(n for n in range(1, len(ordered)) if not _passes(ordered[n], budget / n))
    return {name: tags[name] for name, p in best.items() if _passes(p, budget / tests)}, tests


def _stands_out(own: Paired) -> bool:
    return bool(own.delta**2 >= _WORTH_TESTING**2 * (own.weights**2 @ own.shuffle_variance))


class _Cards:
    """Thousands of cards are sifted together, and only a few are tested one by one."""

    def __init__(self, runs: Paired, cuts: Sequence[Codes], collapse: float) -> None:
        self._runs, self._cuts, self.collapse = runs, cuts, collapse
        self._shuffles = [np.bincount(cut, runs.log_shuffles) for cut in cuts]
        self.count = max(sum(map(len, self._shuffles)), 1)
        self.best_case_p = math.exp(-max((own.max() for own in self._shuffles), default=0))

        # A cell could have broken if its lowest runs, as many as the head has, lie far below.
        self._could_break = self._is_broken = np.zeros(len(runs), bool)
        has_repeats = runs.log_shuffles > math.log(_FEWEST_SHUFFLES) - TIE
        if cuts and has_repeats.any():
            ordered = runs.value[np.lexsort((runs.value, runs.cell))]
            edge = np.cumsum(runs.sizes.sum(axis=1)) - runs.sizes[:, 0]
            self._could_break = has_repeats & (ordered[edge] - ordered[edge - 1] >= collapse)
            is_low = runs.value < ordered[edge][runs.cell]
            is_apart = np.bincount(runs.cell, is_low != runs.is_head) == 0
            self._is_broken = self._could_break & is_apart
        self.best_broken_p = math.exp(-runs.log_shuffles[self._could_break].sum())

    def part(self, name: CardPart) -> Paired:
        is_chosen: Flags = self._cuts[name.cut] == name.code
        return self._runs.of_cells(is_chosen)

    def candidates(self, limit: float, tolerance: float) -> Iterator[CardPart]:
        for index, (cut, shuffles) in enumerate(zip(self._cuts, self._shuffles, strict=True)):
            total, cells = np.abs(np.bincount(cut, self._runs.deltas)), np.bincount(cut)
            deviation = np.sqrt(np.bincount(cut, self._runs.shuffle_variance))
            is_large = (total >= tolerance * cells) & (total >= _WORTH_TESTING * deviation)
            is_possible = shuffles >= -math.log(limit) - TIE
            yield from (
                CardPart(index, int(code)) for code in np.flatnonzero(is_large & is_possible)
            )

    def broken(self, limit: float) -> Paired | None:
        """The count of broken cells has a Poisson binomial distribution over all shuffles."""
        chances = np.exp(-self._runs.log_shuffles[self._could_break])
        count = int(self._is_broken.sum())
        if count < max(2, _TIMES_CHANCE * chances.sum()):
            return None
        fewer = np.ones(1)
        for chance in chances.tolist():
            fewer = np.convolve(fewer, (1 - chance, chance))[:count]
        return self._runs.of_cells(self._is_broken) if _passes(1 - fewer.sum(), limit) else None

    def worst_broken(self) -> CardPart | None:
        if not self._is_broken.any():
            return None
        cell = np.where(self._is_broken, self._runs.deltas, 0).argmin()
        return CardPart(len(self._cuts) - 1, int(self._cuts[-1][cell]))


def _needed_at_best(whole: Paired, limit: float, across_cards: bool) -> int:
    """The least with which the clearest possible outcome would be significant."""
    if across_cards:
        return math.ceil(-math.log2(limit))
    repeats = 2
    while not _passes(math.comb(2 * repeats, repeats) ** -len(whole), limit):
        repeats += 1
    return repeats


def _needed_to_confirm(own: Paired, limit: float, across_cards: bool) -> int | None:
    """How much would be significant if further runs, or cards, went as these did."""
    if own.error_of_samples:
        return None
    if across_cards:
        for copies in range(2, _MOST_COPIES):
            means, weights = np.tile(own.cell_means, (copies, 1)), np.tile(own.weights, copies)
            if _passes(_p(Paired.of_means(means, weights, is_bounded=own.is_bounded)), limit):
                return len(own) * copies
        return None
    fewest = int(own.sizes.min(axis=1).max())
    trials = range(fewest + 1, fewest + _MOST_COPIES)
    return next((runs for runs in trials if _passes(_p(_grown(own, runs)), limit)), None)


def _grown(own: Paired, runs: int) -> Paired:
    """With at least that many values in each cell and side, spread as its own are."""
    had = own.sizes.ravel()
    gets = np.maximum(had, runs)
    side = np.repeat(np.arange(len(had)), gets)
    position = np.arange(len(side)) - (np.cumsum(gets) - gets)[side]
    chosen = (np.cumsum(had) - had)[side] + (2 * position + 1) * had[side] // (2 * gets[side])
    layout: Layout = replace(own.layout, cell=own.keys[side // 2], is_head=side % 2 == 1)
    return Paired(layout, own.value[np.lexsort((own.value, own.is_head, own.cell))][chosen])


def _p(own: Paired) -> float:
    return own.p(1 if own.delta > 0 else -1)


def _passes(p: float, limit: float) -> bool:
    # A p of exactly the limit, such as 1 in 25, must not turn on rounding.
    return p <= limit * (1 + 1e-9)
