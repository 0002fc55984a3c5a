"""Puts a statistical decision into words, and overrules it where the runs cannot carry it."""

from collections.abc import Sequence
from typing import NamedTuple

from benchdb._compare.pairing import Pairing
from benchdb._compare.parts import Slice
from benchdb._compare.results import Verdict
from benchdb._compare.sides import Side
from benchdb._core.wording import count, some
from benchdb._stats.decision import SMALLEST_CHANGE, Decision
from benchdb._stats.paired import TIE, Cell, card_means, delta

# With fewer, no pattern of signs has a two-sided p of 0.05 or less.
_FEWEST_DIFFERING_CARDS = 6


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str


def without_pairs(base: Side, head: Side, pairing: Pairing) -> Ruling:
    if not pairing.base_cards:
        return Ruling(
            "no-baseline", f"{base.label} has no scores to compare with, so nothing was tested."
        )
    if not any(run.score is not None and not run.is_oracle for run in head.runs):
        return Ruling(
            "inconclusive",
            f"{head.label} has no scored model runs of its own, so nothing was tested.",
        )
    if pairing.runs_of_other_periods:
        return Ruling(
            "inconclusive",
            "The two never ran in the same conditions: a suite-wide change lies between them. "
            "Run both again.",
        )
    return Ruling(
        "no-baseline",
        f"No run of {base.label} has the same card version, variant, model and harness as one of "
        f"{head.label}, so nothing was tested.",
    )


def in_words(decision: Decision[Slice], cells: Sequence[Cell], *, across_cards: bool) -> Ruling:
    change = delta(cells)
    movement = f"{'rose' if change > 0 else 'fell'} by {abs(change):.1f} points"
    if across_cards:
        movement = f"are {abs(change):.1f} points {'higher' if change > 0 else 'lower'} in the head"

    if decision.verdict in ("regression", "improvement"):
        sign, verb = (-1, "fell") if decision.verdict == "regression" else (1, "rose")
        parts = some(part.label for part in decision.moved if sign * delta(part.cells) > 0)
        if decision.is_significant and sign * change > 0:
            reason = f"Scores {movement}." + (f" Also significant alone: {parts}." if parts else "")
        else:
            reason = f"Scores {verb} for {parts}, which the overall mean hides."
        return Ruling(decision.verdict, reason)

    if decision.verdict == "inconclusive":
        unit = "shared card" if across_cards else "repeat"
        enough = count(decision.needed, unit) if decision.needed else f"Many more {unit}s"
        enough += "" if across_cards else " of each card on each side"
        if decision.doubt == "too few":
            few = "Too few cards" if across_cards else "Too few runs"
            reason = f"{few}: no outcome could have been significant. It takes at least {enough}."
        else:
            if decision.collapsed is not None:
                fall = -delta(decision.collapsed.cells)
                movement = f"fell by {fall:.1f} points for {decision.collapsed.label}"
            reason = (
                f"Scores {movement}, but on too little evidence to rule out chance. "
                f"{enough} would settle it."
            )
        return Ruling("inconclusive", reason)

    if abs(change) < SMALLEST_CHANGE:
        reason = f"The means differ by less than {SMALLEST_CHANGE:g} points."
    else:
        reason = f"Scores {movement}, which chance could explain."
    if decision.moved:
        reason += f" They rose for {some(part.label for part in decision.moved)}."
    differing = sum(abs(card.delta) > TIE for card in card_means(cells))
    if across_cards and 0 < differing < _FEWEST_DIFFERING_CARDS:
        reason += f" They differ on only {count(differing, 'card')}: too few cards to tell apart."
    return Ruling("no-change", reason)
