"""One output file of promptfoo, of any of its three versions."""

import os
from collections.abc import Iterator
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.folders import Scope, project_name
from benchdb._core.reading.files import read_json, read_json_lines
from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_number,
    as_object,
    as_objects,
    as_text,
    as_time,
    at,
)
from benchdb._core.reading.limits import LONGEST_OUTCOME
from benchdb._core.records import (
    CardVersion,
    Criterion,
    Metric,
    Problem,
    Record,
    ReportedFigure,
    Run,
    Status,
    Step,
    VersionClues,
)
from benchdb._core.wording import count
from benchdb._formats.discovery import Unit
from benchdb._formats.names import Numbering, shortened
from benchdb._formats.promptfoo import rows
from benchdb._formats.promptfoo.systems import Column, column_of, own_provider, systems
from benchdb._formats.redaction import Redactor
from benchdb._formats.tags import tags_among
from benchdb._formats.transcripts import parse_transcript
from benchdb._formats.variants import digest
from benchdb._formats.verdicts import reported_pass_rate, verdict_metric

_HARNESS = "promptfoo"
_PASSED, _WEIGHTED = "passed", "weighted score"
_JUDGED = (
    "llm-",
    "model-graded",
    "g-eval",
    "factuality",
    "answer-relevance",
    "context-",
    "select-",
)
# A test's options that change what is asked or checked.
_OPTION_KEYS = ("prefix", "suffix", "transform", "transformVars", "rubricPrompt")


def read_output(unit: Unit) -> Iterator[Record]:
    path = unit.files[0]
    if path.lower().endswith(".jsonl"):
        document: JsonObject = {"results": read_json_lines(path)}
    else:
        document = as_object(read_json(path))
    summary = as_object(document.get("results")) or document
    if not isinstance(summary.get("results"), list):
        raise InputError(path, "holds no list of promptfoo's results. Write it again with -o.")
    return _Reader(unit.path, unit.scope, document, summary).records()


