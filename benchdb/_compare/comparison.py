"""Did it get worse? Compares two sides, and gathers what may explain the answer."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, variance

from benchdb._compare import evidence, verdicts
from benchdb._compare.alignment import compared_field, without_outdated, without_shared_runs
from benchdb._compare.pairing import Pairing, pair_runs
from benchdb._compare.parts import cards_of, groups_of
from benchdb._compare.periods import Periods
from benchdb._compare.results import Comparison, SideSummary
from benchdb._compare.sides import Kind, Side, read_side
from benchdb._core.errors import BenchdbError
from benchdb._core.text_tables import plain
from benchdb._core.wording import count, some
from benchdb._results.selection import Selection, refuse_unknown_names
from benchdb._stats.decision import COLLAPSE, decide
from benchdb._stats.intervals import suite_interval
from benchdb._stats.paired import TIE, card_means, delta, difference_interval

SLOWER_PERCENT = 20.0
_EVERYTHING = Selection()
_RIVAL_KINDS = {"model", "harness"}
_MORE_ERRORS_PERCENT = 10


def compare_selections(
    connection: sqlite3.Connection,
    base: Selection,
    head: Selection,
    within: Selection = _EVERYTHING,
    *,
    slower_percent: float = SLOWER_PERCENT,
    most_runs: int | None = None,
) -> Comparison:
    """Compares two selections of one database's runs. `within` narrows both.

    The time grows with the runs, so a server should refuse a side of more than most_runs.
    """
    refuse_unknown_names(connection, within)
    kind_of = _kinds(base, head)
    sides = [
        selected_side(connection, one, within, kind_of[one], most_runs) for one in (base, head)
    ]
    if {side.kind for side in sides} <= _RIVAL_KINDS:
        periods = Periods(connection)
        chosen = {name for one in (base, head, within) for name in one.given()}
        if not chosen & {"batch", "date_from", "date_to"}:
            sides = [periods.since_own_change(side) for side in sides]
        sides = [periods.numbered(side) for side in sides]
    return compare_sides(sides[0], sides[1], slower_percent=slower_percent)


def selected_side(
    connection: sqlite3.Connection,
    selection: Selection,
    within: Selection,
    kind: Kind,
    most_runs: int | None = None,
) -> Side:
    refuse_unknown_names(connection, selection)
    # Models and harnesses are narrowed afterwards, which keeps the oracles.
    contender = Selection(model=within.model, harness=within.harness)
    rest = replace(within, model=None, harness=None)
    side = read_side(connection, str(selection), kind, selection, rest, most_runs=most_runs)
    return side.narrowed(contender)


def kind_of_selection(selection: Selection) -> Kind:
    kinds: tuple[Kind, ...] = ("model", "harness", "batch")
    return next((kind for kind in kinds if kind in selection.given()), "date")


def _kinds(base: Selection, head: Selection) -> dict[Selection, Kind]:
    """Each side is named for what sets it apart from the other."""

    def apart(one: Selection, other: Selection) -> Selection:
        return (
            Selection(**dict(one.given().items() - other.given().items())) if one != other else one
        )

    return {base: kind_of_selection(apart(base, head)), head: kind_of_selection(apart(head, base))}


def compare_sides(base: Side, head: Side, *, slower_percent: float = SLOWER_PERCENT) -> Comparison:
    if not head.runs and head.kind != "ref":
        causes = "".join(f"\n  {plain(problem)}" for problem in head.unreadable[:5])
        raise BenchdbError(
            f"{plain(head.label)} has no runs to compare. Check it, and any option that narrows it."
            + causes
        )
    independent = without_shared_runs(base, head)
    base, head = without_outdated(independent.base), without_outdated(independent.head)
    compared = [field for field in ("model", "harness") if compared_field(base, head, field)]
    pairing = pair_runs(
        base, head, by_model="model" not in compared, by_harness="harness" not in compared
    )
    across_cards = bool(compared) and {base.kind, head.kind} <= _RIVAL_KINDS
    verdict, reason = verdicts.without_pairs(base, head, pairing)
    found = Comparison(
        verdict=verdict,
        reason=reason,
        base=_summary(base, pairing, "base"),
        head=_summary(head, pairing, "head"),
        unpaired=tuple(pairing.unpaired),
        notes=tuple(_notes(base, head, pairing, compared)),
    )
    if pairing.pairs:
        found = _tested(found, base, head, pairing, across_cards, slower_percent)

    errors = evidence.replaced_by_errors(base, head)
    warnings = list(_warnings(found, pairing, slower_percent))
    if pairing.pairs and found.verdict != "regression":
        if errors:
            reason = "Too many runs erred for the remaining scores to stand for the head."
            found = replace(found, verdict="inconclusive", reason=reason)
        elif not across_cards and 2 * found.paired_cards < pairing.base_cards:
            reason = (
                f"Only {found.paired_cards:,} of the base's {count(pairing.base_cards, 'card')} "
                "could be paired. Run the others, or save a new baseline."
            )
            found = replace(found, verdict="inconclusive", reason=reason)
        elif independent.are_same_runs:
            warnings.insert(
                0, "The paired runs are the same on both sides: nothing new was tested."
            )

    failures = ["Scores regressed."] if found.verdict == "regression" else []
    if oracles := evidence.failed_oracles(head):
        failures.append(f"The oracle failed on {count(len(oracles), 'card')}: {some(oracles)}.")
    strict = list(_strict_failures(found, base, head, pairing))
    return replace(
        found,
        failures=(*failures, *filter(None, [errors])),
        strict_failures=tuple(strict),
        warnings=(*warnings, *_side_warnings(base), *_side_warnings(head)),
    )


def _tested(
    found: Comparison,
    base: Side,
    head: Side,
    pairing: Pairing,
    across_cards: bool,
    slower_percent: float,
) -> Comparison:
    pairs = pairing.pairs
    cells = [cell for pair in pairs for cell in pair.cells]
    groups, (cards, other_cuts) = groups_of(pairs), cards_of(pairs)
    decision = decide(
        cells,
        {group: group.cells for group in groups},
        {card: card.cells for card in (*cards, *other_cuts) if len(card.pairs) < len(pairs)},
        across_cards=across_cards,
    )
    shown = [*cards, *(cut for cut in other_cuts if cut in decision.moved)]
    parts = {
        part: part.measured(decision.moved.get(part), across_cards=across_cards)
        for part in (*groups, *shown)
    }
    for own in (groups, cards, shown):
        own.sort(key=lambda part: (-abs(parts[part].delta), parts[part].delta))

    low, high = difference_interval(cells, across_cards=across_cards) or (None, None)
    moves = [delta(pair.cells) for pair in pairs]
    verdict, reason = verdicts.in_words(decision, cells, across_cards=across_cards)
    return replace(
        found,
        verdict=verdict,
        reason=reason,
        delta=delta(cells),
        ci_low=low,
        ci_high=high,
        p=float(f"{decision.p:.9g}"),
        test="sign-flip" if across_cards else "permutation",
        repeats_needed=None if across_cards else decision.needed,
        cards_needed=decision.needed if across_cards else None,
        paired_cards=len({cell.card for cell in cells}),
        wins=sum(move > TIE for move in moves),
        ties=sum(abs(move) <= TIE for move in moves),
        losses=sum(move < -TIE for move in moves),
        groups=tuple(parts[group] for group in groups),
        cards=tuple(parts[card] for card in shown),
        criteria=tuple(evidence.criterion_moves(base, head, cards)),
        measures=tuple(evidence.measures(pairs, [*groups, *cards], slower_percent)),
        stack=tuple(evidence.stack_differences(pairs)),
    )


def _summary(side: Side, pairing: Pairing, name: str) -> SideSummary:
    statuses: Counter[str] = Counter()
    for (*_, status), runs in side.model_runs.items():
        statuses[status] += runs
    summary = SideSummary(
        label=side.label,
        runs=statuses.total(),
        paired_runs=sum(len(getattr(pair, name)) for pair in pairing.pairs),
        errors=statuses["error"],
        pending=statuses["pending"],
    )
    cards = card_means(cell for pair in pairing.pairs for cell in pair.cells)
    if not (scores := [getattr(card, name)[0] for card in cards]):
        return summary
    spread = variance(scores) if len(scores) > 1 else None
    low, high = suite_interval(fmean(scores), spread, len(scores), summary.paired_runs)
    return replace(summary, mean=fmean(scores), ci_low=low, ci_high=high)


def _notes(base: Side, head: Side, pairing: Pairing, compared: Sequence[str]) -> Iterator[str]:
    yield from (*base.notes, *head.notes)
    for field in compared:
        if field not in (base.kind, head.kind):
            old, new = (some(sorted(side.names(field))) for side in (base, head))
            yield f"The sides share no {field}, so this compares {old} with {new}."
    if pairing.pairs and pairing.only_in_head:
        yield f"NEW, with nothing to compare with: {some(pairing.only_in_head)}."
    if runs := pairing.runs_of_other_versions:
        yield f"Left out of the base: {count(runs, 'run')} of card versions that the head lacks."
    if runs := pairing.runs_of_other_periods:
        yield (
            f"Left out: {count(runs, 'run')} from periods between suite-wide changes in which only "
            "one side ran."
        )


def _warnings(found: Comparison, pairing: Pairing, slower_percent: float) -> Iterator[str]:
    falls = [
        f"{part.label} ({part.base:.0f} to {part.head:.0f})"
        for part in (*found.groups, *found.cards)
        if part.delta <= -COLLAPSE and not part.is_significant
    ]
    if falls and found.verdict != "regression":
        yield f"Large falls that too few runs back up: {some(falls)}."
    # Among many cards, some are always slower by chance. Those are flagged in their table only.
    groups = {None, *(group.label for group in found.groups)}
    if slower := [
        f"{measure.part or 'overall'} (+{measure.change_percent:.0f}%)"
        for measure in found.measures
        if measure.is_flagged and measure.part in groups
    ]:
        yield f"Slower by {slower_percent:g}% or more: {some(slower)}."
    if pairing.pairs and pairing.only_in_base:
        yield f"Not run in the head: {some(pairing.only_in_base)}."
    if pairing.lost_cards:
        yield _lost(pairing)
    if _error_percent(found.head) >= _error_percent(found.base) + _MORE_ERRORS_PERCENT:
        yield (
            f"More runs erred: {_error_percent(found.head):.0f}% in the head against "
            f"{_error_percent(found.base):.0f}% in the base. Errors stay out of the means."
        )
    if found.head.pending:
        yield f"The head has {count(found.head.pending, 'run')} not yet scored."
    if any(difference.name == "judge" for difference in found.stack):
        yield "The sides had different judges, which can move scores by itself."


def _error_percent(side: SideSummary) -> float:
    return 100 * side.errors / max(side.runs - side.pending, 1)


def _strict_failures(found: Comparison, base: Side, head: Side, pairing: Pairing) -> Iterator[str]:
    if found.verdict in ("inconclusive", "no-baseline"):
        yield f"The verdict is {found.verdict}."
    if pairing.lost_cards:
        yield _lost(pairing)
    if base.unreadable or head.unreadable:
        yield "Some results could not be read."


def _lost(pairing: Pairing) -> str:
    cards = count(len(pairing.lost_cards), "card")
    return f"Missing, unscored or re-versioned: {cards} of the base ({some(pairing.lost_cards)})."


def _side_warnings(side: Side) -> Iterator[str]:
    yield from side.warnings
    for problem in side.unreadable:
        yield f"Left out of {side.label} as unreadable: {problem}"
