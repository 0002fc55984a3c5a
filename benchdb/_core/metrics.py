"""A suite's metric as the store has decided it, and how its values are written."""

import dataclasses
import math
import sqlite3
from dataclasses import dataclass

from benchdb._core.records import Direction

# The metrics that have columns of their own in `runs`, with their units.
RESOURCES = {"cost_usd": "USD", "duration_s": "s", "tokens_in": "tokens", "tokens_out": "tokens"}


@dataclass(frozen=True, slots=True, kw_only=True)
class SuiteMetric:
    """A row of the table `metrics`. Every figure is in the metric's own unit."""

    suite: str
    metric: str
    better: Direction | None = None
    # Both are set where the scale is known, and neither otherwise.
    minimum: float | None = None
    maximum: float | None = None
    unit: str | None = None
    is_main: bool = False
    is_verdict: bool = False
    # False for cost, time, tokens and the like.
    is_quality: bool = True
    # What one run must reach to pass.
    threshold: float | None = None
    # What a mean must stay within, for a gate to pass.
    floor: float | None = None
    ceiling: float | None = None
    # The smallest move that matters. One of the two is set; the share is of the base's mean.
    tolerance: float | None = None
    tolerance_share: float | None = None
    # Set while files disagree about the scale or direction. Then no lead and no gate is settled.
    question: str | None = None

    @property
    def worst_and_best(self) -> tuple[float, float] | None:
        """The values that score 0 and 100, where both scale and direction are known."""
        if self.minimum is None or self.maximum is None or self.better is None:
            return None
        ends = self.minimum, self.maximum
        return ends if self.better == "higher" else ends[::-1]

    @property
    def is_score(self) -> bool:
        """Whether runs have a score from this metric, which is then their main_value too."""
        return self.is_main and self.worst_and_best is not None

    @property
    def has_limit(self) -> bool:
        return self.floor is not None or self.ceiling is not None

    def smallest_move(self, base_mean: float) -> float:
        if self.tolerance is not None:
            return self.tolerance
        return (self.tolerance_share or 0.0) * abs(base_mean)


COLUMNS = tuple(field.name for field in dataclasses.fields(SuiteMetric))


def read_metrics(connection: sqlite3.Connection, suite: str | None = None) -> list[SuiteMetric]:
    """Those of one suite, or of all: the main one, then the quality metrics, then the rest."""
    rows = connection.execute(
        f"select {', '.join(COLUMNS)} from metrics where suite = ?1 or ?1 is null "
        "order by suite, is_main desc, is_quality desc, metric",
        (suite,),
    )
    return [SuiteMetric(**dict(zip(COLUMNS, row, strict=True))) for row in rows]


def format_value(value: float | None, metric: SuiteMetric | None, *, is_move: bool = False) -> str:
    """Such as 0.912, 85.0% for a verdict, $0.0123, 1.25 s or 12,400. None stands for a score.

    A move has a sign, and that of a verdict is in points: +5.0.
    """
    if value is None or math.isnan(value):
        return "-"
    unit = metric and metric.unit
    if metric and metric.is_verdict:
        value, unit = 100 * value / (metric.maximum or 1), "%"
    if metric is None or unit == "%" or metric.maximum == 100:
        decimals = 1
    elif metric.maximum == 1:
        decimals = 3
    else:
        magnitude = math.floor(math.log10(abs(value))) if 0 < abs(value) < math.inf else 0
        decimals = max(2 - magnitude, 2 if unit == "USD" else 0)
    is_extreme = decimals > 8 or abs(value) >= 1e15
    digits = f"{abs(value):.3g}" if is_extreme else f"{abs(value):,.{decimals}f}"
    sign = "" if not digits.strip("0.") else "-" if value < 0 else "+" if is_move else ""
    if unit == "USD":
        return f"{sign}${digits}"
    if unit == "%":
        return f"{sign}{digits}{'' if is_move else '%'}"
    return f"{sign}{digits} {unit}" if unit and unit != "tokens" else f"{sign}{digits}"
