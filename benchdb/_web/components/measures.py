"""The metric that a page shows, and how its values are written, drawn and selected."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

from benchdb._analysis.spoken import spoken
from benchdb._core.metrics import RESOURCES, SuiteMetric, format_value, read_metrics
from benchdb._output.standings import VERY_UNCERTAIN, by_importance, says_nothing
from benchdb._web.components import display
from benchdb._web.visit import MissingError, Row, Visit

_PROMINENT = ("cost_usd", "duration_s")


@dataclass(frozen=True, slots=True)
class Measure:
    metric: SuiteMetric | None = None
    # The main metric as a score from 0 to 100, and not in its own unit.
    is_score: bool = True
    # The ends of a drawing, where the scale gives none.
    span: tuple[float, float] = (0, 1)

    @property
    def name(self) -> str | None:
        """As the analysis and an address take it. None stands for the score."""
        return None if self.is_score or self.metric is None else self.metric.metric

    @property
    def label(self) -> str:
        if self.is_score and self.metric and self.metric.is_verdict:
            return "Pass rate"
        is_own_unit = self.metric and self.metric.worst_and_best == (0, 100)
        name = self.metric.metric if self.metric and is_own_unit else self.name
        return spoken(name or "score", is_first=True)

    @property
    def is_main(self) -> bool:
        return self.metric is None or bool(self.metric.is_main)

    @property
    def is_prominent(self) -> bool:
        """Shown without being asked for: quality, cost and time."""
        return self.metric is None or self.metric.is_quality or self.name in _PROMINENT

    @property
    def definition(self) -> SuiteMetric | None:
        return None if self.is_score else self.metric

    @property
    def sign(self) -> int:
        """1 where higher is better, -1 where lower is, and 0 where nobody has said."""
        metric = self.definition
        return {"higher": 1, "lower": -1, None: 0}[metric.better] if metric else 1

    @property
    def bounds(self) -> tuple[float, float] | None:
        if (metric := self.definition) is None:
            return 0, 100
        low, high = metric.minimum, metric.maximum
        return None if low is None or high is None else (low, high)

    @property
    def limits(self) -> list[Row]:
        """The floor and ceiling that are set. A mean breaks one by lying on its `side`."""
        if self.metric is None:
            return []
        factor = 100 / (self.metric.maximum or 100) if self.is_score else 1
        return [
            {"label": f"{name} {self.text(factor * value)}", "value": factor * value, "side": side}
            for name, value, side in [
                ("floor", self.metric.floor, -1),
                ("ceiling", self.metric.ceiling, 1),
            ]
            if value is not None
        ]

    @property
    def sql(self) -> str:
        """A run's value, on the table runs. In hexadecimal, no name can end the string."""
        if self.name is None:
            return "runs.main_value"
        if self.name in RESOURCES:
            return f"iif(runs.status = 'scored', runs.{self.name}, null)"
        path = f'$."{self.name}"'.encode().hex()
        return f"json_extract(runs.metrics, cast(x'{path}' as text))"

    def value_of(self, run: Row) -> float | None:
        values = run if self.name in (None, *RESOURCES) else json.loads(run["metrics"] or "{}")
        value: float | None = values.get(self.name or "main_value")
        return value

    def text(self, value: float | None, *, is_move: bool = False) -> str:
        if value is None:
            return display.UNKNOWN
        text = format_value(value, self.definition, is_move=is_move)
        return f"−{text[1:]}" if text.startswith("-") else text

    def single(self, value: float | None) -> str:
        """One run's value."""
        if self.metric and self.metric.is_verdict and self.bounds and value in self.bounds:
            words = ("fail", "pass") if self.sign > 0 else ("no", "yes")
            return words[value == self.bounds[1]]
        return self.text(value)

    def mean(self, row: Row) -> str:
        return ("≈" if row.get("cards_estimated") else "") + self.text(row["mean"])

    def interval(self, row: Row) -> str:
        low, high = row["ci_low"], row["ci_high"]
        # A few equal values on an unknown scale give a width of 0, which is not certainty.
        if low is None or high is None or low == high:
            return ""
        if says_nothing(row, self.definition):
            return VERY_UNCERTAIN
        if self.bounds == (0, 100):
            return display.interval(low, high)
        if self.metric and self.metric.is_verdict and self.bounds == (0, 1):
            return f"{display.interval(100 * low, 100 * high)}%"
        return f"{self.text(low)} to {self.text(high)}"

    def fitted(self, rows: Iterable[Row], *, with_intervals: bool = False) -> "Measure":
        """With a span that holds these means."""
        names = ("mean", "ci_low", "ci_high") if with_intervals else ("mean",)
        values = [0, *(row[name] for row in rows for name in names if row.get(name) is not None)]
        low, high = min(values), max(values)
        return replace(self, span=(1.15 * low, 1.15 * high if high > low else 1))

    @property
    def ticks(self) -> list[str]:
        low, high = self.bounds or self.span
        if self.bounds == (0, 100):
            return ["0", "25", "50", "75", "100"]
        return [self.text(low), self.text(high)]

    def place(self, value: float) -> float:
        """From 0 at the drawing's left end to 100 at its right."""
        low, high = self.bounds or self.span
        return round(min(max(100 * (value - low) / (high - low), 0), 100), 1)


def metrics_of(visit: Visit, suite: str | None) -> list[Measure]:
    """Each in its own unit: the main one, the other quality metrics, then cost and the like."""
    return visit.remembered(_metrics, suite) if suite else []


def usual_measure(visit: Visit, suite: str | None) -> Measure:
    """The score, unless its figures would read unlike those that the team knows."""
    metrics = [measure.metric for measure in metrics_of(visit, suite) if measure.metric]
    if not metrics:
        return Measure()
    first = metrics[0]
    is_alone = sum(metric.is_quality for metric in metrics) == 1
    ends = first.worst_and_best
    is_score = first.is_main and (
        ends == (0, 100) or (ends == (0, 1) and (is_alone or first.is_verdict))
    )
    return Measure(first, is_score=bool(is_score))


def chosen_measure(visit: Visit, suite: str | None) -> Measure:
    name = visit.text("metric")
    if name is None:
        return usual_measure(visit, suite)
    found = next((one for one in visit.remembered(_metrics, suite) if one.name == name), None)
    if found is None:
        raise MissingError(f"There is no metric “{name}” here.")
    return found


def _metrics(visit: Visit, suite: str | None) -> list[Measure]:
    metrics = by_importance(visit.call(read_metrics, suite))
    return [Measure(metric, is_score=False) for metric in metrics]
