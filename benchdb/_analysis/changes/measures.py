"""What is searched for changes, on one footing: 100 points wide, and more is better."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from benchdb._core.metrics import RESOURCES, SuiteMetric
from benchdb._stats.permutation import Flags, Floats

Kind = Literal["score", "metric", "errors"]

# With enough runs any shift is significant. Of a quality metric, this share of its tolerance is
# news, which is one point of a score. Cost and time drift all day, so they need the whole of it.
_SHARE_OF_TOLERANCE = 0.2


@dataclass(frozen=True, slots=True)
class Measure:
    kind: Kind
    # None for errors.
    metric: SuiteMetric | None
    # One for each run of the timeline; NaN where it was not measured.
    points: Floats
    # The values, in the metric's own unit, that stand at 0 and 100 points.
    ends: tuple[float, float]

    @classmethod
    def of_metric(cls, metric: SuiteMetric, values: Floats) -> "Measure | None":
        """The main metric's values are runs.main_value. None where they never vary."""
        known = values[~np.isnan(values)]
        if not len(known) or known.min() == known.max():
            return None
        observed = float(known.min()), float(known.max())
        worst, best = ends = metric.worst_and_best or (
            observed[::-1] if metric.better == "lower" else observed
        )
        points = values if metric.is_score else 100 * (values - worst) / (best - worst)
        return cls("score" if metric.is_main else "metric", metric, points, ends)

    @classmethod
    def of_errors(cls, is_error: Flags) -> "Measure":
        return cls("errors", None, np.where(is_error, 0.0, 100.0), (100.0, 0.0))

    @property
    def is_quality(self) -> bool:
        return self.metric is None or bool(self.metric.is_quality or self.metric.is_main)

    @property
    def has_direction(self) -> bool:
        return self.metric is None or self.metric.better is not None

    def value(self, points: float) -> float:
        """In the metric's own unit, or as a percentage of runs."""
        worst, best = self.ends
        return float(f"{worst + (best - worst) * points / 100:.11g}")

    def figure(self, points: float) -> float:
        """As the standings show it: the main metric is a score where it has a scale."""
        return points if self.metric and self.metric.is_score else self.value(points)

    def is_news(self, before: float, after: float) -> bool:
        if self.metric is None:
            return abs(after - before) >= 1
        smallest = self.metric.smallest_move(self.value(before))
        share = _SHARE_OF_TOLERANCE if self.is_quality else 1
        return abs(self.value(after) - self.value(before)) >= share * smallest * (1 - 1e-9)


def value_sql(metric: SuiteMetric) -> tuple[str, list[str]]:
    """SQL on the table runs for a scored run's value, with its parameters."""
    if metric.is_main:
        return "runs.main_value", []
    if metric.metric in RESOURCES:
        return f"iif(runs.status = 'scored', runs.{metric.metric}, null)", []
    return "json_extract(runs.metrics, ?)", [f'$."{metric.metric}"']
