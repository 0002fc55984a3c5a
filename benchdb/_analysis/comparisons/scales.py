"""Puts each metric's values into points, in which all metrics are tested alike, and back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from benchdb._analysis.comparisons.pairing import Pairing
from benchdb._analysis.comparisons.results import Options
from benchdb._analysis.comparisons.sides import Side, SideRun
from benchdb._analysis.selection import unknown_name
from benchdb._analysis.spoken import spoken
from benchdb._core.metric_rules import TOTAL, decide
from benchdb._core.metric_scales import Measured, measured
from benchdb._core.metrics import RESOURCES, SuiteMetric, format_value
from benchdb._core.records import Metric
from benchdb._core.reviews import VERDICT
from benchdb._stats.intervals import Interval
from benchdb._stats.paired import Paired
from benchdb._stats.permutation import Floats

# Cost and time vary about this many times more than quality does, as a share of their mean.
_SPAN_OF_USAGE = 4


class Unit(NamedTuple):
    """The value at 0 points, and what one point adds."""

    zero: float = 0
    step: float = 1

    def level(self, points: float) -> float:
        return self.move(points + self.zero / self.step)

    def move(self, points: float) -> float:
        return float(f"{round(points, 9) * self.step:.10g}") + 0.0

    def moves(self, interval: Interval | None) -> list[float | None]:
        return [*sorted(map(self.move, interval))] if interval else [None, None]


class Scale:
    """One metric on the runs of a pairing. Higher points are better.

    100 points are the metric's range, or with no range about the base's mean. Where the direction
    is unknown, the way in which the mean moved counts as down.
    """

    def __init__(
        self, metric: SuiteMetric, key: str | None, suites: Collection[str], pairing: Pairing
    ) -> None:
        """key is its name in a run's metrics, or None for the runs' scores; no suites means all."""
        self.metric, self._key, self._suites = metric, key, suites
        values, is_head = values_of(pairing.runs, metric, key, suites), pairing.layout.is_head
        values[~pairing.is_scored] = np.nan
        known = values[~np.isnan(values)]
        old = values[~is_head & ~np.isnan(values)]
        sign = -1 if metric.better == "lower" else 1
        if metric.better is None and (paired := Paired(pairing.layout, values)):
            sign = -1 if paired.means[1] > paired.means[0] else 1
        if metric.minimum is not None and metric.maximum is not None:
            span, top = metric.maximum - metric.minimum, (metric.maximum, metric.minimum)[sign < 0]
            self.is_bounded = not ((known < metric.minimum) | (known > metric.maximum)).any()
        else:
            top, self.is_bounded = float(old.mean()) if old.size else 0.0, False
            span = max(abs(top), float(known.std()) if known.size else 0.0) or 1.0
            span *= 1 if metric.is_quality else _SPAN_OF_USAGE
        self.unit = Unit(top - sign * span, sign * span / 100)
        self.points = self._in_points(values)
        is_pass_rate = metric.is_main and metric.is_verdict and metric.better == "higher"
        self.name = "pass rate" if is_pass_rate else spoken(metric.metric)
        has_article = is_pass_rate or metric.metric == "score"
        self.subject = f"The {self.name}" if has_article else spoken(metric.metric, is_first=True)

    def points_of(self, runs: Sequence[SideRun]) -> Floats:
        return self._in_points(values_of(runs, self.metric, self._key, self._suites))

    def tolerance(self, base_points: float) -> float:
        move = self.metric.smallest_move(self.unit.level(base_points))
        return max(round(move / abs(self.unit.step), 7), 1e-6)

    def text(self, points: float) -> str:
        return format_value(self.unit.level(points), self.metric)

    def size(self, points: float) -> str:
        if self.metric.is_verdict or self.metric.maximum == 100:
            return f"{round(points, 1):g} points"
        return format_value(abs(self.unit.move(points)), self.metric)

    def verb(self, points: float) -> str:
        return "rose" if points * self.unit.step > 0 else "fell"

    def arrow(self, paired: Paired) -> str:
        return f"{spoken(self.metric.metric)} {' → '.join(map(self.text, paired.means))}"

    def _in_points(self, values: Floats) -> Floats:
        return np.round((values - self.unit.zero) / self.unit.step, 10)


def scales_of(pairing: Pairing, options: Options) -> list[Scale]:
    """The main metric first. Suites that define a metric alike are tested together."""
    suites = {suite for suite, _ in pairing.cards}
    stated = {
        (one.suite, one.metric): one for one in (*pairing.base.metrics, *pairing.head.metrics)
    }
    alike = defaultdict(list)
    for one in stated.values():
        if one.suite in suites:
            alike[replace(one, suite="")].append(one.suite)
    found: list[tuple[SuiteMetric, str | None, list[str]]] = []
    mains = [one for one in alike if one.is_main]
    if len(mains) > 1 and all(one.is_score for one in mains) and options.metric is None:
        found.append((score_and_usage("")[-1], None, []))
        # Floors and tolerances belong to each suite's own metric, so those stay beside the score.
        alike = defaultdict(list, {replace(one, is_main=False): own for one, own in alike.items()})
    names = [one.metric for one in alike] + [one.metric for one, _, _ in found]
    for one, own in alike.items():
        name = f"{one.metric} ({', '.join(own)})" if names.count(one.metric) > 1 else one.metric
        if share := dict(options.tolerances).get(one.metric):
            one = replace(one, tolerance=None, tolerance_share=share)
        found.append((replace(one, suite=own[0], metric=name), one.metric, own))

    known = {name.lower() for one, key, _ in found for name in (one.metric, key or "")}
    for name in filter(None, (options.metric, *options.fail_on)):
        if (
            found
            and name.lower() not in known
            and (name == options.metric or name not in RESOURCES)
        ):
            raise unknown_name("metric", name, [one.metric for one, _, _ in found])
    chosen = {name.lower() for name in (options.metric or "", *options.fail_on)}
    scales = [
        Scale(one, key, own if len(own) < len(suites) else (), pairing)
        for one, key, own in found
        if options.metric is None or chosen & {one.metric.lower(), (key or "").lower()}
    ]
    scales.sort(key=lambda one: (not one.metric.is_main, not one.metric.is_quality))
    return [one for one in scales if _is_measured(one, is_chosen=VERDICT in chosen)]


def _is_measured(scale: Scale, *, is_chosen: bool) -> bool:
    """Reviewers give a verdict on a few runs of their choice, which no other side can match."""
    is_of_reviews = scale.metric.metric == VERDICT and not (scale.metric.is_main or is_chosen)
    is_missing = np.isnan(scale.points)
    return not (is_missing.all() or (is_of_reviews and is_missing.mean() >= 0.5))


def score_and_usage(suite: str) -> list[SuiteMetric]:
    """The metrics of runs that have a total of points and nothing else; the score is last."""
    held = [Measured(TOTAL, is_main=True), *map(Measured, RESOURCES)]
    return decide(suite, [("", held)], lambda _: {})[0]


def with_common_metrics(base: Side, head: Side) -> tuple[Side, Side]:
    """For sides that were read apart: each metric has one definition, mostly the head's."""
    metrics = {(one.suite, one.metric): one for one in head.metrics}
    scored = {one.suite for one in head.metrics if one.is_score}
    # A baseline of format 1 holds the main metric as a score, and no name for it.
    has_scores_only = not any(run.metrics for run in base.runs)
    for old in base.metrics:
        if has_scores_only and old.is_main and old.suite in scored:
            continue
        if new := metrics.get((old.suite, old.metric)):
            metrics[old.suite, old.metric] = _merged(old, new, base, head)
        else:
            has_main = any(one.is_main and one.suite == old.suite for one in head.metrics)
            metrics[old.suite, old.metric] = replace(old, is_main=old.is_main and not has_main)
    common = list(metrics.values())
    return replace(base, metrics=common), replace(head, metrics=common)


