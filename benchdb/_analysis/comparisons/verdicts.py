"""Puts statistical decisions into words: one sentence for the verdict, and then its reason."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchdb._analysis.comparisons.deciding import Tested
from benchdb._analysis.comparisons.pairing import Pairing
from benchdb._analysis.comparisons.results import Verdict
from benchdb._core.wording import count, some
from benchdb._stats.paired import TIE, Paired

# With fewer, no pattern of signs has a two-sided p of 0.05 or less.
_FEWEST_DIFFERING_CARDS = 6
_CLOCK_JITTER_S = 0.01
_BEYOND_CHANCE = "That is more than chance would explain"
_NOTHING_TESTED = "Nothing was tested"


class Conclusion(NamedTuple):
    verdict: Verdict
    heading: str
    reason: str
    # It moved clearly for the worse, or in a way that cannot be judged.
    is_alarm: bool = False


def without_pairs(pairing: Pairing) -> Conclusion:
    base, head = pairing.base, pairing.head
    if not base.has_scores:
        reason = f"{base.label} has no scores to compare with."
        return Conclusion("no-baseline", _NOTHING_TESTED, reason)
    if not head.has_scores:
        reason = f"{head.label} has no scored runs of its own."
        return Conclusion("inconclusive", _NOTHING_TESTED, reason)
    if pairing.are_rivals:
        reason = f"{pairing.name(base)} and {pairing.name(head)} share no card version and variant."
        return Conclusion("no-baseline", "Nothing to compare", reason)
    shared = "metric" if pairing.is_pair.any() else "card version, variant and system"
    reason = f"No run of {base.label} has the same {shared} as one of {head.label}."
    return Conclusion("no-baseline", _NOTHING_TESTED, reason)


def conclusion(one: Tested) -> Conclusion:
    subject = one.scale.subject
    if not one.paired:
        is_new = bool(np.isnan(one.scale.points[~one.pairing.layout.is_head]).all())
        verdict: Verdict = "no-baseline" if is_new else "inconclusive"
        return Conclusion(verdict, f"{subject} was not tested", "No card has it on both sides.")
    if one.metric.question:
        heading = f"{subject} cannot be judged, since its scale is in question"
        return Conclusion("inconclusive", heading, one.metric.question, is_alarm=True)
    verdict = one.decision.verdict
    if verdict != "no-change" and not one.can_fail and (why := _not_worth_a_warning(one)):
        return Conclusion("no-change", f"{movement(one)}, {why}", f"That is on {_breadth(one)}.")
    if verdict == "no-change":
        return Conclusion(verdict, *_no_change(one))
    if verdict == "inconclusive":
        # A rise in cost that too few runs can test must not go unmentioned.
        is_large = one.paired.delta <= TIE - one.rules.tolerance and not one.is_in_verdict
        return Conclusion(
            verdict, *_inconclusive(one), is_large and one.decision.doubt != "batch effect"
        )
    heading, reason = _clear(one)
    if one.metric.better is None:
        reason += (
            " Nothing says whether that is good or bad: in benchdb.yml, write "
            f"`metrics: {{{one.metric.metric}: {{better: higher}}}}`, or `lower`."
        )
        return Conclusion("inconclusive", heading, reason, is_alarm=True)
    return Conclusion(verdict, heading, reason, is_alarm=verdict == "regression")


def _not_worth_a_warning(one: Tested) -> str | None:
    """Cost and time that nobody asked about are no gate, so they need no one-sided test's power."""
    move, interval = abs(one.scale.unit.move(one.paired.delta)), one.decision.interval
    if one.metric.metric == "duration_s" and move < _CLOCK_JITTER_S:
        return "which is too little to matter"
    if one.decision.is_significant and interval and interval.low <= 0 <= interval.high:
        return "which could be chance"
    return None


