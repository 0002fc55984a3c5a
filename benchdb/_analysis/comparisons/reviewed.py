"""Keeps a review of one side from passing for a change."""

from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from benchdb._analysis.comparisons.pairing import RIVAL_KINDS
from benchdb._analysis.comparisons.sides import Side, SideRun, line_of, system_of
from benchdb._core.wording import count


def _unevenly_reviewed(base: Side, head: Side) -> list[list[SideRun]]:
    """Each side's reviewed runs of the cards on which the sides were not reviewed alike."""
    shared = set(map(system_of, base.runs)) & set(map(system_of, head.runs))
    cells: defaultdict[object, list[list[SideRun]]] = defaultdict(lambda: [[], []])
    for number, side in enumerate((base, head)):
        for run in (run for run in side.runs if not run.left_out):
            cells[run[:3], line_of(run) if shared else None][number].append(run)
    uneven = [cell for cell in cells.values() if all(cell) and not _are_reviewed_alike(*cell)]
    return [[run for cell in uneven for run in cell[n] if run.uncorrected] for n in (0, 1)]


def _are_reviewed_alike(old: list[SideRun], new: list[SideRun]) -> bool:
    """On the same metrics, and with no value left unreviewed that was corrected in another run."""
    runs = old + new
    wrong = {one for run in runs for one in run.uncorrected.items() - run.metrics.items()}
    before, after = ({metric for run in own for metric in run.uncorrected} for own in (old, new))
    return before == after and not any(
        run.metrics.get(metric) == value and metric not in run.uncorrected
        for run in runs
        for metric, value in wrong
    )


def as_reviewed(base: Side, head: Side, *, may_rest_on_head: bool = True) -> tuple[Side, Side]:
    """Corrections that one side alone has are set aside, until a person reviews the head.

    Rivals keep them, as their ranks do.
    """
    if not any(any(map(attrgetter("uncorrected"), side.runs)) for side in (base, head)):
        return base, head
    old, new = _unevenly_reviewed(base, head)
    is_head_reviewed = may_rest_on_head and any(run.is_reviewed for run in new)
    do_count = is_head_reviewed or {base.kind, head.kind} <= RIVAL_KINDS
    return _told(base, old, do_count), _told(head, new, do_count)


def _told(side: Side, alone: list[SideRun], do_count: bool) -> Side:
    corrected = {run.run for run in alone if _is_corrected(run)}
    if shared := sum(_is_corrected(run) for run in side.runs if run.uncorrected) - len(corrected):
        note = f"In {side.label}, reviews correct {count(shared, 'run')}."
        side = replace(side, notes=(*side.notes, note))
    if not corrected:
        return side
    warning = (
        f"In {side.label}, reviews correct {count(len(corrected), 'run')} of cards that the other "
        "side has no like review of. "
    )
    if do_count:
        warning += "That can make a difference by itself: review both sides."
        return replace(side, warnings=(*side.warnings, warning))
    warning += "They are compared as recorded."
    runs = [_uncorrected(run, side) if run.run in corrected else run for run in side.runs]
    cards = frozenset(run[:2] for run in alone if run.run in corrected)
    return replace(side, runs=runs, as_recorded=cards, warnings=(*side.warnings, warning))


def _is_corrected(run: SideRun) -> bool:
    return not run.left_out and not run.uncorrected.items() <= run.metrics.items()


def _uncorrected(run: SideRun, side: Side) -> SideRun:
    for one in side.metrics:
        value = run.uncorrected.get(one.metric) if one.suite == run.suite else None
        if one.is_main and value is not None and (ends := one.worst_and_best):
            run = run._replace(score=100 * (value - ends[0]) / (ends[1] - ends[0]))
    return run._replace(metrics={**run.metrics, **run.uncorrected})
