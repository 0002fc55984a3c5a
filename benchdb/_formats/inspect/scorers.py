"""A log's scorers, what their values mean, and the figures that Inspect made of them."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from benchdb._core.reading.json_values import JsonObject, as_number, as_object, as_objects, as_text
from benchdb._core.records import Criterion
from benchdb._core.settings import Settings
from benchdb._formats import scales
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


@dataclass(frozen=True, slots=True)
class LogFigure:
    name: str
    value: float | None
    score: float | None
    is_headline: bool


def awards_of(sample: JsonObject, first_scorer: str) -> dict[ScoreId, Award]:
    scores = as_object(sample.get("scores"))
    if not scores and isinstance(sample.get("score"), dict):
        scores = {first_scorer: sample["score"]}
    awards = {}
    for scorer, score in scores.items():
        value = as_object(score).get("value")
        explanation = as_text(as_object(score).get("explanation"))
        answer = as_text(as_object(score).get("answer"))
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
    for scorer in as_objects(as_object(header.get("eval")).get("scorers")):
        name = (as_text(scorer.get("name")) or "score").rpartition("/")[2]
        # Inspect numbers a scorer that is used again: match, match1.
        numbered = f"{name}{uses[name] or ''}"
        uses[name] += 1
        scorers[as_text(scorer.get("score_name")) or numbered] = as_object(scorer.get("options"))
    for entry in result_entries(header):
        scorers.setdefault(_scorer_of(entry), as_object(entry.get("params")))
    return scorers


class LogScoring:
    """Decides for a whole log, since a value's scale shows only beside the others."""

    def __init__(
        self, header: JsonObject, samples: Sequence[Mapping[ScoreId, Award]], settings: Settings
    ) -> None:
        self._header, self._settings = header, settings
        self._values: dict[ScoreId, list[Any]] = defaultdict(list)
        for awards in samples:
            for score, award in awards.items():
                if not is_void(award.value):
                    self._values[score].append(award.value)
        self._values = dict(self._values)
        self._options = scorer_options(header)
        for score in self._values:
            self._options.setdefault(score.scorer, {})
        self._uses = Counter(score.key or score.scorer for score in self._values)
        self._scales = {score: self._scale(score) for score in self._values}
        # Beside an A or a B, a C is a school grade and not "correct".
        self._has_other_letters = {
            score
            for score, values in self._values.items()
            if any(_is_letter(value) and value not in _LETTERS for value in values)
        }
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
        role = as_object(specification.get("model_roles")).get(
            as_text(options.get("model_role")) or "grader"
        )
        is_graded = self.main.scorer.startswith("model_graded")
        chosen = options.get("model") or role or (is_graded and specification.get("model"))
        models = chosen if isinstance(chosen, list) else [chosen]
        names = (as_text(model) or as_text(as_object(model).get("model")) for model in models)
        return ", ".join(filter(None, names)) or None

    def criterion(self, score: ScoreId, award: Award) -> Criterion:
        points, maximum = self._points(score, award.value)
        is_judged = score.scorer.startswith("model_graded") or self._options.get(
            score.scorer, {}
        ).get("model")
        if points is None:
            raw = f"value: {json.dumps(award.value, ensure_ascii=False)}"
        else:
            raw = (self._scales[score].remark(award.value) if maximum else None) or ""
        return Criterion(
            name=self._name(score),
            kind="judged" if is_judged else "metric",
            description=None if score.key is None else f"From the scorer {score.scorer}",
            points=points,
            max_points=maximum,
            evidence="\n".join(filter(None, (raw, award.explanation))) or None,
        )

    def warnings(self) -> Iterator[str]:
        for score, values in self._values.items():
            unknown = [value for value in values if self._points(score, value)[1] is None]
            numbers = _numbers(unknown)
            if numbers and score == self.main:
                yield scales.out_of_range_message(self._name(score), numbers)
            elif unknown:
                effect = "those runs stay pending" if score == self.main else "it has no maximum"
                example = json.dumps(max(numbers) if numbers else unknown[0], ensure_ascii=False)
                yield (
                    f"`{self._name(score)}` has values of no known scale, such as {example[:60]}, "
                    f"so {effect}; the raw values are kept. Have the scorer give C, P, I or a "
                    "number from 0 to 1, or state its maximum under `max_scores` in benchdb.yml."
                )

    def figures(self) -> Iterator[LogFigure]:
        seen: Counter[str] = Counter()
        for entry in self._entries:
            score, reducer = self._score_of(entry), as_text(entry.get("reducer"))
            for metric, fields in as_object(entry.get("metrics")).items():
                value = as_number(as_object(fields).get("value"))
                name = f"{self._name(score)}/{metric}"
                name += "" if reducer in (None, "mean") else f" ({reducer})"
                seen[name] += 1
                yield LogFigure(
                    name if seen[name] == 1 else f"{name} ({seen[name]})",
                    value,
                    self._percent(score, value) if metric in _AVERAGES else None,
                    entry is self._lead and metric == self._lead_metric,
                )

    def _name(self, score: ScoreId) -> str:
        """As Inspect shows it, with the scorer in front only where two scores share a name."""
        if score.key is None:
            return score.scorer
        return score.key if self._uses[score.key] < 2 else f"{score.scorer}/{score.key}"

    def _scale(self, score: ScoreId) -> scales.Scale:
        return scales.scale_of(self._name(score), _numbers(self._values[score]), self._settings)

    def _points(self, score: ScoreId, value: Any) -> tuple[float | None, float | None]:
        """The points and their maximum, as far as they are known."""
        if (number := _number(value)) is not None:
            return self._scales[score].points(number), self._scales[score].maximum
        points = None
        if isinstance(value, bool):
            points = float(value)
        elif isinstance(value, str) and score not in self._has_other_letters:
            points = _LETTERS.get(value, _WORDS.get(value.lower()))
        if points is None:
            return None, None
        return self._scales[score]._replace(maximum=1.0).points(points), 1.0

    def _percent(self, score: ScoreId, value: float | None) -> float | None:
        if value is None:
            return None
        graded = [self._points(score, each) for each in self._values.get(score, ())]
        shares = [points / top for points, top in graded if points is not None and top]
        if graded and not shares:
            return None
        # Other programs write this format, and one of them gives percentages.
        scale = scales.scale_of(self._name(score), [value], self._settings)
        if (
            shares
            and value
            and not scale.is_lower_better
            and math.isclose(value, 100 * fmean(shares), rel_tol=0.01)
        ):
            return scales.Scale(100).points(value)
        return scale.score(value)

    def _score_of(self, entry: JsonObject) -> ScoreId:
        keyed = ScoreId(_scorer_of(entry), as_text(entry.get("name")))
        plain = ScoreId(keyed.scorer)
        is_plain = keyed.key == keyed.scorer or plain in self._values
        return plain if is_plain and keyed not in self._values else keyed

    def _declared(self) -> JsonObject:
        stated = as_object(self._header.get("results")).get("headline")
        return as_object(stated or as_object(self._header.get("eval")).get("headline_metric"))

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


def _numbers(values: Sequence[Any]) -> list[float]:
    return [number for number in map(_number, values) if number is not None]
