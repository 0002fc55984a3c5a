"""Why cards fell, in the runs' own words, so that a reviewer needs no database."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from benchdb._analysis.comparisons.evidence import criterion_moves
from benchdb._analysis.comparisons.matching import Match
from benchdb._analysis.comparisons.parts import Slice
from benchdb._analysis.comparisons.records import Tool
from benchdb._analysis.comparisons.results import Comparison, Fall, Review
from benchdb._core.text_tables import unescaped
from benchdb._core.wording import count
from benchdb._stats.paired import TIE

_FALLS_KEPT = 20
_REVIEWS_KEPT = 5
_STRUGGLES_KEPT = 5
# A traceback names its fault last.
_START_OF_A_REASON, _END_OF_A_REASON = 200, 120
_LONGEST_REVIEW = 1500

_ToolsByRun = Mapping[str, Mapping[str, Tool]]


def explained(found: Comparison, match: Match) -> Comparison:
    cards = sorted(match.slices.cards, key=attrgetter("delta"))
    pairs = match.pairing.pairs
    before = match.base.records.tools([run.run for pair in pairs for run in pair.base])
    after = match.head.records.tools([run.run for pair in pairs for run in pair.head])
    return replace(
        found,
        falls=tuple(_fall(match, card) for card in cards[:_FALLS_KEPT] if card.delta < -TIE),
        struggles=tuple(_struggles(before, after)) if before and after else (),
        reviews=tuple(_reviews(match, cards)),
    )


def _fall(match: Match, card: Slice) -> Fall:
    """The criterion that fell most, and the head's worst run among those that lost points on it."""
    records = match.head.records
    moves = [move for move in criterion_moves(match.base, match.head, [card]) if move.delta < 0]
    run = card.telling_runs()[1].run
    if moves:
        name = moves[0].criterion
        awards = records.awards([one.run for pair in card.pairs for one in pair.head])
        run = min([run, *awards], key=lambda one: awards.get(one, {}).get(name, math.inf))
    rows = records.criteria(run)
    lost = [move.criterion for move in moves] or [n for n, row in rows.items() if row.lost_points]
    row = rows.get(lost[0]) if lost else None
    others = (one.evidence for one in rows.values() if one.lost_points)
    reason = next(filter(None, [records.reason(run, row.evidence if row else None), *others]), None)
    return Fall(
        label=card.label,
        delta=card.delta,
        criterion=lost[0] if lost else None,
        description=row.description if row else None,
        run=run,
        reason=reason and _both_ends(" ".join(reason.split())),
    )


def _struggles(before: _ToolsByRun, after: _ToolsByRun) -> Iterator[str]:
    for field, happening in (("errors", "failed"), ("repeated_calls", "repeated an earlier call")):
        old, new = _totals(before, field), _totals(after, field)
        rises = []
        for tool, total in new.most_common():
            expected = old[tool] * len(after) / len(before)
            # Two standard deviations of a count, and half as many again.
            if total - expected >= max(2, 2 * math.sqrt(expected), expected / 2):
                rises.append(
                    f"The tool {tool} {happening} {count(total, 'time')} in "
                    f"{count(len(after), 'run')}, against {old[tool]:,} in {len(before):,}."
                )
        if any(getattr(use, field) is not None for run in before.values() for use in run.values()):
            yield from rises[:_STRUGGLES_KEPT]

    known = {
        digest for run in before.values() for use in run.values() for digest in use.error_texts
    }
    fresh = Counter(
        (tool, text)
        for run in after.values()
        for tool, use in run.items()
        for digest, text in use.error_texts.items()
        if text and digest not in known
    )
    for (tool, text), runs in fresh.most_common(_STRUGGLES_KEPT):
        yield f"New error from {tool}, in {count(runs, 'run')}: {text}"


def _totals(runs: _ToolsByRun, field: str) -> Counter[str]:
    totals: Counter[str] = Counter()
    for tools in runs.values():
        totals.update({tool: getattr(use, field) or 0 for tool, use in tools.items()})
    return totals


def _reviews(match: Match, cards: Sequence[Slice]) -> Iterator[Review]:
    """Of the cards that did worst, the review of each one's worst run that has one."""
    runs = [(card, run) for card in cards for pair in card.pairs for run in pair.head]
    texts = match.head.records.reviews([run.run for _, run in runs])
    reviewed = defaultdict(list)
    for card, run in runs:
        if texts.get(run.run, "").strip():
            reviewed[card].append(run)
    for card, own in list(reviewed.items())[:_REVIEWS_KEPT]:
        worst = min(own, key=attrgetter("score")).run
        text = _shortened(unescaped(texts[worst]), _LONGEST_REVIEW)
        yield Review(label=card.label, run=worst, text=text)


def _both_ends(reason: str) -> str:
    if len(reason) <= _START_OF_A_REASON + _END_OF_A_REASON:
        return reason
    return f"{reason[:_START_OF_A_REASON]} … {reason[-_END_OF_A_REASON:]}"


def _shortened(text: str, length: int) -> str:
    return text.strip() if len(text) <= length else f"{text[:length].strip()}…"
