"""Finds systems whose results slide, with no step for change detection to find."""

from collections.abc import Iterator

import numpy as np

from benchdb._analysis.standings.measure import Measure, distinct
from benchdb._stats.cells import Numbers, ratio
from benchdb._stats.intervals import student_quantile

_FEWEST_BATCHES = 5
_FEWEST_KEPT = 2
# Two-sided, at 1%.
_LEVEL = 0.995


def slides(measure: Measure) -> Iterator[tuple[str, str, str]]:
    """Each variant and system that slides, and the moment from which its runs say what it does now.

    A slide is a significant trend over the batches of a window, within cards, that puts the
    window's mean further from today's level than the metric's tolerance. The batches that are
    kept put it half as far.
    """
    runs = measure.runs
    if measure.metric is None or len(runs.batch.names) <= _FEWEST_BATCHES:
        return
    own = measure.in_slice(np.flatnonzero(~np.isnan(measure.values) & (runs.moment.codes > 0)))
    entrant, values, moments = runs.entrant[own], measure.values[own], len(runs.moment.names)
    cells, cell = distinct(entrant * len(runs.catalogue.ids) + runs.version[own])
    if len(cells) == len(own):
        return
    starts = np.full(len(runs.batch.names), moments)
    np.minimum.at(starts, runs.batch.codes[own], runs.moment.codes[own])
    steps, step = distinct(entrant * moments + starts[runs.batch.codes[own]])
    owner, sizes = steps // moments, np.bincount(step)

    def of_steps(of_runs: Numbers) -> Numbers:
        """Measured from each card's own mean, so that a change of cards is no trend."""
        centred = of_runs - (np.bincount(cell, of_runs) / np.bincount(cell))[cell]
        return np.asarray(np.bincount(step, centred) / sizes)

    # The batch is the unit, so that a provider's good and bad days count as noise.
    time, level = of_steps(step.astype(float)), of_steps(values)
    squares, products, spread = (
        np.bincount(owner, sizes * one) for one in (time**2, time * level, level**2)
    )
    batches, slope = np.bincount(owner), ratio(products, squares)
    mean = ratio(np.bincount(entrant, values), np.bincount(entrant))
    tolerance = measure.scale.tolerance or measure.scale.tolerance_share * np.abs(mean)
    kept = np.maximum(1 + np.floor(ratio(tolerance, np.abs(slope))), _FEWEST_KEPT)
    is_large = np.abs(slope) * (batches - 1) / 2 > tolerance
    for one in np.flatnonzero(is_large & (batches >= _FEWEST_BATCHES)):
        explained, freedom = slope[one] * products[one], batches[one] - 2
        limit = student_quantile(freedom, _LEVEL)
        if explained * freedom > limit**2 * (spread[one] - explained):
            first = steps[owner == one][-int(kept[one])] % moments
            yield (
                runs.entrants["variant"][one],
                runs.entrants["system"][one],
                runs.moment.names[first],
            )
