"""Why cards fell, in the runs' own words, so that a reviewer needs no database."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from operator import attrgetter
from statistics import fmean
from typing import Any

import numpy as np

from benchdb._analysis.comparisons.deciding import Tested
from benchdb._analysis.comparisons.pairing import Pairing, on_both_sides
from benchdb._analysis.comparisons.records import Awards, Texts, Tool, both_ends
from benchdb._analysis.comparisons.results import Comparison, CriterionMove, Fall, Review
from benchdb._analysis.comparisons.scales import Unit
from benchdb._analysis.comparisons.sides import SideRun
from benchdb._analysis.failures.moves import CauseMove, cause_moves
from benchdb._core.text_tables import unescaped
from benchdb._core.wording import count
from benchdb._stats.decision import CardPart
from benchdb._stats.paired import TIE, Paired
from benchdb._store.failing import pass_mark

_FALLS_KEPT = 20
_REVIEWS_KEPT = 5
_STRUGGLES_KEPT = 5
_CRITERIA_KEPT = 20
# Criteria are read for the cards that moved most, up to about this many runs.
_RUNS_WITH_CRITERIA = 1000
_LONGEST_EXPECTED = 100
_LONGEST_REVIEW = 1500

_ToolsByRun = Mapping[str, Mapping[str, Tool]]


def explained(found: Comparison, shown: Tested, unit: Unit, fallen: Sequence[Tested]) -> Comparison:
    """Falls are given for the metrics that fell, and in any case for cards that turned."""
    pairing = shown.pairing
    before, after = (
        side.records.tools([run.run for run in pairing.runs_at(shown.paired.rows, is_head=is_head)])
        for side, is_head in ((pairing.base, False), (pairing.head, True))
    )
    falls: dict[str, Fall] = {}
    turned: set[int] = set()
    for one in dict.fromkeys((*fallen, shown)):
        own = _turned(one)
        turned.update(one.paired.card[np.isin(one.cuts[0], [key.code for key in own])].tolist())
        worse = [key for key in one.cards[:_FALLS_KEPT] if one.card_deltas[key.code] < 0]
        for key in [*dict.fromkeys([*own, *worse * (one in fallen)])][:_FALLS_KEPT]:
            if (label := one.name(key).label) not in falls:
                own_unit = unit if one is shown else one.scale.unit
                falls[label] = _fall(one, key, own_unit, is_turned=key in own)
    return replace(
        found,
        falls=tuple(falls.values()),
        turned=len(turned),
        causes=tuple(_causes(pairing)),
        struggles=tuple(_struggles(before, after)) if before and after else (),
        reviews=tuple(_reviews(shown)),
    )


def criterion_moves(one: Tested) -> list[CriterionMove]:
    pairing, paired = one.pairing, one.paired
    # The rows of the cards that moved most.
    rank = np.argsort(np.lexsort((one.card_deltas, -abs(one.card_deltas))))[
        one.cuts[0][paired.cell]
    ]
    last = np.sort(rank)[:_RUNS_WITH_CRITERIA][-1]
    return _criterion_moves(pairing, paired.take(paired.rows[rank <= last]))


def _criterion_moves(pairing: Pairing, paired: Paired) -> list[CriterionMove]:
    runs = [pairing.runs_at(paired.rows, is_head=is_head) for is_head in (False, True)]
    old, new = (
        _by_criterion(own, side.records.awards([run.run for run in own]), pairing.place_fields)
        for own, side in zip(runs, (pairing.base, pairing.head), strict=True)
    )
    means = defaultdict(list)
    for key in filter(new.__contains__, old):
        means[key[:-1]].append([sum(own) / len(own) for own in (old[key], new[key])])
    moves = []
    for (suite, card, variant, _, name), both in means.items():
        before, after = map(fmean, zip(*both, strict=True))
        if abs(delta := after - before) > TIE:
            place = {"suite": suite, "card": card, "variant": variant}
            moves.append(
                CriterionMove(**place, criterion=name, base=before, head=after, delta=delta)
            )
    a_run = {(run.suite, run.card): run.run for run in runs[1]}

    def described(move: CriterionMove) -> CriterionMove:
        row = pairing.head.records.criteria(a_run[move.suite, move.card]).get(move.criterion)
        return replace(move, description=row.description if row else None)

    moves.sort(key=lambda move: (-abs(move.delta), move.delta, move.card, move.criterion))
    return list(map(described, moves[:_CRITERIA_KEPT]))


def _by_criterion(
    runs: Iterable[SideRun], awards: Awards, place: Sequence[str]
) -> dict[tuple[Any, ...], list[float]]:
    found, place_of = defaultdict(list), attrgetter(*place)
    for run in runs:
        for name, award in awards.get(run.run, {}).items():
            found[run.suite, run.card, run.variant, run.version, name, place_of(run)].append(award)
    return found


def _turned(one: Tested) -> list[CardPart]:
    """The cards of which most runs passed and now most fail, with the largest fall first."""
    paired, metric, unit = one.paired, one.metric, one.scale.unit
    if (mark := pass_mark(metric)) is None or one.pairing.has_means:
        return []
    bar = (mark - unit.zero) / unit.step
    passes = paired.totals((paired.value >= bar - TIE).astype(float)) / paired.sizes - 0.5
    before, after = (np.bincount(one.cuts[0], side) for side in passes.T)
    is_turned = (before > TIE) & (after < -TIE)
    return [key for key in one.cards if is_turned[key.code]]


def _fall(one: Tested, key: CardPart, unit: Unit, *, is_turned: bool) -> Fall:
    """The criterion that fell most, and the head's worst run among those that lost points on it."""
    pairing, card, records = one.pairing, one.of(key), one.pairing.head.records
    moves = [move for move in _criterion_moves(pairing, card) if move.delta < 0]
    earlier, run = (own.run for own in one.telling_runs(card))
    if moves:
        name = moves[0].criterion
        awards = records.awards([own.run for own in pairing.runs_at(card.rows, is_head=True)])
        run = min([run, *sorted(awards)], key=lambda own: awards.get(own, {}).get(name, math.inf))
    rows, texts = records.criteria(run), records.texts(run)
    lost = [move.criterion for move in moves] or [n for n, row in rows.items() if row.lost_points]
    row = rows.get(lost[0]) if lost else None
    others = (own.evidence for own in rows.values() if own.lost_points)
    before = pairing.base.records.texts(earlier).answer
    reason = next(filter(None, [_reason(texts, row.evidence if row else None), *others]), None)
    return Fall(
        label=one.name(key).label,
        metric=one.metric.metric,
        delta=unit.move(card.delta),
        move=one.scale.arrow(card),
        is_turned=is_turned,
        criterion=lost[0] if lost else None,
        description=row.description if row else None,
        run=run,
        reason=both_ends(reason),
        answer_before=both_ends(before),
        answer_after=both_ends(texts.answer),
    )


