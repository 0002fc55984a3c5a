"""A log's scorers, what their values mean, and the figures that Inspect made of them."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

from benchdb._core.metric_names import sense_of
from benchdb._core.reading.json_values import (
    JsonObject,
    as_list,
    as_number,
    as_object,
    as_objects,
    as_text,
    at,
)
from benchdb._core.records import Criterion, Metric, ReportedFigure
from benchdb._core.settings import Settings
from benchdb._formats.names import Numbering
from benchdb._formats.redaction import Redactor
from benchdb._formats.variants import digest, settings_among

_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
# The metrics that are known to be on the scale of the scores.
_AVERAGES = ("accuracy", "mean")
# Older releases gave an I where they could not read the grader's reply. Later ones give no value.
_NO_GRADE = "Grade not found in model output"


class ScoreId(NamedTuple):
    """A scorer, or one key of a scorer that gives a dict."""

    scorer: str
    key: str | None = None


class Award(NamedTuple):
    value: Any
    explanation: str | None
    # What the scorer took for the model's answer.
    answer: str | None

    @property
    def lacks_grade(self) -> bool:
        return is_void(self.value) and (self.explanation or "").startswith(_NO_GRADE)


def awards_of(sample: JsonObject, first_scorer: str) -> dict[ScoreId, Award]:
    scores = as_object(sample.get("scores"))
    if not scores and isinstance(sample.get("score"), dict):
        scores = {first_scorer: sample["score"]}
    awards = {}
    for scorer, score in scores.items():
        value = at(score, "value")
        explanation, answer = as_text(at(score, "explanation")), as_text(at(score, "answer"))
        if value == "I" and (explanation or "").startswith(_NO_GRADE):
            # An edited score keeps its explanation, and is a person's verdict.
            value = value if score.get("history") else None
        for key, item in value.items() if isinstance(value, dict) else [(None, value)]:
            awards[ScoreId(scorer, key)] = Award(item, explanation, answer)
    return awards


def is_void(value: Any) -> bool:
    """How a scorer says that it could not grade a sample."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def result_entries(header: JsonObject) -> list[JsonObject]:
    """One for each scorer, reducer and dict key. The oldest logs have a single scorer."""
    results = as_object(header.get("results"))
    if isinstance(results.get("scorer"), dict):
        return [{"metrics": results.get("metrics"), **results["scorer"]}]
    return as_objects(results.get("scores"))


def scorer_options(header: JsonObject) -> dict[str, JsonObject]:
    """Each scorer's options, under the name that its scores have."""
    scorers: dict[str, JsonObject] = {}
    uses: Counter[str] = Counter()
    for scorer in as_objects(at(header, "eval", "scorers")):
        name = (as_text(scorer.get("name")) or "score").rpartition("/")[2]
        # Inspect numbers a scorer that is used again: match, match1.
        numbered = f"{name}{uses[name] or ''}"
        uses[name] += 1
        scorers[as_text(scorer.get("score_name")) or numbered] = as_object(scorer.get("options"))
    for entry in result_entries(header):
        scorers.setdefault(_scorer_of(entry), as_object(entry.get("params")))
    return scorers