def worst(found: dict[Tested, Conclusion]) -> Tested | None:
    """The metric that decides the verdict."""

    def badness(one: Tested) -> tuple[object, ...]:
        own, fall = found[one], -one.paired.delta
        order = ("regression", "inconclusive", "improvement", "no-change").index(own.verdict)
        size = abs(fall) if own.verdict == "improvement" else fall
        is_large = size >= one.rules.tolerance
        # Between two systems nothing got worse, so a clear gap in the main metric comes first.
        if one.pairing.are_rivals and one.metric.is_main and order in (0, 2):
            order = -1
        elif one.pairing.are_rivals and not (one.metric.is_main or one.metric.better):
            order = 4
        return order, not own.is_alarm, -size * is_large, not one.metric.is_main

    return min(
        (one for one in found if one.is_in_verdict and one.paired), key=badness, default=None
    )


def overall(leading: Tested, found: dict[Tested, Conclusion]) -> Conclusion:
    own = found[leading]
    gated = [one for one in found if one.is_in_verdict and one.paired]
    heading, reasons = own.heading, [own.reason]
    is_level = own.verdict == "no-change" and abs(leading.paired.delta) < leading.rules.tolerance
    if is_level and len(gated) > 1 and not leading.pairing.compared:
        heading = f"None of the {len(gated)} metrics got clearly better or worse"
        reasons.insert(0, f"{own.heading}.")
    for verdict, word in (("regression", "worse"), ("improvement", "better")):
        others = [one for one in gated if one is not leading and found[one].verdict == verdict]
        if others:
            whose = f" for {leading.pairing.name(leading.pairing.head)}"
            word += whose * bool(leading.pairing.compared)
            word = f"Also {word}" if verdict == own.verdict else word[0].upper() + word[1:]
            reasons.append(f"{word}: {some(one.scale.arrow(one.paired) for one in others)}.")
    return own._replace(heading=heading, reason=" ".join(reasons))


def title(verdict: Verdict, pairing: Pairing, leading: Tested | None) -> str:
    """No change is not said above a mean that visibly moved."""
    figures = set(map(leading.scale.text, leading.paired.means)) if leading else ()
    if verdict == "no-change" and len(figures) > 1:
        return "No clear change"
    if verdict == "no-baseline" and pairing.base.has_scores:
        return "Nothing to compare"
    return verdict.replace("-", " ").capitalize()


def movement(one: Tested, own: Paired | None = None) -> str:
    own, scale, pairing = own or one.paired, one.scale, one.pairing
    before, after = map(scale.text, own.means)
    if not pairing.compared:
        if before == after:
            return f"{scale.subject} stayed at {after}"
        return f"{scale.subject} {scale.verb(own.delta)} from {before} to {after}"
    # Where neither way is better, the higher one is named first.
    is_ahead = own.delta > 0 if one.metric.better else scale.verb(own.delta) == "rose"
    first, second = map(pairing.name, (pairing.base, pairing.head)[:: -1 if is_ahead else 1])
    if before == after:
        return f"{first} and {second} are level on {scale.name}, at {after}"
    if one.metric.is_main and scale.is_bounded and one.metric.better:
        return f"{first} scores {round(abs(own.delta), 1):g} points higher than {second}"
    figures = " against ".join((before, after)[:: -1 if is_ahead else 1])
    word = "better" if one.metric.better else "higher"
    return f"{first} is {word} than {second} on {scale.name}, with {figures}"


def _clear(one: Tested) -> tuple[str, str]:
    decision, scale = one.decision, one.scale
    sign = -1 if decision.verdict == "regression" else 1
    keys = [key for key, (move, _) in decision.moved.items() if sign * move > 0]
    if decision.is_significant and sign * one.paired.delta > 0:
        # When the whole moves, so does every large tag.
        parts = some(one.name(key).label for key in keys if key not in one.tested_tags)
        further = f" It is clear by itself for {parts}." if parts else ""
        return movement(one), f"{_BEYOND_CHANCE}, on {_breadth(one)}.{further}"
    parts = some(one.name(key).label for key in keys)
    before, after = map(scale.text, one.paired.means)
    mean = f"stayed at {after}" if before == after else f"went from {before} to {after}"
    hidden = f"{_BEYOND_CHANCE}, although the overall mean {mean}."
    if len(keys) == 1:
        return f"{movement(one, one.of(keys[0]))} for {parts}", hidden
    if keys or not (broken := decision.broken):
        return f"{scale.subject} {scale.verb(sign)} for {parts}", hidden
    names = _cards_of(one.pairing, broken.keys.tolist())
    cards = count(len(names), "card")
    if broken.is_pass_or_fail and (one.metric.is_main or one.metric.better is not None):
        which = "" if one.metric.is_main else f" {one.metric.metric}"
        return f"{cards} that always passed{which} now always fail: {some(names)}", hidden
    return f"{movement(one, broken)} on {cards}, in every repeat: {some(names)}", hidden


