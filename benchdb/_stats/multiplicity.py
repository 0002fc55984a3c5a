"""Shares one budget of false alarms among metrics that were measured on the same runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchdb._stats.paired import TIE, Paired
from benchdb._stats.permutation import Floats, normal_tail

_DRAWS = 20_000
_LEVEL = 0.04


@dataclass(frozen=True, slots=True)
class Share:
    """The part of each limit that one metric gets, for its mean and for its single parts."""

    whole: float = 1.0
    parts: float = 1.0


def shares(metrics: Sequence[Paired], two_sided: Sequence[bool]) -> list[Share]:
    """Parts get Bonferroni's share. Means get more where the metrics move together.

    That is the single-step max-T method (Westfall and Young, 1993), with the joint distribution of
    the differences over all shuffles taken as normal. A metric that never varies raises no alarm.
    """
    pulls = list(map(_pulls, metrics))
    tests = [
        sign * own
        for own, is_two_sided in zip(pulls, two_sided, strict=True)
        for sign in ((1, -1) if is_two_sided else (1,))
        if own is not None
    ]
    if len(tests) < 2:
        return [Share()] * len(metrics)
    sizes, axes = np.linalg.eigh(np.array(tests) @ np.array(tests).T)
    root = axes * np.sqrt(np.maximum(sizes, 0)) @ axes.T
    largest = (np.random.default_rng(0).standard_normal((_DRAWS, len(tests))) @ root).max(axis=1)
    whole = normal_tail(float(np.quantile(largest, 1 - _LEVEL))) / _LEVEL
    share = Share(min(max(round(whole, 2), 1 / len(tests)), 1.0), 1 / len(tests))
    return [Share() if own is None else share for own in pulls]


def _pulls(paired: Paired) -> Floats | None:
    """What each run adds to the difference, scaled so that products give correlations."""
    runs = paired.sizes.sum(axis=1)
    centres = np.bincount(paired.cell, paired.value) / runs
    scale = paired.weights * np.sqrt((1 / paired.sizes).sum(axis=1) / (runs - 1))
    found = np.zeros(len(paired.points))
    found[paired.rows] = (paired.value - centres[paired.cell]) * scale[paired.cell]
    length = float(np.linalg.norm(found))
    return found / length if length > TIE else None