class _Reader:
    def __init__(self, path: str, scope: Scope, document: JsonObject, summary: JsonObject) -> None:
        self._path, self._prompts = path, as_objects(summary.get("prompts"))
        self._rows = [row for row in as_objects(summary["results"]) if "success" in row]
        self._unread = len(summary["results"]) - len(self._rows)
        config = as_object(document.get("config"))
        # A test's variables are no configuration, whatever they are called.
        self._redactor = Redactor([config.get("providers"), config.get("env")])
        description = as_text(config.get("description"))
        name = description or project_name(scope, path)
        self._suite = scope.suite(path, own=f"promptfoo:{shortened(name)}")
        # A folder's name says nothing of whose replies the cache holds.
        is_named = scope.chosen_suite or scope.settings.suite or description
        self._named_suite = self._suite if is_named else None
        self._started_at = as_time(summary.get("timestamp"))
        stem = os.path.splitext(os.path.basename(path))[0]
        self._batch = as_text(document.get("evalId")) or as_text(summary.get("timestamp")) or stem
        self._id = "" if all("id" in row for row in self._rows) else digest(summary)
        safe = {"providers": self._redactor.data(config.get("providers"))}
        columns = set(map(column_of, self._rows))
        self._systems = systems(columns, safe, self._prompts, scope.settings)
        version = as_text(at(document, "metadata", "promptfooVersion"))
        self._stack = {"promptfoo": version} if version else {}
        # Early versions keep no assertions with a row, so only a failure shows that there were any.
        self._had_failures = any(
            not row["success"] and not rows.has_erred(row) for row in self._rows
        )
        replies = [
            (column_of(row), rows.is_cached(row)) for row in self._rows if row.get("response")
        ]
        self._replayed = {c for c, _ in replies} - {c for c, is_cached in replies if not is_cached}

    def records(self) -> Iterator[Record]:
        if self._unread or not self._rows:
            message = "holds rows that are no results of promptfoo, or none. Write it again."
            yield Problem(path=self._path, message=message)
        yield from self._reported()
        cards: dict[str, CardVersion] = {}
        runs: dict[str, Run] = {}
        cached = 0
        for number, row in enumerate(self._rows):
            card = self._card(row)
            run = self._run(row, number, cards.setdefault(card.card, card))
            runs.setdefault(run.run, run)
            cached += run.details["cached"]
        yield from cards.values()
        yield from runs.values()
        yield verdict_metric(self._suite, _PASSED)
        # An assertion's score rises with merit. What a script adds beside it may be anything.
        asserted = {name for row in self._rows for name in rows.metric_names(row.get("testCase"))}
        for name in sorted(asserted | {_WEIGHTED}):
            yield Metric(suite=self._suite, name=name, better="higher")
        if cached:
            message = (
                f"{count(cached, 'result')} came from promptfoo's cache. Each reply counts once, "
                "where it was first given. For new repeats, run promptfoo with --no-cache."
            )
            yield Problem.warning(self._path, message)

    def _shared(self, column: Column) -> dict[str, Any]:
        system = self._systems[column]
        return {
            "suite": self._suite,
            "batch": self._batch,
            "setup": system.setup,
            "model": system.model,
            "harness": _HARNESS,
            "started_at": self._started_at,
        }

    def _reported(self) -> Iterator[ReportedFigure]:
        prompts: dict[int | None, JsonObject] = dict(enumerate(self._prompts))
        for column in self._systems:
            metrics = as_object(prompts.get(column.position, {}).get("metrics"))
            counts = [
                as_count(metrics.get(f"test{k}Count")) or 0 for k in ("Pass", "Fail", "Error")
            ]
            if total := sum(counts):
                yield reported_pass_rate(self._shared(column), "pass rate", counts[0], total)

    def _card(self, row: JsonObject) -> CardVersion:
        """Tests have no id, so a test is known by its variables, options and assertions."""
        test = as_object(row.get("testCase"))
        given = as_object(test.get("vars")) or as_object(row.get("vars"))
        variables = {name: given[name] for name in sorted(given) if not name.startswith("_")}
        checks = [rows.checked(one) for one in as_objects(test.get("assert"))]
        options = [*map(as_object(test.get("options")).get, _OPTION_KEYS)]
        prompt_hash = digest([variables, options, own_provider(row).get("id")])
        rubric_hash = digest([checks, test.get("threshold")])
        card_hash = digest([prompt_hash, rubric_hash])
        pairs = [
            self._redactor.text(f"{name}={rows.text_of(value)}")
            for name, value in variables.items()
        ]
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

    def _run(self, row: JsonObject, number: int, card: CardVersion) -> Run:
        column, response = column_of(row), as_object(row.get("response"))
        shared, usage = self._shared(column), as_object(response.get("tokenUsage"))
        # A failed transform loses the reply, and with it the mark of the cache.
        is_cached = rows.is_cached(row) or (
            rows.has_failed_transform(row) and column in self._replayed
        )
        answer = rows.text_of(response.get("output"))
        asked = as_text(at(row, "prompt", "raw")) or ""
        status, outcome, reason = self._verdict(row)
        system = self._systems[column]
        # With the status, since a reply that could not be graded at first counts once it is.
        reply = digest(
            [self._named_suite, card.card, system.model, system.description, asked, answer, status]
        )
        replay = f"{card.card}/{shared['model']}/{reply[:10]}"
        row_id = digest(row.get("id") or [self._id, number])
        steps = list(parse_transcript(asked).steps) if '"role"' in asked[:200] else []
        steps = steps or [Step("user", asked)]
        steps += [Step("assistant", answer)] if answer else []
        steps += [Step("error", outcome, is_error=True)] if outcome and status == "error" else []
        run = Run(
            run=replay if is_cached else f"{card.card}/{shared['model']}/{row_id[:10]}",
            # JSON lines lack the description and the settings, and so give a replay another id.
            result=digest([card.card, column, asked, answer, status])[:20] if is_cached else None,
            supersedes=() if is_cached else [replay],
            # JSON lines hold the same rows with less about them, and no time.
            revised_at=self._started_at,
            **shared,
            card=card.card,
            version=VersionClues(card_hash=card.card_hash),
            status=status,
            outcome=outcome and self._redactor.text(outcome)[:LONGEST_OUTCOME],
            prompt=self._redactor.text(asked) or None,
            answer=None if response.get("output") is None else self._redactor.text(answer),
            expected=self._redactor.text(rows.expected(row)) or None,
            contexts=[self._redactor.text(context) for context in rows.contexts(row)],
            reason=reason and self._redactor.text(reason),
            stack=self._stack | system.stack,
            steps=self._redactor.steps(steps),
            details={"cached": is_cached},
        )
        if status == "scored":
            run.points, run.max_points = float(bool(row["success"])), 1.0
            run.metrics = {_PASSED: run.points, _WEIGHTED: as_number(row.get("score"))}
            run.metrics = rows.named_scores(row) | run.metrics
            run.criteria = list(self._criteria(row))
        # What the cache cost and took says nothing about the model.
        if not is_cached:
            latency_ms = as_amount(row.get("latencyMs"))
            run.duration_s = None if latency_ms is None else latency_ms / 1000
            run.cost_usd = as_amount(row.get("cost")) or None
            if usage.get("prompt") or usage.get("completion"):
                run.tokens_in = as_count(usage.get("prompt"))
                run.tokens_out = as_count(usage.get("completion"))
                # The provider's prompt cache. `cached` is promptfoo's own cache of replies.
                run.tokens_cached = as_count(at(usage, "completionDetails", "cacheReadInputTokens"))
        return run

    def _verdict(self, row: JsonObject) -> tuple[Status, str | None, str | None]:
        """The status, the outcome and the reason."""
        error = as_text(row.get("error")) or as_text(at(row, "response", "error"))
        if rows.has_failed_transform(row):
            return "scored", "the transform failed on the answer", error
        if rows.has_erred(row):
            return "error", error, None
        grading = as_object(row.get("gradingResult"))
        # promptfoo calls it a failed assertion when the grading model is down.
        for part in () if row["success"] else as_objects(grading.get("componentResults")):
            if at(part, "metadata", "graderError") is True:
                return "error", f"the grader failed: {rows.text_of(part.get('reason'))}", None
        if "testCase" in row:
            is_checked = bool(as_object(row["testCase"]).get("assert"))
        else:
            is_checked = grading.get("reason") != "No assertions" if grading else self._had_failures
        if not row["success"]:
            is_cut_off = at(row, "response", "finishReason") == "length"
            return "scored", "reached its token limit" if is_cut_off else "failed", error
        if is_checked:
            return "scored", None, None
        return "pending", "the test has no assertion, so its pass measures nothing", None

    def _criteria(self, row: JsonObject) -> Iterator[Criterion]:
        names = Numbering()
        for part in as_objects(at(row, "gradingResult", "componentResults")):
            assertion = as_object(part.get("assertion"))
            kind = as_text(assertion.get("type")) or "assertion"
            wanted = rows.text_of(assertion.get("value"))
            yield Criterion(
                name=names.unique(as_text(assertion.get("metric")) or kind, "{} {}"),
                kind="judged" if kind.removeprefix("not-").startswith(_JUDGED) else "machine",
                description=self._redactor.text(f"{kind} {wanted}".strip()),
                points=float(bool(part.get("pass"))),
                max_points=1.0,
                weight=as_amount(assertion.get("weight")),
                evidence=self._redactor.text(rows.text_of(part.get("reason"))) or None,
            )
