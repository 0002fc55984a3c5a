"""95% intervals of means, in the metric's own unit, that hold at a handful of runs.

Unknown is NaN. _analysis/intervals.sql states `card_intervals` in SQL, for the views.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from benchdb._stats.cells import Cells, Indexes, Numbers, ratio, sums

NORMAL_QUANTILE = 1.959963984540054
# A standard deviation this small, as a share of the scale, is the rounding error of equal means.
_NO_SPREAD = 1e-7
_FINEST_ERROR = 1e-6
# Without a scale, fewer equal values than this say nothing of how far the next may lie.
_MANY_EQUAL = 10
# In points: one mark of five.
_STEP_OF_A_MARK = 25

# The least and the greatest value that a metric can take. Either may be unknown.
Bounds = tuple[float | None, float | None]
SCORE_BOUNDS: Bounds = (0, 100)


class Interval(NamedTuple):
    low: float
    high: float


@lru_cache(maxsize=4096)
def student_quantile(degrees_of_freedom: float, level: float = 0.975) -> float:
    """By default, how many standard errors a two-sided 95% interval reaches.

    Importing scipy.special for this would add half to the time of a small ingest or comparison.
    With t = sqrt(df) tan(angle), the density of the angle is a power of its cosine.
    """
    root = math.sqrt(degrees_of_freedom)
    angle = np.linspace(0, min(math.pi / 2, 8 / root), 8001)
    density = np.cos(angle) ** (degrees_of_freedom - 1)
    area = np.cumsum(density) - (density + 1) / 2
    return root * math.tan(np.interp((2 * level - 1) * area[-1], area, angle))


def student_quantiles(degrees_of_freedom: Numbers | Indexes, level: float = 0.975) -> Numbers:
    return np.array([student_quantile(one, level) for one in degrees_of_freedom.tolist()], float)


def card_interval(mean: float, runs: float) -> Interval:
    """Wilson's interval (1927), for a mean from 0 to 100 of so many passes and failures."""
    low, high = _wilson(np.array([mean / 100]), np.array([NORMAL_QUANTILE**2 / runs]))
    return Interval(100 * float(low[0]), 100 * float(high[0]))


def card_intervals(
    mean: Numbers, runs: Indexes, variance: Numbers, trials: Numbers, bounds: Bounds = SCORE_BOUNDS
) -> tuple[Numbers, Numbers]:
    """Each entry is one card's mean, with the fields of `Cells`.

    On a known scale this is a score interval. Its lower end is the mean that the runs would have
    if some unseen share of them crashed to the bottom of the scale, and its upper end likewise.
    For passes and failures that is Wilson's interval. Without a scale it is Student's.
    """
    least, most = bounds
    if least is None or most is None:
        return _student(mean, ratio(variance, runs), runs - 1, bounds)
    share = np.clip((mean - least) / (most - least), 0, 1)
    greatest = share * (1 - share)
    spread = np.minimum(variance * ratio(runs - 1, runs) / (most - least) ** 2, greatest)
    spread = np.where(trials > runs, greatest, spread)
    pull = ratio(NORMAL_QUANTILE**2, trials + _for_agreeing(runs, greatest - spread))
    low, high = _wilson(share, pull, spread)
    return least + (most - least) * low, least + (most - least) * high


def trials_of_run(share: ArrayLike, samples: ArrayLike, standard_error: ArrayLike) -> Numbers:
    """How many passes and failures would be as precise as a run that is itself a mean.

    The share and its standard error are from 0 to 100.
    """
    share, samples, error = (np.asarray(one, float) for one in (share, samples, standard_error))
    by_error = share * (100 - share) / np.maximum(error, _FINEST_ERROR) ** 2
    return np.asarray(np.fmax(np.where((error > 0) & (by_error > 0), by_error, samples), 1))


