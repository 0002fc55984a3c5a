"""Puts a statistical decision into words, and overrules it where the runs cannot carry it."""

from typing import NamedTuple

from benchdb._analysis.comparisons.erring import Errors
from benchdb._analysis.comparisons.matching import Match
from benchdb._analysis.comparisons.parts import Slice
from benchdb._analysis.comparisons.results import Comparison, Verdict
from benchdb._core.wording import count, some
from benchdb._stats.decision import SMALLEST_CHANGE, Decision
from benchdb._stats.paired import TIE, PairedCells, delta

# With fewer, no pattern of signs has a two-sided p of 0.05 or less.
_FEWEST_DIFFERING_CARDS = 6


class Conclusion(NamedTuple):
    verdict: Verdict
    heading: str
    reason: str


def _ruling(verdict: Verdict, reason: str) -> Conclusion:
    return Conclusion(verdict, verdict.replace("-", " ").capitalize(), reason)


def without_pairs(match: Match) -> Conclusion:
    base, head = match.base, match.head
    if not match.pairing.base_cards:
        reason = f"{base.label} has no scores to compare with, so nothing was tested."
        return _ruling("no-baseline", reason)
    if not any(run.score is not None and not run.is_oracle for run in head.runs):
        reason = f"{head.label} has no scored model runs of its own, so nothing was tested."
        return _ruling("inconclusive", reason)
    if match.pairing.runs_of_other_periods:
        return _ruling(
            "inconclusive",
            "The two never ran in the same conditions: a suite-wide change lies between them. "
            "Run both again.",
        )
    if match.are_rivals:
        reason = f"{match.name(base)} and {match.name(head)} share no card version and variant."
        return Conclusion("no-baseline", "Nothing to compare", reason)
    return _ruling(
        "no-baseline",
        f"No run of {base.label} has the same card version, variant, model and harness as one of "
        f"{head.label}, so nothing was tested.",
    )


def in_words(decision: Decision[Slice], match: Match, cards: PairedCells) -> Conclusion:
    if decision.verdict == "no-change":
        return _no_change(decision, match, cards)
    if decision.verdict == "inconclusive":
        return _inconclusive(decision, match, cards)

    change, sign = delta(cards), -1 if decision.verdict == "regression" else 1
    parts = some(part.label for part in decision.moved if sign * part.delta > 0)
    if decision.is_significant and sign * change > 0:
        finding = _movement(match, change)
        further = f"Also significant alone: {parts}." if parts else ""
    else:
        moved = f"Scores {'rose' if sign > 0 else 'fell'}"
        finding = f"{_leading(match, sign, '') if match.compared else moved} for {parts}"
        further = "The overall mean hides that."
    if match.are_rivals:
        reason = f"That is more than chance would explain, on {_breadth(cards)}. {further}"
        return Conclusion(decision.verdict, finding, reason.strip())
    return _ruling(decision.verdict, f"{finding}. {further}".strip())


def overruled(
    found: Comparison, match: Match, errors: Errors, *, is_beyond_chance: bool
) -> Conclusion:
    """Good news is said only of what was tested."""
    pairing = match.pairing
    is_quiet = found.verdict == "no-change"
    is_good = is_quiet or (found.verdict == "improvement" and not match.are_rivals)
    if is_beyond_chance and errors.flatter_the_higher:
        is_failing = errors.failure and found.verdict != "regression"
        return Conclusion(
            "inconclusive" if is_failing or is_quiet else found.verdict,
            f"{_movement(match, found.delta or 0)} where it did not err",
            "It errs more often, and those may be the runs that it would have failed.",
        )
    if pairing.pairs and found.verdict != "regression":
        if errors.failure or (is_good and errors.rise) or (is_quiet and errors.many):
            reason = "Too many runs erred for the remaining scores to stand for all of them."
            return _ruling("inconclusive", reason)
        if not match.are_rivals and 2 * found.paired_cards < pairing.base_cards:
            return _ruling(
                "inconclusive",
                f"Only {found.paired_cards:,} of the base's {count(pairing.base_cards, 'card')} "
                "could be paired. Run the others, or save a new baseline.",
            )
    is_partial = not match.are_rivals and (pairing.lost_cards or pairing.only_in_base)
    heading = f"{found.heading} in what was tested" if is_good and is_partial else found.heading
    return Conclusion(found.verdict, heading, found.reason)


