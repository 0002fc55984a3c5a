"""Did it get worse? Compares two sides, and gathers what may explain the answer."""

import gc
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

import numpy as np

from benchdb._analysis.comparisons import as_ranked, checks, explaining, limits, remarks, verdicts
from benchdb._analysis.comparisons.deciding import Tested, decide_metrics
from benchdb._analysis.comparisons.erring import Errors, weigh_errors
from benchdb._analysis.comparisons.pairing import RIVAL_KINDS, Pairing
from benchdb._analysis.comparisons.reading import EVERYTHING, SideReader, kind_of
from benchdb._analysis.comparisons.results import (
    UNDECIDED,
    Comparison,
    MetricMove,
    Options,
    SideSummary,
)
from benchdb._analysis.comparisons.reviewed import as_reviewed
from benchdb._analysis.comparisons.scales import Unit
from benchdb._analysis.comparisons.sides import Side
from benchdb._analysis.comparisons.verdicts import Conclusion
from benchdb._analysis.selection import Selection, refuse_unknown_names
from benchdb._core.wording import some
from benchdb._stats.paired import TIE

DEFAULTS = Options()


def compare_selections(
    connection: sqlite3.Connection,
    base: Selection,
    head: Selection,
    within: Selection = EVERYTHING,
    options: Options = DEFAULTS,
    *,
    most_runs: int | None = None,
    explained: bool = False,
) -> Comparison:
    """Compares two selections of one database's runs. `within` narrows both.

    The time grows with the runs, so a server should refuse a side of more than most_runs.
    Explaining reads what answers, transcripts and artifacts say, which not every visitor may see.
    """
    with _collector_paused():
        sides = _sides(connection, base, head, within, options, most_runs)
        return compare_sides(*sides, options, explained=explained)


def paired_runs(
    connection: sqlite3.Connection,
    base: Selection,
    head: Selection,
    within: Selection = EVERYTHING,
    options: Options = DEFAULTS,
    *,
    side: Literal["base", "head"],
    part: str | None = None,
    most_runs: int | None = None,
) -> list[str]:
    """The runs behind a side's mean, or behind the part with that key. "all" adds the unpaired."""
    with _collector_paused():
        pairing = Pairing(*_sides(connection, base, head, within, options, most_runs))
        rows = np.arange(len(pairing.runs) if part == "all" else 0)
        if part != "all" and (shown := _Findings(pairing, options).shown):
            keys = (*shown.groups, *shown.tags, *shown.decision.moved, *shown.cards)
            found = (shown.of(key).rows for key in keys if shown.name(key).key == part)
            rows = shown.paired.rows if part is None else next(found, rows)
        return [run.run for run in pairing.runs_at(rows, is_head=side == "head")]


def compare_sides(
    base: Side, head: Side, options: Options = DEFAULTS, *, explained: bool = True
) -> Comparison:
    def compared(*, may_rest_on_head: bool) -> Comparison:
        sides = as_reviewed(base, head, may_rest_on_head=may_rest_on_head)
        return _Findings(Pairing(*sides), options).comparison(explained=explained)

    found = compared(may_rest_on_head=True)
    # A review of the head can clear an alarm or raise one, but is no improvement by itself.
    if found.verdict == "improvement" and any(run.is_reviewed for run in head.runs):
        as_recorded = compared(may_rest_on_head=False)
        return found if as_recorded.failures else as_recorded
    return found


def _sides(
    connection: sqlite3.Connection,
    base: Selection,
    head: Selection,
    within: Selection,
    options: Options,
    most_runs: int | None,
) -> tuple[Side, Side]:
    refuse_unknown_names(connection, within)
    reader = SideReader(connection, within, most_runs)
    old, new = reader.side(base, kind_of(base, head)), reader.side(head, kind_of(head, base))
    # Whoever names a batch, or other days for each side, wants just those runs.
    is_now = not (base.batch or head.batch or within.batch) and base.days() == head.days()
    if is_now and {old.kind, new.kind} <= RIVAL_KINDS:
        scope = as_ranked.Scope(*(base if any(base.days()) else within).days(), options.metric)
        old, new = as_ranked.current_rivals(connection, (old, new), scope)
        return old, new
    old, new = (
        as_ranked.without_incidents(connection, side, as_ranked.Scope(*own.days(), options.metric))
        if side.kind == "date"
        else side
        for side, own in ((old, base), (new, head))
    )
    return reader.with_earlier(old, before=new), new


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