def trials_of_runs(
    share: ArrayLike, runs: ArrayLike, variance: ArrayLike, inverse_trials: ArrayLike
) -> Numbers:
    """The same for a mean of runs, given the sum of 1 / trials_of_run over them.

    Repeats ask the same samples again, so together they are worth one run, and less where they
    disagree by more than their own errors allow.
    """
    share, runs = np.asarray(share, float), np.asarray(runs, float)
    by_variance = ratio(runs * share * (100 - share), np.asarray(variance, float).round(9))
    return np.asarray(np.fmax(np.fmin(ratio(runs, inverse_trials), by_variance), runs))


def noise_of_samples(points: Numbers, trials: Numbers) -> Numbers:
    """The variance of a mean of samples. One more pass and failure keep 0 and 100 uncertain."""
    level = (points * trials + 100) / (trials + 2)
    return ratio(level * (100 - level), trials)


def with_stray_run(
    variance: ArrayLike, pull: ArrayLike, is_pass_or_fail: ArrayLike, is_bounded: bool
) -> Numbers:
    """A gap's variance in points. Runs often agree by chance, so one more may go the other way.

    `pull` is the mean square of one run's weight in the gap.
    """
    is_still = is_bounded & (np.asarray(variance) < 1e-9)
    return np.asarray(
        variance + np.where(is_pass_or_fail, 100, _STEP_OF_A_MARK * is_still) ** 2 * pull
    )


def group_weights(groups: ArrayLike) -> Numbers:
    """For each card, given its group: every group weighs the same, and the weights add up to 1."""
    _, group, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    return np.asarray(1 / (sizes[group] * len(sizes)))


def mean_over_cards(
    means: ArrayLike,
    *,
    units: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    runs: ArrayLike = 1,
    variances: ArrayLike = 0,
    trials: ArrayLike | None = None,
    bounds: Bounds | None = SCORE_BOUNDS,
) -> tuple[float, Interval | None]:
    """`means_over_cards` for one system. Each argument has an entry for each card."""
    mean = np.asarray(means, float)
    card = np.arange(len(mean))
    cluster, group = (
        card if one is None else np.unique(np.asarray(one), return_inverse=True)[1]
        for one in (units, groups)
    )
    count = np.broadcast_to(np.asarray(runs, np.int64), mean.shape)
    cells = Cells(
        system=0 * card,
        card=card,
        cluster=cluster,
        group=group,
        version=card,
        runs=count,
        errors=0 * card,
        missing=0 * card,
        mean=mean,
        variance=np.broadcast_to(np.asarray(variances, float), mean.shape),
        trials=np.asarray(count if trials is None else trials, float),
    )
    (centre,), (low,), (high,) = means_over_cards(cells, 1, bounds or (None, None))
    return float(centre), None if np.isnan(low) else Interval(float(low), float(high))


