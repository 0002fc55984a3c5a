"""A task's figures, the one that leads, and what each is out of."""

import re
from typing import Any, NamedTuple

from benchdb._core.reading.json_values import JsonObject, as_number, as_object, as_objects
from benchdb._core.records import Criterion
from benchdb._core.settings import Settings
from benchdb._formats.scales import Scale, lower_is_better, scale_of

NO_FILTER = "none"
_NOT_FIGURES = frozenset({"alias", "name", "sample_len", "sample_count", "samples"})
_ACCURACY = re.compile(r"(?:.*_)?(?:acc|accuracy|mc[12]|pass@\d+|pass_at_\d+|math_verify)(?:_.*)?")
# Out of 1 in most tasks, and out of 100 in those that bring their own aggregation, as SQuAD does.
_OVERLAP = re.compile(r"(?:.*_)?(?:em|exact_match|f1)(?:_.*)?")
# Version 0.3 records no direction.
_LOWER_IS_BETTER = frozenset(
    {"ppl", "perplexity", "word_perplexity", "byte_perplexity", "bits_per_byte", "ter", "wer"}
    | {"likelihood_difference", "pct_stereotype"}
)


class Figure(NamedTuple):
    metric: str
    filter: str
    # None where the tool wrote NaN or an infinity.
    value: float | None
    standard_error: float | None
    scale: Scale

    @property
    def name(self) -> str:
        return self.metric if self.filter == NO_FILTER else f"{self.metric},{self.filter}"

    @property
    def score(self) -> float | None:
        return None if self.value is None else self.scale.score(self.value)

    def criterion(self, value: float | None) -> Criterion:
        return Criterion(
            name=self.name,
            kind="metric",
            points=None if value is None else self.scale.points(value),
            max_points=self.scale.maximum,
            evidence=None if value is None else self.scale.remark(value),
        )


def figures_of(task: str, document: JsonObject, settings: Settings) -> list[Figure]:
    """The leading one first: the first that the task declares, of those whose scale is known."""
    results = as_object(document["results"][task])
    config = as_object(as_object(document.get("configs")).get(task))
    declared = {str(one.get("metric")): one for one in as_objects(config.get("metric_list"))}
    directions = as_object(as_object(document.get("higher_is_better")).get(task))
    values = {
        (key.partition(",")[0], key.partition(",")[2] or NO_FILTER): value
        for key, value in results.items()
        if key not in _NOT_FIGURES and isinstance(value, int | float)
    }
    overlaps = [value for (metric, _), value in values.items() if _OVERLAP.fullmatch(metric)]
    figures = []
    for (metric, filter_name), value in values.items():
        # --predict_only writes a `bypass` of 999.
        if metric.endswith("_stderr") or metric == "bypass":
            continue
        own = declared.get(metric, {})
        is_higher_better = directions.get(metric, own.get("higher_is_better"))
        is_lower_better = lower_is_better(metric, settings) or (
            metric in _LOWER_IS_BETTER if is_higher_better is None else not is_higher_better
        )
        number = as_number(value)
        maximum = _maximum(task, metric, number, own.get("aggregation"), overlaps, settings)
        if maximum and number and (number < 0 or (number > maximum and not is_lower_better)):
            maximum = None
        error = as_number(values.get((f"{metric}_stderr", filter_name)))
        figures.append(Figure(metric, filter_name, number, error, Scale(maximum, is_lower_better)))
    metrics, filters = list(declared), filter_names(config)

    def place(figure: Figure) -> tuple[bool, int, int]:
        return (
            figure.scale.maximum is None,
            metrics.index(figure.metric) if figure.metric in metrics else len(metrics),
            filters.index(figure.filter) if figure.filter in filters else len(filters),
        )

    return sorted(figures, key=place)


def filter_names(config: JsonObject) -> list[str]:
    return [str(one.get("name")) for one in as_objects(config.get("filter_list"))] or [NO_FILTER]


def _maximum(
    task: str,
    metric: str,
    value: float | None,
    aggregation: Any,
    overlaps: list[float],
    settings: Settings,
) -> float | None:
    for name in (f"{task}/{metric}", metric):
        if name in settings.fields.section("max_scores"):
            return scale_of(name, (), settings).maximum
    if _ACCURACY.fullmatch(metric):
        return 1.0 if (value or 0) <= 1 else None
    if _OVERLAP.fullmatch(metric) and aggregation in (None, "mean", "f1"):
        return None if any(overlap > 1 for overlap in overlaps) else 1.0
    return None