def _inconclusive(one: Tested) -> tuple[str, str]:
    decision, across_cards = one.decision, one.rules.across_cards
    unit = f"shared {_unit(one)}" if across_cards else "repeat"
    enough = count(decision.needed, unit) if decision.needed else f"Many more {unit}s"
    enough += "" if across_cards else " of each card on each side"
    moved = movement(one)
    if (part := decision.collapsed) is not None:
        moved = f"{movement(one, one.of(part))} for {one.name(part).label}"
    if decision.doubt == "too few":
        few = f"{_unit(one) if across_cards else 'run'}s"
        return (
            f"{moved}, but there are too few {few} to be sure",
            f"No outcome on {_breadth(one)} could have been clear. It takes at least {enough}.",
        )
    if decision.doubt == "batch effect":
        return (
            f"{moved}, which could be a good or bad day",
            "Earlier batches differ from one another by enough to explain it. More batches of the "
            "head would settle it, and more repeats in one batch would not.",
        )
    return f"{moved}, but the evidence is too thin to rule out chance", f"{enough} would settle it."


def _no_change(one: Tested) -> tuple[str, str]:
    decision, scale, change = one.decision, one.scale, abs(one.paired.delta)
    heading, reasons = movement(one), []
    is_small = change < one.rules.tolerance - TIE
    if is_small and decision.is_beyond_chance and round(change, 1):
        least = scale.size(one.rules.tolerance)
        reasons.append(f"{_BEYOND_CHANCE}, but under the {least} that would matter.")
    elif one.rules.across_cards:
        reasons.append(f"{heading}, which could be chance." if change else f"{heading}.")
        heading = "No clear difference"
    elif scale.text(one.paired.means[0]) != scale.text(one.paired.means[1]):
        is_slight = decision.interval and max(map(abs, decision.interval)) < one.rules.tolerance
        heading += ", which is too little to matter" if is_slight else ", which could be chance"
    if decision.moved:
        reasons.append(f"It got better for {some(one.name(key).label for key in decision.moved)}.")
    if one.rules.across_cards and not one.paired.error_of_samples:
        differing, unit = int((abs(one.paired.units.deltas) > TIE).sum()), _unit(one)
        if 0 < differing < _FEWEST_DIFFERING_CARDS:
            reasons.append(
                f"They differ on only {count(differing, unit)}: too few {unit}s to tell."
            )
    what = "gap" if one.pairing.are_rivals else "drop" if one.metric.better == "higher" else "move"
    if not one.is_in_verdict:
        reasons.append(f"It was measured on {_breadth(one)}.")
    elif drop := one.detectable:
        size = scale.size(drop)
        reasons.append(f"These runs would have caught a {what} of about {size} four times in five.")
    else:
        reasons.append(f"These runs could not be relied on to catch a {what} of any size.")
    return heading, " ".join(reasons)


def _cards_of(pairing: Pairing, cells: Sequence[int]) -> list[str]:
    return list(dict.fromkeys(pairing.cards[card][1] for card in pairing.layout.card[cells]))


def _unit(one: Tested) -> str:
    if one.paired.error_of_samples:
        return "sample"
    return "cluster" if one.pairing.has_clusters else "card"


def _breadth(one: Tested) -> str:
    if not one.rules.across_cards:
        return count(one.paired.cards, "card")
    if one.paired.error_of_samples:
        return f"the samples of {count(one.paired.cards, 'shared card')}"
    clusters = f" in {count(len(one.paired.units), 'cluster')}" * one.pairing.has_clusters
    return count(one.paired.cards, "shared card") + clusters