def means_over_cards(
    cells: Cells, systems: int, bounds: Bounds, estimate_variance: Numbers | None = None
) -> tuple[Numbers, Numbers, Numbers]:
    """Each system's mean and the ends of its interval, from one cell with a mean for each card.

    The interval allows for the choice of cards, and those of a cluster count once. On a known
    scale it is Wilson's, for the number of passes and failures that would vary as much as the cards
    do, with Student's quantile. Where every run is itself a mean, its samples and not the cards
    stand for other tasks. An estimated card has no runs, and adds to `estimate_variance`.
    """

    def total(values: ArrayLike) -> Numbers:
        return sums(cells.system, values, systems)

    estimated = np.zeros(systems) if estimate_variance is None else estimate_variance
    weight, cards = cells.weights(systems), np.bincount(cells.system, minlength=systems)
    mean = np.where(cards > 0, total(weight * cells.mean), np.nan)
    owner, unit = cells.parts(cells.cluster)
    units = np.bincount(owner, minlength=systems)
    residuals = np.bincount(unit, weight * (cells.mean - mean[cells.system]))
    # The usual cluster-robust variance, which for lone cards is the plain one.
    variance = np.bincount(owner, residuals**2, systems) * ratio(units, units - 1) + estimated
    # A few heavy cards among many light ones are a small sample (Kish's effective size).
    freedom = np.minimum(units, ratio(1, total(weight**2)).round(1)) - 1
    least, most = bounds
    if least is None or most is None:
        low, high = _student(mean, variance, freedom, bounds)
        low = np.where(total(cells.mean < 0) > 0, low, np.maximum(low, 0))
    else:
        span = most - least
        of_cell, share = (np.clip((one - least) / span, 0, 1) for one in (cells.mean, mean))
        of_samples = total(np.nan_to_num(ratio(weight**2 * of_cell * (1 - of_cell), cells.trials)))
        has_samples = (units == cards) & (total(cells.runs) > 0)
        has_samples &= total((cells.runs > 0) & (cells.trials <= cells.runs)) == 0
        variance = np.where(has_samples, of_samples + estimated / span**2, variance / span**2)
        varies = (variance > _NO_SPREAD**2) & (share > 0) & (share < 1)
        trials = np.where(has_samples, total(cells.trials), units)
        trials = np.where(varies, ratio(share * (1 - share), variance), trials)
        # Equal partial scores show no variance, and are taken as the runs of one card are.
        agree = ~varies & ~has_samples & (units > 1) & (share > 0) & (share < 1)
        trials = trials + agree * _for_agreeing(units, share * (1 - share))
        quantile = np.full(systems, NORMAL_QUANTILE)
        is_of_cards = ~has_samples & ~agree & (freedom > 0)
        quantile[is_of_cards] = student_quantiles(freedom[is_of_cards])
        ends = _wilson(share, ratio(quantile**2, trials), share * (1 - share) * ~agree)
        # Wilson's interval leans towards the middle, and the error of an estimate need not.
        reach = NORMAL_QUANTILE * np.sqrt(estimated)
        low = np.minimum(least + span * ends[0], np.maximum(mean - reach, least))
        high = np.maximum(least + span * ends[1], np.minimum(mean + reach, most))
    # One card has no variance between cards, and gets the interval of its runs.
    if (is_only := (cards[cells.system] == 1) & (cells.runs > 0)).any():
        only = cells.take(is_only)
        own = card_intervals(only.mean, only.runs, only.variance, only.trials, bounds)
        low[only.system], high[only.system] = own
    return mean, low, high


def _for_agreeing(runs: Indexes, variance_spared: Numbers) -> Numbers:
    """How many more trials partial scores are worth for varying less than passes and failures.

    It is up to two for each repeat, and six in all. Scores near an end of the scale get little,
    since they may be passes and failures in all but name.
    """
    return np.asarray(8 * np.minimum(runs - 1, 3) * variance_spared)


def _student(
    mean: Numbers, variance: Numbers, freedom: Numbers | Indexes, bounds: Bounds
) -> tuple[Numbers, Numbers]:
    is_known = (freedom > 0) & (
        (variance > (_NO_SPREAD * mean) ** 2) | (freedom >= _MANY_EQUAL - 1)
    )
    reach = np.full(len(mean), np.nan)
    reach[is_known] = student_quantiles(freedom[is_known]) * np.sqrt(variance[is_known])
    least = -np.inf if bounds[0] is None else bounds[0]
    most = np.inf if bounds[1] is None else bounds[1]
    return np.maximum(mean - reach, least), np.minimum(mean + reach, most)


def _wilson(
    share: Numbers, pull: Numbers, spread: Numbers | None = None
) -> tuple[Numbers, Numbers]:
    """`pull` is the squared quantile over the trials, and `spread` the variance of one trial."""
    variance = share * (1 - share) if spread is None else spread

    def lower_end(share: Numbers) -> Numbers:
        lean = pull * (share + np.nan_to_num(ratio(variance, share))) / 2
        end = (share + lean - np.sqrt(pull * variance + lean**2)) / (1 + pull)
        return np.asarray(np.clip(end, 0, share))

    return lower_end(share), 1 - lower_end(1 - share)