class _Findings:
    def __init__(self, pairing: Pairing, options: Options) -> None:
        self.pairing, self.options = pairing, options
        self.tested = decide_metrics(pairing, options)
        self.conclusions = {one: verdicts.conclusion(one) for one in self.tested}
        self.leading = self.shown = verdicts.worst(self.conclusions)
        if not options.shows_worst:
            mains = (one for one in self.tested if one.metric.is_main and one.paired)
            self.shown = next(mains, self.leading)
        self.is_in_points = bool(
            self.shown and self.shown.metric.is_score and not options.shows_worst
        )
        self.unit = self.shown.scale.unit if self.shown and not self.is_in_points else Unit()
        self.coverage = checks.coverage(pairing, pairing.scored, options)

    def comparison(self, *, explained: bool) -> Comparison:
        pairing, leading, shown = self.pairing, self.leading, self.shown
        base, head = self._summary(pairing.base), self._summary(pairing.head)
        errors = weigh_errors(pairing, base, head)
        moves = sorted(
            map(self._move, self.tested), key=lambda move: (not move.failures, move.delta is None)
        )
        untested = list(checks.untested(pairing, self.tested, self.coverage, self.options))
        idle = dict(limits.idle_settings(pairing, self.options))
        in_part = list(remarks.untested_in_part(pairing))
        stack = tuple(remarks.stack_differences(shown)) if shown else ()

        ruling = verdicts.without_pairs(pairing)
        warnings = [
            f"{own.heading}."
            for one, own in self.conclusions.items()
            if one.paired and not one.can_fail and own.is_alarm
        ]
        if leading:
            ruling = self._overruled(leading, errors)
            tag, reasons = remarks.fall_in_one_tag(leading), [ruling.reason]
            (reasons if ruling.verdict == "regression" else warnings).extend(filter(None, [tag]))
            warnings += filter(None, [remarks.unconfirmed_falls(leading)])
            suspects = [one for one in stack if one.name not in pairing.compared]
            if ruling.is_alarm and suspects and not pairing.are_rivals:
                changed = (f"{one.name} {one.arrow}" for one in suspects)
                reasons.append(f"What else changed: {some(changed)}.")
            ruling = ruling._replace(reason=" ".join(reasons))
        warnings += [
            *in_part * self.coverage.is_enough,
            *filter(None, [errors.rise or errors.many]),
        ]
        warnings += (line for line, fails in idle.items() if not fails)
        warnings += remarks.circumstances(pairing, shown, stack)

        strict = [f"The verdict is {ruling.verdict}."] * (ruling.verdict in UNDECIDED) + in_part
        if pairing.base.unreadable or pairing.head.unreadable:
            strict.append("Some results could not be read.")
        title = verdicts.title(ruling.verdict, pairing, leading)
        if in_part and ruling.verdict in ("no-change", "improvement"):
            title += " in what was tested"
        found = Comparison(
            verdict=ruling.verdict,
            title=ruling.heading if pairing.are_rivals else title,
            heading=ruling.heading,
            reason=ruling.reason,
            are_rivals=pairing.are_rivals,
            metrics=tuple(moves),
            base=base,
            head=head,
            unpaired=pairing.unpaired,
            measures=tuple(remarks.measures(self.conclusions)),
            stack=stack,
            failures=(
                *(failure for move in moves for failure in move.failures),
                *filter(None, [errors.failure]),
                *untested,
                *filter(idle.get, idle),
            ),
            strict_failures=tuple(strict),
            warnings=tuple(warnings),
            notes=tuple(remarks.notes(pairing, shown)),
        )
        if shown is None:
            return found
        found = self._with_figures(found, shown)
        fallen = [
            one
            for one in dict.fromkeys((leading or shown, *self.tested))
            if one.is_in_verdict and one.paired and one.metric.better and not one.metric.question
            if one.decision.verdict == "regression" or one.paired.delta <= -one.rules.tolerance
        ]
        return explaining.explained(found, shown, self.unit, fallen) if explained else found

    def _overruled(self, leading: Tested, errors: Errors) -> Conclusion:
        """Good news is said only of what was tested."""
        found, pairing = verdicts.overall(leading, self.conclusions), self.pairing
        is_quiet = found.verdict == "no-change"
        is_good = is_quiet or (found.verdict == "improvement" and not pairing.are_rivals)
        higher = pairing.head if leading.paired.delta > 0 else pairing.base
        erring = errors.erring_rival
        if erring and erring.label == higher.label and leading.decision.is_beyond_chance:
            is_failing = errors.failure and found.verdict != "regression"
            return Conclusion(
                "inconclusive" if is_failing or is_quiet else found.verdict,
                f"{verdicts.movement(leading)} where it did not err",
                "It errs more often, and those may be the runs that it would have failed.",
            )
        if found.is_alarm:
            return found
        rest = f"In the runs that did not: {leading.scale.arrow(leading.paired)}."
        if errors.failure or (is_good and errors.rise) or (is_quiet and errors.many):
            return Conclusion("inconclusive", "Too many runs erred to tell what changed", rest)
        is_partial = not self.coverage.is_enough or bool(checks.unfinished_batches(pairing.head))
        is_partial = is_partial or any(
            any(checks.untested_metric(one, self.options))
            for one in self.tested
            if one.is_in_verdict
        )
        cards = len(np.unique(pairing.layout.card[pairing.scored[:, 0]]))
        if not pairing.are_rivals and is_partial and (is_quiet or 2 * leading.paired.cards < cards):
            tested = f"In what was tested: {leading.scale.arrow(leading.paired)}."
            return Conclusion("inconclusive", "Too little was tested to tell what changed", tested)
        return found

    def _move(self, one: Tested) -> MetricMove:
        own, metric, unit = self.conclusions[one], one.metric, one.scale.unit
        # What cannot be judged says how to settle it.
        advice = f" {own.reason}" * (own.verdict == "inconclusive" and one is not self.leading)
        failures = [f"{own.heading}.{advice}"] * (own.is_alarm and one.can_fail)
        # One that the head lacks is known only as the base defined it, perhaps long ago.
        has_limit = metric.has_limit and bool(one.paired)
        if (one.can_fail or has_limit) and self.coverage.is_enough:
            failures += checks.untested_metric(one, self.options)
        move = MetricMove(
            metric=metric.metric,
            verdict=own.verdict,
            heading=own.heading,
            reason=own.reason,
            better=metric.better,
            unit=metric.unit,
            is_main=metric.is_main,
            is_quality=metric.is_quality,
            failures=(*failures, *limits.broken_limits(one)),
            definition=metric,
        )
        if not one.paired:
            return move
        low, high = unit.moves(one.decision.interval)
        return replace(
            move,
            base=unit.level(one.paired.means[0]),
            head=unit.level(one.paired.means[1]),
            delta=unit.move(one.paired.delta),
            ci_low=low,
            ci_high=high,
            p=float(f"{one.decision.p:.9g}"),
            tolerance=abs(unit.move(one.rules.tolerance)),
            paired_cards=one.paired.cards,
        )

    def _with_figures(self, found: Comparison, shown: Tested) -> Comparison:
        decision, unit, across_cards = shown.decision, self.unit, shown.rules.across_cards
        # Where neither way is better, a win is a rise.
        moves = shown.paired.deltas * (1 if shown.metric.better else np.sign(unit.step))
        wins, losses = int((moves > TIE).sum()), int((moves < -TIE).sum())
        low, high = unit.moves(decision.interval)
        test: Literal["sign-flip", "permutation"] = "sign-flip" if across_cards else "permutation"
        drop = shown.detectable if decision.verdict == "no-change" else None
        return replace(
            found,
            metric=shown.metric.metric,
            is_in_points=self.is_in_points,
            delta=unit.move(shown.paired.delta),
            ci_low=low,
            ci_high=high,
            p=float(f"{decision.p:.9g}"),
            test="z" if shown.paired.error_of_samples else test,
            repeats_needed=None if across_cards else decision.needed,
            cards_needed=decision.needed if across_cards else None,
            detectable_drop=drop and abs(unit.move(drop)),
            paired_cards=shown.paired.cards,
            wins=wins,
            ties=len(moves) - wins - losses,
            losses=losses,
            groups=tuple(shown.parts_among(shown.groups, unit)),
            cards=shown.card_parts(unit),
            tags=shown.parts_among(shown.tags, unit),
            criteria=tuple(explaining.criterion_moves(shown)),
        )

    def _summary(self, side: Side) -> SideSummary:
        pairing, is_head = self.pairing, side is self.pairing.head
        status = pairing.status[pairing.layout.is_head == is_head]
        summary = SideSummary(
            label=side.label,
            name=pairing.name(side),
            runs=len(status),
            paired_runs=int(self.shown.paired.sizes[:, int(is_head)].sum()) if self.shown else 0,
            errors=int((status == "error").sum()),
            pending=int((status == "pending").sum()),
        )
        if not self.shown:
            return summary
        interval = self.shown.interval_of_mean(is_head=is_head)
        low, high = sorted(map(self.unit.level, interval)) if interval else (None, None)
        mean = self.unit.level(self.shown.paired.means[is_head])
        return replace(summary, mean=mean, ci_low=low, ci_high=high)
