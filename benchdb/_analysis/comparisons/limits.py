"""Holds the head to its floors and ceilings, and lets none go unchecked in silence."""

from collections.abc import Iterator

import numpy as np

from benchdb._analysis.comparisons.deciding import Tested
from benchdb._analysis.comparisons.pairing import Pairing, coded
from benchdb._analysis.comparisons.results import Options
from benchdb._analysis.comparisons.scales import values_of
from benchdb._analysis.comparisons.sides import system_of
from benchdb._core.metrics import format_value
from benchdb._core.systems import system_name
from benchdb._stats.paired import cell_weights, members
from benchdb._store.scoring import is_name_of, name_advice


def broken_limits(one: Tested) -> Iterator[str]:
    """Each system's mean in each suite of the head, over all its cards, against both limits."""
    metric, pairing, layout = one.metric, one.pairing, one.pairing.layout
    if not metric.has_limit or metric.question:
        return
    is_old = np.array([run.is_superseded for run in pairing.runs]) & ~pairing.is_pair[layout.cell]
    rows = np.flatnonzero(layout.is_head & pairing.is_scored & ~is_old)
    runs, points = pairing.runs_at(rows, is_head=True), one.scale.points[rows]
    is_known = ~np.isnan(points)
    suites = {run.suite for run, known in zip(runs, is_known, strict=True) if known}
    place, places = coded((run.suite, system_name(*system_of(run)), run.variant) for run in runs)
    for (suite, system, variant), own in zip(places, members(place), strict=True):
        whose = f" for {system}{f' in variant {variant}' * bool(variant)}"
        whose *= len({other[1:] for other in places}) > 1
        whose += f" in suite {suite}" * any(other[0] != suite for other in places)
        if not len(own := own[is_known[own]]):
            if suite in suites:
                yield f"{one.scale.subject} has no values{whose}, so its limit was not checked."
            continue
        cells, cell = np.unique(layout.cell[rows[own]], return_inverse=True)
        means = np.bincount(cell, points[own]) / np.bincount(cell)
        mean = float(cell_weights(layout, cells) @ means)
        for sign, limit, words in (
            (-1, metric.floor, "below its floor"),
            (1, metric.ceiling, "above its ceiling"),
        ):
            if limit is not None and sign * (one.scale.unit.level(mean) - limit) > 0:
                yield (
                    f"{one.scale.subject} is {one.scale.text(mean)}{whose}, "
                    f"{words} of {format_value(limit, metric)}."
                )


def idle_settings(pairing: Pairing, options: Options) -> Iterator[tuple[str, bool]]:
    """What is said of each setting that did nothing, and whether that fails the gate."""
    stated, head, suites = options.stated, pairing.head, {suite for suite, _ in pairing.cards}
    metrics = [one for one in head.metrics if one.suite in suites]
    yield from ((f"The settings are faulty. {fault}", True) for fault in stated.faults)
    for typed, is_limit in stated.names if head.has_scores else ():
        own = [one for one in metrics if is_name_of(typed, one.suite, one.metric)]
        lost = f"The limit on `{typed}` was not checked"
        if not own and not any(is_name_of(typed, *one) for one in stated.elsewhere(suites)):
            lost = lost if is_limit else f"The settings of `{typed}` did nothing"
            suite, slash, _ = typed.partition("/")
            if slash and suite not in suites:
                yield f"{lost}, since the suite {suite} was not compared.", False
                continue
            advice = name_advice(typed, [one.metric for one in metrics])
            other = f" If it is another suite's, write `SUITE/{typed}`." * (not slash)
            yield f"{lost}, since no run has that metric. {advice}{other}", is_limit
        elif own and is_limit and options.metric is None:
            values = (values_of(head.runs, one, one.metric, [one.suite]) for one in own)
            if all(np.isnan(one).all() for one in values):
                advice = " Record it, or remove the limit." * (not stated.is_subset)
                yield f"{lost}, since the head has no values of it.{advice}", not stated.is_subset
            elif question := next(filter(None, (one.question for one in own)), None):
                yield f"{lost}: {question}", True
            elif not any(one.has_limit for one in own):
                yield f"{lost}, since the head was read as another suite.", True
