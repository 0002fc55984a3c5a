"""A task's figures, the one that leads, and what lm-eval states of each."""

import re
from typing import NamedTuple

from benchdb._core.reading.json_values import JsonObject, as_number, as_object, as_objects, at
from benchdb._core.records import Direction, Metric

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
    name: str
    better: Direction | None
    # Where lm-eval defines one. The scale then starts at 0.
    maximum: float | None

    @property
    def is_share(self) -> bool:
        return self.maximum == 1

    @property
    def key(self) -> str:
        return self.metric if self.filter == NO_FILTER else f"{self.metric},{self.filter}"

    def definition(self, suite: str, *, is_main: bool) -> Metric:
        return Metric(
            suite=suite,
            name=self.name,
            better=self.better,
            minimum=self.maximum and 0,
            maximum=self.maximum,
            is_main=is_main,
        )


def figures_of(task: str, document: JsonObject) -> list[Figure]:
    """The leading one first: the first share that the task declares, else its first metric."""
    results = as_object(document["results"][task])
    config = as_object(at(document, "configs", task))
    declared = {str(one.get("metric")): one for one in as_objects(config.get("metric_list"))}
    directions = as_object(at(document, "higher_is_better", task))
    values = {
        (key.partition(",")[0], key.partition(",")[2] or NO_FILTER): value
        for key, value in results.items()
        if key not in _NOT_FIGURES and isinstance(value, int | float)
    }
    overlaps = (value for (metric, _), value in values.items() if _OVERLAP.fullmatch(metric))
    is_out_of_100 = task in ("squad2", "squadv2") or any(value > 1 for value in overlaps)
    figures = []
    for (metric, filter_name), value in values.items():
        # --predict_only writes a `bypass` of 999.
        if metric.endswith("_stderr") or metric == "bypass":
            continue
        own = declared.get(metric, {})
        number = as_number(value)
        is_accuracy, is_overlap = _ACCURACY.fullmatch(metric), _OVERLAP.fullmatch(metric)
        is_usual = own.get("aggregation") in (None, "mean", "f1") and not is_out_of_100
        is_share = bool(is_accuracy or (is_overlap and is_usual)) and 0 <= (number or 0) <= 1
        is_higher_better = directions.get(metric, own.get("higher_is_better"))
        better: Direction | None = "higher" if is_accuracy or is_overlap else None
        if is_higher_better is not None or metric in _LOWER_IS_BETTER:
            better = "higher" if is_higher_better else "lower"
        # A task's own F1 out of 100 is another metric than the F1 of other tasks.
        is_odd = (is_accuracy or is_overlap) and (not is_share or better == "lower")
        name = f"{task}/{metric}" if is_odd else metric
        name += "" if filter_name == NO_FILTER else f",{filter_name}"
        error = as_number(values.get((f"{metric}_stderr", filter_name)))
        maximum = 1 if is_share else 100 if is_overlap and is_out_of_100 else None
        figures.append(Figure(metric, filter_name, number, error, name, better, maximum))
    metrics, filters = list(declared), filter_names(config)

    def place(figure: Figure) -> tuple[bool, int, int]:
        return (
            not figure.is_share,
            metrics.index(figure.metric) if figure.metric in metrics else len(metrics),
            filters.index(figure.filter) if figure.filter in filters else len(filters),
        )

    return sorted(figures, key=place)


def filter_names(config: JsonObject) -> list[str]:
    return [str(one.get("name")) for one in as_objects(config.get("filter_list"))] or [NO_FILTER]


def has_several_filters(figures: list[Figure]) -> bool:
    """Filters of one metric can disagree wholly, and lm-eval prefers none of them."""
    return any(figure.metric == figures[0].metric for figure in figures[1:])
