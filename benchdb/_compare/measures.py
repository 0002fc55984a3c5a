"""Cost and duration. They are held to a plain threshold, not a test."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from benchdb._compare.pairing import Pair
from benchdb._compare.parts import Slice
from benchdb._compare.results import Measure

Name = Literal["cost_usd", "duration_s"]

WORDS: dict[Name, str] = {"cost_usd": "cost", "duration_s": "duration"}
# Among many cards, some are always slower by chance.
_FLAGGED_CARDS_KEPT = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    slower_percent: float = 20
    costlier_percent: float = 20
    # Those of WORDS' values that fail the gate when they are flagged.
    fail_on: Collection[str] = ()

    def percent(self, name: Name) -> float:
        return self.costlier_percent if name == "cost_usd" else self.slower_percent


DEFAULT_LIMITS = Limits()


def measures(pairs: Sequence[Pair], parts: Sequence[Slice], limits: Limits) -> list[Measure]:
    """Both over all pairs, and then each part that is flagged, with the largest rise first."""
    found = [one for name in WORDS for one in _measured(name, pairs, parts, limits.percent(name))]
    return sorted(found, key=lambda one: (1, -(one.change_percent or 0)) if one.part else (0, 0))


def _measured(
    name: Name, pairs: Sequence[Pair], parts: Sequence[Slice], limit: float
) -> Iterator[Measure]:
    amount = attrgetter(name)
    if all(amount(run) is None for pair in pairs for run in pair.head):
        return
    recorded = {}
    for pair in pairs:
        old = [value for value in map(amount, pair.base) if value is not None]
        new = [value for value in map(amount, pair.head) if value is not None]
        if old and new:
            recorded[id(pair)] = sum(old) / len(old), sum(new) / len(new)

    def means(own: Sequence[Pair]) -> tuple[float, float]:
        if len(own) == 1:
            return recorded.get(id(own[0]), (0, 0))
        both = [recorded[id(pair)] for pair in own if id(pair) in recorded] or [(0, 0)]
        return sum(old for old, _ in both) / len(both), sum(new for _, new in both) / len(both)

    def is_flagged(before: float, after: float) -> bool:
        # A duration of 0 was too short for its clock, while a cost of 0 is a fact.
        if not before:
            return name == "cost_usd" and after > 0
        return 100 * (after / before - 1) >= limit - 1e-6

    def measure(label: str | None, own: Sequence[Pair]) -> Measure:
        before, after = means(own)
        runs = (run for pair in own if id(pair) in recorded for run in (*pair.base, *pair.head))
        return Measure(
            name=name,
            part=label,
            base=before,
            head=after,
            change_percent=round(100 * (after / before - 1), 6) if before else None,
            is_flagged=is_flagged(before, after),
            is_estimated=name == "cost_usd" and any(run.is_cost_estimated for run in runs),
        )

    if not recorded:
        return
    yield measure(None, pairs)
    cards = []
    for part in parts:
        before, after = means(part.pairs)
        if len(part.pairs) < len(pairs) and is_flagged(before, after):
            if "card" in part.fields:
                cards.append((before / after, part))
            else:
                yield measure(part.label, part.pairs)
    for _, card in sorted(cards, key=lambda both: both[0])[:_FLAGGED_CARDS_KEPT]:
        yield measure(card.label, card.pairs)
