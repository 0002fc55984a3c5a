"""One output file of promptfoo, of any of its three versions."""

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.folders import Scope, project_name
from benchdb._core.reading.files import parse_json_lines, read_json, read_text
from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_number,
    as_object,
    as_objects,
    as_text,
    as_time,
)
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._core.records import (
    CardVersion,
    Criterion,
    Problem,
    Record,
    ReportedFigure,
    Run,
    Status,
    Step,
    VersionClues,
)
from benchdb._formats.names import shortened
from benchdb._formats.promptfoo.competitors import Column, column_of, competitors, own_provider
from benchdb._formats.redaction import Redactor
from benchdb._formats.tags import tags_among
from benchdb._formats.transcripts import parse_transcript
from benchdb._formats.variants import digest

_HARNESS = "promptfoo"
_ERRED = 2
_LONGEST_OUTCOME = 500
_JUDGED = (
    "llm-",
    "model-graded",
    "g-eval",
    "factuality",
    "answer-relevance",
    "context-",
    "select-",
)
# What an assertion checks. Its other keys say who grades it, and may hold that one's credentials.
_ASSERTION_KEYS = ("type", "value", "threshold", "weight", "transform", "rubricPrompt")
# A test's options that change what is asked or checked.
_OPTION_KEYS = ("prefix", "suffix", "transform", "transformVars", "rubricPrompt")


class Result(NamedTuple):
    run: Run
    card: CardVersion
    # The same in every copy of the row.
    row_id: str
    # The same for a reply and for its echoes from the cache.
    reply: str
    is_cached: bool


class Output(NamedTuple):
    time: str | None
    results: list[Result]
    remarks: list[Record]


def read_output(path: str, scope: Scope) -> Output:
    if path.lower().endswith(".jsonl"):
        document: JsonObject = {"results": parse_json_lines(read_text(path, MAX_JSON_BYTES), path)}
    else:
        document = as_object(read_json(path))
    summary = as_object(document.get("results")) or document
    if not isinstance(summary.get("results"), list):
        raise InputError(path, "holds no list of promptfoo's results. Write it again with -o.")
    return _Reader(path, scope, document, summary).output()


