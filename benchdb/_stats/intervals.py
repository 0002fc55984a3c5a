"""95% intervals for mean scores, from 0 to 100, that hold at a handful of runs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from typing import NamedTuple

_NORMAL_QUANTILE = 1.959963984540054
# A variance this small is the rounding error of equal means.
_NO_VARIANCE = 1e-9
_SERIES_FROM = 200
_FINEST_ERROR = 1e-6


class Interval(NamedTuple):
    low: float
    high: float


def card_interval(mean: float, runs: float) -> Interval:
    """Wilson's interval (1927) for one card's mean.

    Partial scores vary less than passes and failures with the same mean, so for them it is wide.
    """
    return _wilson(mean / 100, runs, _NORMAL_QUANTILE)


def variance_of_runs(runs: int, score_sum: float, squares: float) -> float:
    """Rounded, so that equal scores give exactly 0 and not the noise of a subtraction."""
    return max(round((squares - score_sum**2 / runs) / (runs - 1), 6), 0.0) if runs > 1 else 0.0


def trials_of_run(score: float, samples: int | None, standard_error: float | None) -> float:
    """How many passes and failures would be as precise as a run that is itself a mean."""
    if standard_error and 0 < score < 100:
        return max(score * (100 - score) / max(standard_error, _FINEST_ERROR) ** 2, 1)
    return max(samples or 1, 1)


def trials_of_runs(mean: float, runs: int, variance: float, inverse_trials: float) -> float:
    """The same for a mean of runs, given the sum of 1 / trials_of_run over them.

    Repeats ask the same samples again, so together they are worth one run, and less where they
    disagree by more than their own errors allow.
    """
    trials = runs / inverse_trials
    if variance > _NO_VARIANCE:
        trials = min(trials, runs * mean * (100 - mean) / variance)
    return max(trials, runs)


def mean_interval(
    means: Sequence[float],
    units: Sequence[Hashable],
    runs: Sequence[int],
    trials: Sequence[float],
    estimate_variance: float = 0.0,
) -> Interval:
    """The interval of a mean over cards, each given by an entry. The cards of a unit count once.

    An estimated card has no runs, and estimate_variance is what all those add to the mean's.
    Where every run is itself a mean, its samples and not the cards stand for other tasks.
    """
    cards, count = len(means), len(set(units))
    mean = math.fsum(means) / cards
    if cards == 1 and runs[0]:
        return card_interval(mean, trials[0])
    if count == cards and any(runs) and all(t > n for t, n in zip(trials, runs, strict=True) if n):
        spread = math.fsum(m * (100 - m) / t for m, t in zip(means, trials, strict=True) if t)
        variance = spread / cards**2 + estimate_variance
        worth = mean * (100 - mean) / variance if variance else math.fsum(trials)
        interval = card_interval(mean, worth)
    else:
        variance = _variance_over_units(means, units, mean, count) + estimate_variance
        interval = suite_interval(mean, count * variance, count, 1)
    # Wilson's interval leans towards 50, and the error of an estimate need not.
    reach = _NORMAL_QUANTILE * math.sqrt(estimate_variance)
    low, high = max(mean - reach, 0.0), min(mean + reach, 100.0)
    return Interval(min(interval.low, low), max(interval.high, high))


def _variance_over_units(
    means: Sequence[float], units: Sequence[Hashable], mean: float, count: int
) -> float:
    """Of the mean: the usual cluster-robust one, which for lone cards is the plain one."""
    residuals = [one - mean for one in means]
    if count < len(means):
        totals: defaultdict[Hashable, float] = defaultdict(float)
        for unit, residual in zip(units, residuals, strict=True):
            totals[unit] += residual
        residuals = list(totals.values())
    return (math.hypot(*residuals) / len(means)) ** 2 * count / max(count - 1, 1)


def suite_interval(mean: float, variance: float | None, cards: int, runs: float) -> Interval:
    """The interval of a mean of card means, given their sample variance.

    It is Wilson's, for the number of passes and failures that would vary as much as the cards do,
    with Student's quantile. One card has no variance, and gets the interval of its runs.
    """
    if variance is None or cards < 2:
        return card_interval(mean, runs)
    spread = mean * (100 - mean)
    varies = variance > _NO_VARIANCE and spread > 0
    trials = cards * spread / variance if varies else cards
    return _wilson(mean / 100, trials, student_quantile(cards - 1))


@cache
def student_quantile(degrees_of_freedom: int) -> float:
    """How many standard errors a two-sided 95% interval reaches.

    Every ingest needs this, and importing scipy for it would take longer than most ingests.
    """
    if degrees_of_freedom >= _SERIES_FROM:
        # Fisher's expansion, 26.7.5 in Abramowitz and Stegun.
        z, square = _NORMAL_QUANTILE, _NORMAL_QUANTILE**2
        terms = (
            (square + 1) / 4,
            ((5 * square + 16) * square + 3) / 96,
            (((3 * square + 19) * square + 17) * square - 15) / 384,
        )
        return z * (1 + sum(term / degrees_of_freedom**n for n, term in enumerate(terms, 1)))
    # With t = sqrt(df) tan(angle), the density of the angle is a power of its cosine.
    wanted = 0.95 * _cosine_power_area(degrees_of_freedom - 1, math.pi / 2)
    angle = 0.0
    while (short := wanted - _cosine_power_area(degrees_of_freedom - 1, angle)) > 1e-13:
        angle += short / math.cos(angle) ** (degrees_of_freedom - 1)
    return math.sqrt(degrees_of_freedom) * math.tan(angle)


def _cosine_power_area(power: int, angle: float) -> float:
    area = math.sin(angle) if power % 2 else angle
    for n in range(2 + power % 2, power + 1, 2):
        area = (math.cos(angle) ** (n - 1) * math.sin(angle) + (n - 1) * area) / n
    return area


def _wilson(share: float, trials: float, quantile: float) -> Interval:
    share = min(max(share, 0.0), 1.0)
    pull = quantile * quantile / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    # Rounding must not leave a mean of 0 or 100 outside its own interval.
    low = 100 * (centre - reach) if share > 0 else 0.0
    high = 100 * (centre + reach) if share < 1 else 100.0
    return Interval(max(low, 0.0), min(high, 100.0))
