"""How far two judges agree, with 95% intervals. The run is the unit, however many rows it has."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from benchdb._stats.intervals import card_interval, student_quantile


class Estimate(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


def agreement_and_kappa(
    awards: Mapping[tuple[float, float], int], runs: int
) -> tuple[Estimate, Estimate]:
    """From how often each pair of awards was given: the share that are equal, and Cohen's kappa.

    The share has Wilson's interval, as if a run's rows agreed or differed together. As in Cohen
    (1960), kappa's interval takes chance agreement as known. Two judges who always gave one and
    the same award have no kappa.
    """
    rows = sum(awards.values())
    share = sum(count for (a, b), count in awards.items() if a == b) / rows
    low, high = (end / 100 for end in card_interval(100 * share, runs))
    by_a: Counter[float] = Counter()
    by_b: Counter[float] = Counter()
    for (a, b), count in awards.items():
        by_a[a] += count
        by_b[b] += count
    chance = sum(count * by_b[award] for award, count in by_a.items()) / rows**2
    if chance == 1:
        return Estimate(share, low, high), Estimate()
    kappas = (max(-1.0, (observed - chance) / (1 - chance)) for observed in (share, low, high))
    return Estimate(share, low, high), Estimate(*kappas)


def bias(differences: Mapping[float, int], at_stake: float) -> Estimate:
    """The mean difference, from how many runs had each. at_stake is the largest possible one.

    Student's interval would have no width for judges who have not differed yet. So, as Agresti and
    Min (2005) do for paired proportions, the variance counts half a run at each extreme.
    """
    runs = sum(differences.values())
    mean = math.fsum(value * count for value, count in differences.items()) / runs
    if runs < 2:
        return Estimate(mean)
    squares = math.fsum(count * (value - mean) ** 2 for value, count in differences.items())
    reach = student_quantile(runs - 1) * math.sqrt((squares + at_stake**2) / (runs - 1) / runs)
    limit = max(at_stake, abs(mean))
    return Estimate(mean, max(mean - reach, -limit), min(mean + reach, limit))