class _Reader:
    def __init__(self, path: str, scope: Scope, document: JsonObject, summary: JsonObject) -> None:
        self._path, self._prompts = path, as_objects(summary.get("prompts"))
        self._rows = [row for row in as_objects(summary["results"]) if "success" in row]
        self._unread = len(summary["results"]) - len(self._rows)
        config = as_object(document.get("config"))
        # A test's variables are no configuration, whatever they are called.
        self._redactor = Redactor([config.get("providers"), config.get("env")])
        name = as_text(config.get("description")) or project_name(scope, path)
        self._suite = scope.suite(path, own=f"promptfoo:{shortened(name)}")
        self._started_at = as_time(summary.get("timestamp"))
        stem = os.path.splitext(os.path.basename(path))[0]
        self._batch = as_text(document.get("evalId")) or as_text(summary.get("timestamp")) or stem
        self._id = "" if all("id" in row for row in self._rows) else digest(summary)
        safe = {"providers": self._redactor.data(config.get("providers"))}
        columns = set(map(column_of, self._rows))
        self._competitors = competitors(columns, safe, self._prompts, scope.settings)
        version = as_text(as_object(document.get("metadata")).get("promptfooVersion"))
        self._stack = {"promptfoo": version} if version else {}
        # Early versions keep no assertions with a row, so only a failure shows that there were any.
        self._had_failures = any(not row["success"] and not _erred(row) for row in self._rows)

    def output(self) -> Output:
        remarks: list[Record] = list(self._reported())
        if self._unread or not self._rows:
            message = "holds rows that are no results of promptfoo, or none. Write it again."
            remarks.append(Problem(path=self._path, message=message))
        results = [self._result(row, number) for number, row in enumerate(self._rows)]
        return Output(self._started_at.isoformat() if self._started_at else None, results, remarks)

    def _shared(self, column: Column) -> dict[str, Any]:
        competitor = self._competitors[column]
        return {
            "suite": self._suite,
            "batch": self._batch,
            "variant": competitor.variant,
            "model": competitor.model,
            "harness": _HARNESS,
            "started_at": self._started_at,
        }

    def _reported(self) -> Iterator[ReportedFigure]:
        prompts: dict[int | None, JsonObject] = dict(enumerate(self._prompts))
        for column in self._competitors:
            metrics = as_object(prompts.get(column.position, {}).get("metrics"))
            counts = [
                as_count(metrics.get(f"test{k}Count")) or 0 for k in ("Pass", "Fail", "Error")
            ]
            if sum(counts):
                rate = counts[0] / sum(counts)
                yield ReportedFigure(
                    **self._shared(column),
                    name="pass rate",
                    value=rate,
                    score=100 * rate,
                    is_headline=True,
                )

    def _card(self, row: JsonObject) -> CardVersion:
        """Tests have no id, so a test is known by its variables, options and assertions."""
        test = as_object(row.get("testCase"))
        given = as_object(test.get("vars")) or as_object(row.get("vars"))
        variables = {name: given[name] for name in sorted(given) if not name.startswith("_")}
        checks = [_check(one) for one in as_objects(test.get("assert"))]
        options = [*map(as_object(test.get("options")).get, _OPTION_KEYS)]
        prompt_hash = digest([variables, options, own_provider(row).get("id")])
        rubric_hash = digest([checks, test.get("threshold")])
        card_hash = digest([prompt_hash, rubric_hash])
        pairs = [self._redactor.text(f"{name}={_text(value)}") for name, value in variables.items()]
        return CardVersion(
            suite=self._suite,
            card=f"{' '.join(' '.join(pairs).split())[:60] or 'test'} #{card_hash[:6]}",
            card_hash=card_hash,
            prompt_hash=prompt_hash,
            rubric_hash=rubric_hash,
            title=as_text(test.get("description")),
            prompt="\n".join(pairs) or None,
            tags=tags_among(as_object(test.get("metadata")), ("pluginId", "strategyId")),
        )

    def _result(self, row: JsonObject, number: int) -> Result:
        card, column, response = self._card(row), column_of(row), as_object(row.get("response"))
        shared, usage = self._shared(column), as_object(response.get("tokenUsage"))
        # Early versions mark a cached reply only by its tokens.
        is_cached = bool(response.get("cached", usage.get("cached") and not usage.get("prompt")))
        answer = _text(response.get("output"))
        asked = as_text(as_object(row.get("prompt")).get("raw")) or ""
        status, outcome = self._verdict(row)
        # With the status, since a reply that could not be graded at first counts once it is.
        reply = digest(
            [self._suite, card.card, shared["model"], shared["variant"], asked, answer, status]
        )
        row_id = digest(row.get("id") or [self._id, number])
        steps = list(parse_transcript(asked).steps) if '"role"' in asked[:200] else []
        steps = steps or [Step("user", asked)]
        steps += [Step("assistant", answer)] if answer else []
        steps += [Step("error", outcome, is_error=True)] if outcome and status == "error" else []
        run = Run(
            run=f"{card.card}/{shared['model']}/{(reply if is_cached else row_id)[:10]}",
            **shared,
            card=card.card,
            version=VersionClues(card_hash=card.card_hash),
            status=status,
            outcome=outcome and self._redactor.text(outcome)[:_LONGEST_OUTCOME],
            stack=self._stack | self._competitors[column].stack,
            steps=self._redactor.steps(steps),
            details=self._redactor.data(_answers(row, answer) | {"cached": is_cached}),
        )
        if status == "scored":
            run.points, run.max_points = float(bool(row["success"])), 1.0
            run.criteria = list(self._criteria(row))
        # What the cache cost and took says nothing about the model.
        if not is_cached:
            latency_ms = as_amount(row.get("latencyMs"))
            run.duration_s = None if latency_ms is None else latency_ms / 1000
            run.cost_usd = as_amount(row.get("cost")) or None
            if usage.get("prompt") or usage.get("completion"):
                run.tokens_in, run.tokens_out = map(
                    as_count, map(usage.get, ("prompt", "completion"))
                )
                # The provider's prompt cache. `cached` is promptfoo's own cache of replies.
                details = as_object(usage.get("completionDetails"))
                run.tokens_cached = as_count(details.get("cacheReadInputTokens"))
        return Result(run, card, row_id, reply, is_cached)

    def _verdict(self, row: JsonObject) -> tuple[Status, str | None]:
        error = as_text(row.get("error")) or as_text(as_object(row.get("response")).get("error"))
        if _erred(row):
            return "error", error
        grading = as_object(row.get("gradingResult"))
        # promptfoo calls it a failed assertion when the grading model is down.
        for part in () if row["success"] else as_objects(grading.get("componentResults")):
            if as_object(part.get("metadata")).get("graderError") is True:
                return "error", f"the grader failed: {_text(part.get('reason'))}"
        if "testCase" in row:
            is_checked = bool(as_object(row["testCase"]).get("assert"))
        else:
            is_checked = grading.get("reason") != "No assertions" if grading else self._had_failures
        if is_checked or not row["success"]:
            return "scored", error
        return "pending", "the test has no assertion, so its pass measures nothing"

    def _criteria(self, row: JsonObject) -> Iterator[Criterion]:
        names: dict[str, int] = {}
        for part in as_objects(as_object(row.get("gradingResult")).get("componentResults")):
            assertion = as_object(part.get("assertion"))
            kind = as_text(assertion.get("type")) or "assertion"
            name = as_text(assertion.get("metric")) or kind
            names[name] = names.get(name, 0) + 1
            yield Criterion(
                name=name if names[name] == 1 else f"{name} {names[name]}",
                kind="judged" if kind.removeprefix("not-").startswith(_JUDGED) else "machine",
                description=self._redactor.text(f"{kind} {_text(assertion.get('value'))}".strip()),
                points=float(bool(part.get("pass"))),
                max_points=1.0,
                weight=as_amount(assertion.get("weight")),
                evidence=self._redactor.text(_text(part.get("reason"))) or None,
            )
        if (score := as_number(row.get("score"))) is not None:
            maximum = 1.0 if 0 <= score <= 1 else None
            yield Criterion(name="weighted score", kind="metric", points=score, max_points=maximum)


def _erred(row: JsonObject) -> bool:
    """`error` holds the text of a failed assertion too."""
    if "failureReason" in row:
        return bool(row["failureReason"] == _ERRED)
    has_reply = as_object(row.get("response")).get("output") is not None
    return not row["success"] and not has_reply and not row.get("gradingResult")


def _check(assertion: JsonObject) -> list[Any]:
    inner = [_check(one) for one in as_objects(assertion.get("assert"))]
    return [*map(assertion.get, _ASSERTION_KEYS), inner]


def _answers(row: JsonObject, answer: str) -> JsonObject:
    checks = as_objects(as_object(row.get("testCase")).get("assert"))
    expected = [_text(one.get("value")) for one in checks if one.get("type") == "equals"]
    is_literal = len(expected) == 1 and "{{" not in expected[0]
    return {"expected": expected[0], "answer": answer} if is_literal and answer else {}


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
