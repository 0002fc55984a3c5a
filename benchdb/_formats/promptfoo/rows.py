"""What one row of promptfoo's results says, in any of its versions."""

import json
from collections import Counter
from typing import Any

from benchdb._core.reading.json_values import (
    JsonObject,
    as_list,
    as_number,
    as_object,
    as_objects,
    as_text,
    at,
)

_ERRED = 2
# What an assertion checks. Its other keys say who grades it, and may hold that one's credentials.
_ASSERTION_KEYS = ("type", "value", "threshold", "weight", "transform", "rubricPrompt")
_WITH_REFERENCE = ("equals", "factuality", "model-graded-factuality", "similar")


def has_erred(row: JsonObject) -> bool:
    """`error` holds the text of a failed assertion too."""
    if "failureReason" in row:
        return bool(row["failureReason"] == _ERRED)
    has_reply = at(row, "response", "output") is not None
    return not row["success"] and not has_reply and not row.get("gradingResult")


def has_failed_transform(row: JsonObject) -> bool:
    """promptfoo calls it an error when the model's output has the wrong shape for a transform."""
    return has_erred(row) and "Transform failed" in (as_text(row.get("error")) or "")[:40]


def is_cached(row: JsonObject) -> bool:
    """Early versions mark a cached reply only by its tokens."""
    response = as_object(row.get("response"))
    usage = as_object(response.get("tokenUsage"))
    return bool(response.get("cached", usage.get("cached") and not usage.get("prompt")))


def checked(assertion: JsonObject) -> list[Any]:
    inner = [checked(one) for one in as_objects(assertion.get("assert"))]
    return [*map(assertion.get, _ASSERTION_KEYS), inner]


def metric_names(test: Any) -> list[str]:
    """One for each assertion that names a metric, in a test or in a set of assertions."""
    names = []
    for assertion in as_objects(as_object(test).get("assert")):
        name = as_text(assertion.get("metric"))
        names += [name] if name and "{{" not in name else []
        names += metric_names(assertion)
    return names


def named_scores(row: JsonObject) -> dict[str, float | None]:
    """Releases that record no weights add up the assertions that share a name."""
    uses = Counter(metric_names(row.get("testCase")))
    is_mean = "namedScoreWeights" in as_object(row.get("gradingResult"))
    scores: dict[str, float | None] = dict.fromkeys(uses)
    for name, value in as_object(row.get("namedScores")).items():
        if (number := as_number(value)) is not None:
            scores[name] = number if is_mean else number / (uses[name] or 1)
    return scores


def expected(row: JsonObject) -> str:
    checks = as_objects(at(row, "testCase", "assert"))
    values = [text_of(one.get("value")) for one in checks if one.get("type") in _WITH_REFERENCE]
    if len(values) == 1 and values[0].startswith("{{") and values[0].endswith("}}"):
        return text_of(at(row, "vars", values[0][2:-2].strip()))
    return values[0] if len(values) == 1 and "{{" not in values[0] else ""


def contexts(row: JsonObject) -> list[str]:
    """From the variable that promptfoo's own assertions on retrieval read."""
    return [text_of(one) for one in as_list(at(row, "vars", "context")) if one]


def text_of(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
