"""What a comparison says besides its verdict: what fails a gate, warnings and notes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from benchdb._analysis.comparisons import evidence
from benchdb._analysis.comparisons.erring import Errors
from benchdb._analysis.comparisons.matching import Match
from benchdb._analysis.comparisons.measures import WORDS, Name, Tolerances
from benchdb._analysis.comparisons.parts import Slice
from benchdb._analysis.comparisons.records import Records
from benchdb._analysis.comparisons.results import Comparison
from benchdb._core.records import PANEL_JOINT
from benchdb._core.wording import count, some
from benchdb._stats.decision import COLLAPSE, Decision, fall_in_one_part
from benchdb._stats.paired import TIE, means

_NAMES_SHOWN = 5


def with_remarks(
    found: Comparison,
    match: Match,
    decision: Decision[Slice] | None,
    errors: Errors,
    limits: Tolerances,
) -> Comparison:
    failures = []
    if found.verdict == "regression":
        failures.append(f"{found.heading}." if match.are_rivals else "Scores regressed.")
    if oracles := evidence.failed_oracles(match.head):
        failures.append(f"The oracle failed on {count(len(oracles), 'card')}: {some(oracles)}.")
    failures += filter(None, [errors.failure])

    warnings = list(_on_scores(found, match, decision)) if decision else []
    untested = list(_untested(found, match, limits))
    for name, word in WORDS.items():
        if rise := _rise(found, name, limits):
            (failures if word in limits.fail_on else warnings).append(rise)
    warnings += [*untested, *filter(None, [errors.rise or errors.many])]
    warnings += _on_circumstances(found, match)

    is_undecided = found.verdict in ("inconclusive", "no-baseline")
    strict = [f"The verdict is {found.verdict}."] * is_undecided + untested
    if match.base.unreadable or match.head.unreadable:
        strict.append("Some results could not be read.")

    reason = found.reason
    if decision and (tag := _fall_in_one_tag(match, decision)):
        if found.verdict == "regression":
            reason += f" {tag}"
        else:
            warnings.insert(0, tag)
    return replace(
        found,
        reason=reason,
        failures=tuple(failures),
        strict_failures=tuple(strict),
        warnings=tuple(warnings),
        notes=tuple(_notes(match, decision)),
    )


def _on_scores(found: Comparison, match: Match, decision: Decision[Slice]) -> Iterator[str]:
    if match.are_same_runs:
        yield "The paired runs are the same on both sides: nothing new was tested."
    parts = (*match.slices.groups, *match.slices.cards)
    falls = [part for part in parts if part.delta <= -COLLAPSE and part not in decision.moved]
    if falls and found.verdict != "regression" and not match.across_cards:
        named = some(
            "{} ({:.0f} to {:.0f})".format(part.label, *means(part.cells))
            for part in falls[:_NAMES_SHOWN]
        )
        more = f" and {len(falls) - _NAMES_SHOWN:,} more" if len(falls) > _NAMES_SHOWN else ""
        yield f"Large falls that too few runs back up: {named}{more}."


def _fall_in_one_tag(match: Match, decision: Decision[Slice]) -> str | None:
    tags = {tag: tag.cells for tag in match.slices.tags if tag.delta < 0}
    found = fall_in_one_part(
        match.cells, tags, len(match.slices.tags), decision.luck, across_cards=match.across_cards
    )
    if found is None:
        return None
    tag, elsewhere = found
    cards = count(len({cell.card for cell in tag.cells}), "card")
    what = f"{match.name(match.base)}'s lead" if match.are_rivals else "The fall"
    return (
        f"{what} lies in {tag.label}: {-tag.delta:.1f} points on its {cards}, while the others "
        f"moved by {abs(elsewhere):.1f}."
    )


def _rise(found: Comparison, name: Name, limits: Tolerances) -> str | None:
    """Among many cards, some are always slower by chance. Those are flagged in their table only."""
    groups = {None, *(group.label for group in found.groups)}
    flagged = [one for one in found.measures if one.name == name and one.is_flagged]
    rises = [
        f"{one.part or 'overall'} "
        f"({'from nothing' if one.change_percent is None else f'+{one.change_percent:,.0f}%'}"
        f"{', estimated' if one.is_estimated else ''})"
        for one in flagged
        if one.part in groups
    ]
    word = "Costlier" if name == "cost_usd" else "Slower"
    return f"{word} by {limits.percent(name):g}% or more: {some(rises)}." if rises else None


def _untested(found: Comparison, match: Match, limits: Tolerances) -> Iterator[str]:
    pairing = match.pairing
    if pairing.pairs and pairing.only_in_base and not match.are_rivals:
        yield f"Not run in the head: {some(pairing.only_in_base)}."
    if lost := pairing.lost_cards:
        whose = found.base.name if match.are_rivals else "the base"
        cards = count(len(lost), "card")
        yield f"Missing, unscored or re-versioned: {cards} of {whose} ({some(lost)})."
    for name, word in WORDS.items():
        if word in limits.fail_on and all(one.name != name for one in found.measures):
            yield f"No pair recorded its {word} on both sides, so that was not checked."


def _on_circumstances(found: Comparison, match: Match) -> Iterator[str]:
    if found.head.pending:
        yield f"The head has {count(found.head.pending, 'run')} not yet scored."
    for judges in (difference for difference in found.stack if difference.name == "judge"):
        yield _on_judges(found, match, judges.base, judges.head)
    for side in (match.base, match.head):
        yield from side.warnings
        yield from (f"Left out of {side.label} as unreadable: {one}" for one in side.unreadable)


def _on_judges(
    found: Comparison, match: Match, in_base: tuple[str, ...], in_head: tuple[str, ...]
) -> str:
    biases = [
        (abs(bias), *((new, old) if bias > 0 else (old, new)))
        for old, new in product(in_base, in_head)
        for side in (match.base, match.head)
        if old != new and (bias := _bias(side.records, old, new)) is not None
    ]
    if not biases:
        return (
            "The sides had different judges, which can move scores by itself. "
            "Let both judge some of the same runs to see by how much."
        )
    bias, kinder, stricter = max(biases)
    measured = f"{kinder} gives {bias:.1f} points more than {stricter} on the same runs"
    if abs(found.delta or 0) <= bias + TIE:
        return f"The difference is no larger than the bias between the sides' judges: {measured}."
    return f"The sides had different judges: {measured}."


def _bias(records: Records, judge: str, other: str) -> float | None:
    """A run that several judged has their mean, so a panel's bias is the mean of its members'."""
    if (bias := records.judge_bias(judge, other)) is not None:
        return bias
    pairs = list(product(judge.split(PANEL_JOINT), other.split(PANEL_JOINT)))
    biases = [0 if a == b else records.judge_bias(a, b) for a, b in pairs]
    return None if None in biases else sum(filter(None, biases)) / len(biases)


def _notes(match: Match, decision: Decision[Slice] | None) -> Iterator[str]:
    base, head, pairing = match.base, match.head, match.pairing
    yield from (*base.notes, *head.notes)
    for field in match.compared:
        if field not in (base.kind, head.kind):
            old, new = (some(sorted(side.names(field))) for side in (base, head))
            yield f"The sides share no {field}, so this compares {old} with {new}."
    if pairing.pairs and match.are_rivals:
        if alone := pairing.only_in_base + pairing.only_in_head:
            yield f"Left out, with nothing to compare with: {some(alone)}."
    elif pairing.pairs and pairing.only_in_head:
        yield f"NEW, with nothing to compare with: {some(pairing.only_in_head)}."
    if runs := pairing.runs_of_other_setups:
        field = "model" if "harness" in match.compared else "harness"
        yield f"Left out: {count(runs, 'run')} with a {field} that only one side ran on that card."
    if runs := pairing.runs_of_other_versions:
        yield f"Left out of the base: {count(runs, 'run')} of card versions that the head lacks."
    if runs := pairing.runs_of_other_periods:
        yield (
            f"Left out: {count(runs, 'run')} from periods between suite-wide changes in which only "
            "one side ran."
        )
    if decision and decision.luck:
        yield (
            f"The test allows for about {decision.luck.deviation:.1f} points of luck that a whole "
            f"batch shares, learnt from the base's {decision.luck.batches:,} batches."
        )