class LogScoring:
    """Decides for a whole log, since what a letter means shows only beside the others."""

    def __init__(
        self, header: JsonObject, samples: Sequence[Mapping[ScoreId, Award]], settings: Settings
    ) -> None:
        self._header, self._settings = header, settings
        self._values: dict[ScoreId, list[Any]] = {}
        for awards in samples:
            for score, award in awards.items():
                if not is_void(award.value):
                    self._values.setdefault(score, []).append(award.value)
        self._options = scorer_options(header)
        for score in self._values:
            self._options.setdefault(score.scorer, {})
        self._uses = Counter(score.key or score.scorer for score in self._values)
        # Beside an A or a B, a C is a school grade and not "correct".
        self._has_other_letters = {
            score
            for score, values in self._values.items()
            if any(_is_letter(value) and value not in _LETTERS for value in values)
        }
        # Letters, words and booleans, which Inspect itself puts on a scale from 0 to 1.
        self._graded = {
            score
            for score, values in self._values.items()
            if all(_number(v) is None for v in values)
        }
        self._measured = [
            score
            for score, values in self._values.items()
            if any(self._value(score, value) is not None for value in values)
        ]
        self._entries = result_entries(header)
        self._lead, self._lead_metric = self._headline()
        self.main = self._main_score()

    def rubric_hash(self) -> str:
        """The scorers, their options and which of them is the score. A grader is the judge."""
        ignored = {"model", *self._settings.ignored_arguments}
        options = {name: settings_among(each, ignored) for name, each in self._options.items()}
        # A log without results cannot know the key of a dict, so the usual one is left unsaid.
        usual = next((each for each in self._entries if _scorer_of(each) == self.main.scorer), None)
        is_usual = usual is None or self._score_of(usual) == self.main
        return digest([options, self.main.scorer, None if is_usual else self.main.key])

    def judge(self) -> str | None:
        specification = as_object(self._header.get("eval"))
        options = self._options.get(self.main.scorer, {})
        role = at(specification, "model_roles", as_text(options.get("model_role")) or "grader")
        is_graded = self.main.scorer.startswith("model_graded")
        chosen = options.get("model") or role or (is_graded and specification.get("model"))
        names = (as_text(model) or as_text(at(model, "model")) for model in as_list(chosen))
        return ", ".join(filter(None, names)) or None

    def measure(self, awards: Mapping[ScoreId, Award]) -> dict[str, float | None]:
        """None where a scorer gave no value, or one that is no number or grade."""
        return {
            self.name(score): self._value(score, awards[score].value) if score in awards else None
            for score in self._measured
        }

    def metrics(self, suite: str) -> Iterator[Metric]:
        accuracies = {
            self._score_of(e) for e in self._entries if "accuracy" in as_object(e.get("metrics"))
        }
        for score in self._measured:
            name, is_graded = self.name(score), score in self._graded
            values = self._values[score]
            # A true may stand for `refused` as well as for `correct`. A C cannot.
            by_name = (sense_of(name).better or "higher") if score in accuracies else None
            yield Metric(
                suite=suite,
                name=name,
                better="higher" if all(map(_is_letter, values)) else by_name,
                minimum=0 if is_graded else None,
                maximum=1 if is_graded else None,
                is_verdict=is_graded and "P" not in values,
                is_main=score == self.main,
            )

    def criterion(self, score: ScoreId, award: Award, redactor: Redactor) -> Criterion:
        points = self._value(score, award.value)
        options = self._options.get(score.scorer, {})
        is_judged = score.scorer.startswith("model_graded") or options.get("model")
        raw = f"value: {json.dumps(award.value, ensure_ascii=False)}" if points is None else None
        return Criterion(
            name=self.name(score),
            kind="judged" if is_judged else "metric",
            description=None if score.key is None else f"From the scorer {score.scorer}",
            points=points,
            max_points=1 if points is not None and score in self._graded else None,
            evidence=redactor.text("\n".join(filter(None, (raw, award.explanation)))) or None,
        )

    def warnings(self) -> Iterator[str]:
        for score, values in self._values.items():
            if unread := [value for value in values if self._value(score, value) is None]:
                yield (
                    f"`{self.name(score)}` has values that measure nothing, such as "
                    f"{json.dumps(unread[0], ensure_ascii=False)[:60]}. They are kept as criteria. "
                    "Have the scorer give C, P, I or a number."
                )

    def figures(self, **batch: Any) -> Iterator[ReportedFigure]:
        names = Numbering()
        for entry in self._entries:
            score, reducer = self._score_of(entry), as_text(entry.get("reducer"))
            for metric, fields in as_object(entry.get("metrics")).items():
                value = as_number(as_object(fields).get("value"))
                name = f"{self.name(score)}/{metric}"
                name += "" if reducer in (None, "mean") else f" ({reducer})"
                is_average = metric in _AVERAGES and value is not None
                yield ReportedFigure(
                    **batch,
                    name=names.unique(name),
                    value=value,
                    score=self._percent(score, metric, value) if is_average else None,
                    metric=self.name(score) if is_average else None,
                    is_headline=entry is self._lead and metric == self._lead_metric,
                )

    def name(self, score: ScoreId) -> str:
        """As Inspect shows it, with the scorer in front only where two scores share a name."""
        if score.key is None:
            return score.scorer
        return score.key if self._uses[score.key] < 2 else f"{score.scorer}/{score.key}"

    def _value(self, score: ScoreId, value: Any) -> float | None:
        if isinstance(value, bool):
            return float(value)
        if isinstance(value, str) and _number(value) is None:
            is_grade = score not in self._has_other_letters
            return _LETTERS.get(value, _WORDS.get(value.lower())) if is_grade else None
        return _number(value)

    def _percent(self, score: ScoreId, metric: str, value: Any) -> float | None:
        """Only where the store cannot work it out from the metric's scale."""
        if score not in self._values:
            return 100 * value if metric == "accuracy" and 0 <= value <= 1 else None
        # Other programs write this format, and one of them gives percentages.
        mean = fmean(self._value(score, each) or 0 for each in self._values[score])
        return value if value and math.isclose(value, 100 * mean, rel_tol=0.01) else None

    def _score_of(self, entry: JsonObject) -> ScoreId:
        keyed = ScoreId(_scorer_of(entry), as_text(entry.get("name")))
        plain = ScoreId(keyed.scorer)
        is_plain = keyed.key == keyed.scorer or plain in self._values
        return plain if is_plain and keyed not in self._values else keyed

    def _declared(self) -> JsonObject:
        stated = at(self._header, "results", "headline")
        return as_object(stated or at(self._header, "eval", "headline_metric"))

    def _headline(self) -> tuple[JsonObject | None, str | None]:
        """The figure that the log names, else its first."""
        declared = self._declared()
        figures = [
            (entry, metric) for entry in self._entries for metric in as_object(entry.get("metrics"))
        ]
        for entry, metric in figures:
            actual = {**entry, "score": entry.get("name"), "metric": metric}
            fields = ("scorer", "score", "metric", "reducer")
            if all(declared.get(name) in (None, actual.get(name)) for name in fields):
                return entry, metric
        return figures[0] if figures else (None, None)

    def _main_score(self) -> ScoreId:
        if self._lead is not None:
            return self._score_of(self._lead)
        declared = self._declared()
        key = as_text(declared.get("score"))
        scorer = as_text(declared.get("scorer")) or next(iter(self._options), "score")
        own = [score for score in self._values if score.scorer == scorer]
        return next(
            (score for score in own if score.key == key), own[0] if own else ScoreId(scorer)
        )


def _scorer_of(entry: JsonObject) -> str:
    return as_text(entry.get("scorer")) or as_text(entry.get("name")) or "score"


def _is_letter(value: Any) -> bool:
    return isinstance(value, str) and len(value) == 1 and value.isupper()


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        with suppress(ValueError):
            return as_number(float(value))
    return as_number(value)
