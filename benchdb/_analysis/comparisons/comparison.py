"""Did it get worse? Compares two sides, and gathers what may explain the answer."""

import gc
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from typing import Literal

import numpy as np

from benchdb._analysis.comparisons import evidence, explaining, remarks, verdicts
from benchdb._analysis.comparisons.erring import weigh_errors
from benchdb._analysis.comparisons.matching import Match, match_selections, match_sides
from benchdb._analysis.comparisons.measures import DEFAULT_LIMITS, Tolerances, measures
from benchdb._analysis.comparisons.parts import Parts, Slice, largest_move_first
from benchdb._analysis.comparisons.reading import EVERYTHING
from benchdb._analysis.comparisons.results import Comparison, Part, SideSummary
from benchdb._analysis.comparisons.sides import Side
from benchdb._analysis.selection import Selection
from benchdb._stats.decision import Decision, decide
from benchdb._stats.intervals import suite_interval
from benchdb._stats.luck import FEWEST_BATCHES
from benchdb._stats.paired import TIE, PairedCells, delta


def compare_selections(
    connection: sqlite3.Connection,
    base: Selection,
    head: Selection,
    within: Selection = EVERYTHING,
    *,
    limits: Tolerances = DEFAULT_LIMITS,
    most_runs: int | None = None,
    explained: bool = False,
) -> Comparison:
    """Compares two selections of one database's runs. `within` narrows both.

    The time grows with the runs, so a server should refuse a side of more than most_runs.
    Explaining reads what transcripts and artifacts say, which not every visitor may see.
    """
    with _collector_paused():
        match = match_selections(connection, base, head, within, most_runs)
        return _compared(match, limits, explained)


def paired_runs(
    connection: sqlite3.Connection,
    base: Selection,
    head: Selection,
    within: Selection = EVERYTHING,
    *,
    side: Literal["base", "head"],
    part: str | None = None,
    most_runs: int | None = None,
) -> list[str]:
    """The runs behind a side's mean, or behind the part with that key. "all" adds the unpaired."""
    with _collector_paused():
        return match_selections(connection, base, head, within, most_runs).runs(side, part)


def compare_sides(
    base: Side, head: Side, limits: Tolerances = DEFAULT_LIMITS, *, explained: bool = True
) -> Comparison:
    return _compared(match_sides(base, head), limits, explained)


def decision_on(match: Match, fewest_batches: int = FEWEST_BATCHES) -> Decision[Slice]:
    """The match must have pairs."""
    pairs, slices = match.pairing.pairs, match.slices
    if not match.across_cards and len({run.batch for run in match.base.runs}) >= fewest_batches:
        for pair in pairs:
            pair.cells[0].batches = [r.batch for r in pair.base], [r.batch for r in pair.head]
    cards = () if match.across_cards else slices.all_of_cards
    return decide(
        match.cells,
        {group: group.cells for group in slices.groups},
        {card: card.cells for card in cards if len(card.pairs) < len(pairs)},
        across_cards=match.across_cards,
        fewest_batches=fewest_batches,
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """On a wide suite, a third of the time would go to looking for garbage among live runs."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            # This files all as old, or the next two collections would each walk every run.
            gc.freeze()
            gc.unfreeze()
            gc.enable()


def _compared(match: Match, limits: Tolerances, explained: bool) -> Comparison:
    cards = match.cells.card_means
    found = Comparison(
        **verdicts.without_pairs(match)._asdict(),
        are_rivals=match.are_rivals,
        base=_summary(match, "base", cards),
        head=_summary(match, "head", cards),
        paired_cards=len(cards),
        unpaired=tuple(match.pairing.unpaired),
    )
    decision = decision_on(match) if cards else None
    if decision:
        found = _tested(found, match, decision, cards, limits)
    if decision and explained:
        found = explaining.explained(found, match)
    errors = weigh_errors(match, found)
    is_beyond_chance = decision is not None and decision.is_beyond_chance
    ruling = verdicts.overruled(found, match, errors, is_beyond_chance=is_beyond_chance)
    found = replace(found, **ruling._asdict())
    return remarks.with_remarks(found, match, decision, errors, limits)


def _tested(
    found: Comparison,
    match: Match,
    decision: Decision[Slice],
    cards: PairedCells,
    limits: Tolerances,
) -> Comparison:
    pairs, slices, across_cards = match.pairing.pairs, match.slices, match.across_cards

    def measured(part: Slice) -> Part:
        return part.measured(decision.moved.get(part), decision.luck, across_cards=across_cards)

    shown = slices.cards
    if others := [one for one in decision.moved if "card" in one.fields and one not in shown]:
        shown = largest_move_first([*shown, *others])
    moves = np.array([pair.delta for pair in pairs])
    wins, losses = int((moves > TIE).sum()), int((moves < -TIE).sum())
    low, high = decision.interval or (None, None)
    return replace(
        found,
        **verdicts.in_words(decision, match, cards)._asdict(),
        delta=delta(cards),
        ci_low=low,
        ci_high=high,
        p=float(f"{decision.p:.9g}"),
        test="sign-flip" if across_cards else "permutation",
        repeats_needed=None if across_cards else decision.needed,
        cards_needed=decision.needed if across_cards else None,
        detectable_drop=decision.detectable,
        wins=wins,
        ties=len(pairs) - wins - losses,
        losses=losses,
        groups=tuple(map(measured, slices.groups)),
        cards=Parts(shown, measured),
        tags=Parts(slices.tags, measured),
        criteria=tuple(evidence.criterion_moves(match.base, match.head, slices.cards)),
        measures=tuple(measures(pairs, [*slices.groups, *slices.cards], limits)),
        stack=tuple(evidence.stack_differences(pairs)),
    )


def _summary(match: Match, name: Literal["base", "head"], cards: PairedCells) -> SideSummary:
    side: Side = getattr(match, name)
    statuses: Counter[str] = Counter()
    for (*_, status), runs in side.model_runs.items():
        statuses[status] += runs
    summary = SideSummary(
        label=side.label,
        name=match.name(side),
        runs=statuses.total(),
        paired_runs=sum(map(len, map(attrgetter(name), match.pairing.pairs))),
        errors=statuses["error"],
        pending=statuses["pending"],
    )
    if not cards:
        return summary
    parts = cards.units
    scores, weights = parts.scores[int(name == "head") :: 2], parts.weights
    mean = round(float(scores @ weights), 9)
    # The sample variance that as many equal units would need, to make the mean this uncertain.
    squares = float((((scores - mean) * weights) ** 2).sum())
    spread = squares * len(parts) ** 2 / (len(parts) - 1) if len(parts) > 1 else None
    low, high = suite_interval(mean, spread, len(parts), summary.paired_runs)
    return replace(summary, mean=mean, ci_low=low, ci_high=high)