def _inconclusive(decision: Decision[Slice], match: Match, cards: PairedCells) -> Conclusion:
    unit = f"shared {_unit(cards)}" if match.across_cards else "repeat"
    enough = count(decision.needed, unit) if decision.needed else f"Many more {unit}s"
    enough += "" if match.across_cards else " of each card on each side"
    movement = _movement(match, delta(cards))
    if part := decision.collapsed:
        movement = f"{_movement(match, part.delta)} for {part.label}"
    if decision.doubt == "too few":
        few = f"Too few {_unit(cards) if match.across_cards else 'run'}s"
        reason = f"{few}: no outcome could have been significant. It takes at least {enough}."
        if match.compared and abs(delta(cards)) >= SMALLEST_CHANGE:
            reason = f"{movement}, on {_breadth(cards)}. {reason}"
        if match.are_rivals:
            return Conclusion("inconclusive", f"{few} to tell", reason)
    elif decision.doubt == "luck":
        reason = (
            f"{movement}, but the base's own batches differ enough to explain that. "
            "More batches of the head would settle it, and more repeats in one batch would not."
        )
    else:
        reason = (
            f"{movement}, but on too little evidence to rule out chance. {enough} would settle it."
        )
    return _ruling("inconclusive", reason)


def _no_change(decision: Decision[Slice], match: Match, cards: PairedCells) -> Conclusion:
    is_small = abs(change := delta(cards)) < SMALLEST_CHANGE
    is_real = is_small and decision.is_beyond_chance and round(change, 1) != 0
    if is_real and match.are_rivals:
        reason = f"The gap is small, but more than chance would explain, on {_breadth(cards)}."
        return Conclusion("no-change", _movement(match, change), reason)
    if is_real:
        reason = (
            f"{_movement(match, change)}. That is more than chance would explain, but under the "
            f"{SMALLEST_CHANGE:g} points that count as a change."
        )
    elif is_small:
        reason = f"The means differ by less than {SMALLEST_CHANGE:g} points."
    else:
        reason = f"{_movement(match, change)}, which chance could explain."
    if decision.moved:
        reason += f" They rose for {some(part.label for part in decision.moved)}."
    differing = int((abs(cards.units.deltas) > TIE).sum()) if match.across_cards else 0
    if 0 < differing < _FEWEST_DIFFERING_CARDS:
        unit = _unit(cards)
        reason += f" They differ on only {count(differing, unit)}: too few {unit}s to tell apart."
    what = "gap" if match.are_rivals else "drop"
    if decision.detectable:
        reason += (
            f" These runs would have caught a {what} of about {decision.detectable:g} points "
            "four times in five."
        )
    else:
        reason += f" These runs could not be relied on to catch a {what} of any size."
    is_unclear = match.across_cards and not is_real
    return Conclusion("no-change", "No clear difference" if is_unclear else "No change", reason)


def _movement(match: Match, change: float) -> str:
    if match.compared:
        return _leading(match, change, f"{round(abs(change), 1):g} points ")
    return f"Scores {'rose' if change > 0 else 'fell'} by {abs(change):.1f} points"


def _leading(match: Match, change: float, amount: str) -> str:
    ahead, behind = (match.head, match.base) if change > 0 else (match.base, match.head)
    return f"{match.name(ahead)} scores {amount}higher than {match.name(behind)}"


def _unit(cards: PairedCells) -> str:
    return "cluster" if cards.has_clusters else "card"


def _breadth(cards: PairedCells) -> str:
    clusters = f" in {count(len(cards.units), 'cluster')}" if _unit(cards) == "cluster" else ""
    return count(len(cards), "shared card") + clusters