def _reason(texts: Texts, evidence: str | None) -> str | None:
    """A criterion's evidence, unless that is missing or the bare answer."""
    answer, expected, reason = texts
    if expected is None or answer is None or (evidence and evidence.strip() not in answer):
        return evidence or reason
    # From the first line that differs. An answer can be an essay, so it goes last, to be cut.
    wanted, found = expected.splitlines(keepends=True), answer.splitlines(keepends=True)
    same = next((n for n, (a, b) in enumerate(zip_longest(wanted, found)) if a != b), None)
    if same is None:
        return reason
    expected = "".join(wanted[same:])
    expected = expected[:_LONGEST_EXPECTED] + "…" * (len(expected) > _LONGEST_EXPECTED)
    start = f"{f'{reason}: ' * bool(reason)}{f'from line {same + 1}, ' * bool(same)}"
    return f"{start}expected {expected!r}, got {''.join(found[same:])!r}"


def _causes(pairing: Pairing) -> list[CauseMove]:
    """Over the cells that both sides ran, so that an edited or new card is blamed on nobody."""
    is_shared = on_both_sides(pairing.cells_with(pairing.status != "pending"))
    rows = np.flatnonzero(is_shared[pairing.layout.cell] & (pairing.status != "pending"))
    sides: list[Any] = []
    for side, is_head in ((pairing.base, False), (pairing.head, True)):
        runs = pairing.runs_at(rows, is_head=is_head)
        if set_aside := pairing.base.as_recorded | pairing.head.as_recorded:
            runs = [run for run in runs if run[:2] not in set_aside]
        # A baseline of format 1 has neither metrics nor causes.
        if any(run.score is not None and not run.metrics for run in runs):
            return []
        sides += Counter(side.records.causes([run.run for run in runs]).values()), len(runs)
    return cause_moves(*sides)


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


def _reviews(one: Tested) -> Iterator[Review]:
    """Of the cards that did worst, the review of each one's worst run that has one."""
    paired, runs = one.paired, one.pairing.runs
    rows, card = paired.rows[paired.is_head], one.cuts[0][paired.cell[paired.is_head]]
    texts = one.pairing.head.records.reviews([runs[row].run for row in rows.tolist()])
    worst: dict[int, str] = {}
    for index in np.lexsort((paired.points[rows], one.card_deltas[card])) if texts else ():
        if texts.get(run := runs[rows[index]].run, "").strip():
            worst.setdefault(int(card[index]), run)
    for code, run in islice(worst.items(), _REVIEWS_KEPT):
        text = unescaped(texts[run]).strip()
        text = text[:_LONGEST_REVIEW].strip() + "…" * (len(text) > _LONGEST_REVIEW)
        yield Review(label=one.name(CardPart(0, code)).label, run=run, text=text)