def _merged(old: SuiteMetric, new: SuiteMetric, base: Side, head: Side) -> SuiteMetric:
    new = replace(new, better=new.better or old.better, question=new.question or old.question)
    ends = [(one.minimum, one.maximum) for one in (old, new) if one.maximum is not None]
    if not new.is_quality or new.question or (len(ends) == 2 and ends[0] == ends[1]):
        return new
    stated = Metric(suite=new.suite, name=new.metric, better=new.better)
    files = []
    for side, metric in ((base, old), (head, new)):
        values = values_of(side.runs, metric, new.metric, [new.suite])
        files.append(
            (side.label, [measured(new.metric, values[~np.isnan(values)].tolist(), stated)])
        )
    (joint,), _ = decide(new.suite, files, lambda _: {})
    low, high = ([getattr(held[0], end) for _, held in files] for end in ("low", "high"))
    if joint.question or len(ends) == 2:
        question = (
            f"It reaches {high[0]:g} in {base.label} and {high[1]:g} in {head.label}. "
            "Write both on one scale. If they are on one, give its `maximum` under `metrics` in "
            "benchdb.yml"
            f"{', and save the baseline again' * (base.kind == 'baseline')}."
        )
        return replace(new, minimum=None, maximum=None, is_verdict=False, question=question)
    if new.maximum is not None and (min(low) < (new.minimum or 0) or max(high) > new.maximum):
        return replace(new, minimum=None, maximum=None, is_verdict=False)
    return new


def values_of(
    runs: Sequence[SideRun], metric: SuiteMetric, key: str | None, suites: Collection[str]
) -> Floats:
    if key is None or key in RESOURCES:
        values = np.array(list(map(attrgetter(key or "score"), runs)), float)
    else:
        values = np.array([run.metrics.get(key) for run in runs], float)
    if metric.is_main and (ends := metric.worst_and_best):
        for row in np.flatnonzero(np.isnan(values)).tolist():
            if not runs[row].metrics and (score := runs[row].score) is not None:
                values[row] = ends[0] + (ends[1] - ends[0]) * score / 100
    if suites:
        values[[run.suite not in suites for run in runs]] = np.nan
    return values
