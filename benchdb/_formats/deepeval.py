"""DeepEval's test runs: those in its results folder, and the latest one under .deepeval."""

import datetime as dt
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, project_name, result_files
from benchdb._core.reading.files import read_json
from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_number,
    as_object,
    as_objects,
    as_text,
)
from benchdb._core.records import (
    CardVersion,
    Criterion,
    Direction,
    Metric,
    Record,
    Run,
    VersionClues,
)
from benchdb._formats.discovery import Unit, file_unit
from benchdb._formats.names import Numbering, shortened
from benchdb._formats.side_files import side_files
from benchdb._formats.tags import tags_among
from benchdb._formats.transcripts import chat
from benchdb._formats.transcripts.transcript import content_text, tool_call, tool_result
from benchdb._formats.variants import digest, spelled
from benchdb._formats.verdicts import reported_pass_rate, verdict_metric

_START = re.compile(rb'\W{0,8}\s*"(?:testRunData|testFile|testCases)"\s*:')
_OWN_KEY = re.compile(rb'"(?:testRunData|metricsData|conversationalTestCases)"\s*:')
_WORKING_FILES = (".deepeval-cache.json", ".temp_test_run_data.json")
_TIME = re.compile(r"\d{8}_\d{6}")
_POSITIONAL_NAME = re.compile(r"(?:conversational_)?test_case_\d+")
_SPANS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
_PASSED = "passed"
# Earlier releases gave these the share of violations, and later ones the share without.
_TURNED = ("Bias", "Hallucination", "Misuse", "Toxicity")


class DeepEvalFormat:
    name = "deepeval"

    def find(self, folder: Folder) -> Iterator[Unit]:
        yield from side_files(folder, _WORKING_FILES)
        # Earlier releases name a file by its time alone.
        for name in (*result_files(folder, ".json"), *filter(_TIME.fullmatch, folder.files)):
            is_own = _START.match(folder.head(name)) and _OWN_KEY.search(folder.head(name, 262144))
            if is_own and name not in _WORKING_FILES:
                yield file_unit(folder, name)

    def read(self, unit: Unit) -> Iterator[Record]:
        return _read(unit)


def _read(unit: Unit) -> Iterator[Record]:
    document = as_object(read_json(unit.files[0]))
    document = as_object(document.get("testRunData")) or document
    kinds = ("testCases", "conversationalTestCases")
    cases = [case for kind in kinds for case in as_objects(document.get(kind))]
    if not cases:
        raise InputError(unit.path, "is a DeepEval test run with no test case. Run it again.")
    # The same in each of the files that DeepEval writes for one test run.
    mark = digest(cases)[:10]
    started_at = _time_in(os.path.basename(unit.path))
    parameters = as_object(document.get("hyperparameters"))
    model = next((key for key in parameters if key.lower() == "model"), "")
    shared: dict[str, Any] = {
        "suite": unit.scope.suite(unit.path, own=f"deepeval:{_project(unit)}"),
        "batch": f"{as_text(document.get('identifier')) or 'test_run'}-{mark[:6]}",
        "model": as_text(parameters.get(model)) or "",
        "started_at": started_at,
    }
    stack = spelled(parameters, {model, *unit.scope.settings.ignored_arguments})
    results = [dict(_results(case)) for case in cases]
    metrics = _metrics(shared["suite"], results)
    yield from (verdict_metric(shared["suite"], _PASSED), *metrics.values())
    tries: Counter[str] = Counter()
    cards = _cards(shared["suite"], cases, results, metrics)
    for case, measured, card in zip(cases, results, cards, strict=True):
        tries[card.card] += 1
        run = _run(case, measured, card, f"{card.card}/{mark}/{tries[card.card]}", shared)
        # Of a test run's copies, the one with a time in its name counts.
        run.stack, run.repeat, run.revised_at = stack, tries[card.card], started_at
        yield from (card, run)
    passed, failed = (as_count(document.get(key)) or 0 for key in ("testPassed", "testFailed"))
    if passed + failed:
        yield reported_pass_rate(shared, "pass rate", passed, passed + failed)


def _project(unit: Unit) -> str:
    folder = os.path.dirname(unit.path)
    if os.path.basename(folder) == ".deepeval" and folder == unit.scope.source:
        return os.path.basename(os.path.dirname(folder))
    return project_name(unit.scope, unit.path)


def _time_in(name: str) -> dt.datetime | None:
    """The local time of the machine that ran it."""
    with suppress(ValueError):
        if found := _TIME.search(name):
            return dt.datetime.fromisoformat(found[0].replace("_", "T"))
    return None


def _results(case: JsonObject) -> Iterator[tuple[str, JsonObject]]:
    """Each metric's result on a case and on the spans of its trace, under a name of its own."""
    trace = as_object(case.get("trace"))
    spans = [span for kind in _SPANS for span in as_objects(trace.get(kind))]
    names = Numbering([_PASSED])
    for start, part in [("", case), *((f"{span.get('name')}/", span) for span in spans)]:
        for result in as_objects(part.get("metricsData")):
            name = f"{start}{as_text(result.get('name')) or 'metric'}"
            yield names.unique(name, "{} {}"), result


def _metrics(suite: str, results: list[dict[str, JsonObject]]) -> dict[str, Metric]:
    by_name: defaultdict[str, list[JsonObject]] = defaultdict(list)
    for measured in results:
        for name, result in measured.items():
            by_name[name].append(result)
    metrics = {}
    for name, own in by_name.items():
        thresholds = {as_number(result.get("threshold")) for result in own}
        # A custom metric may leave DeepEval's scale.
        is_share = all(0 <= (_score(result) or 0) <= 1 for result in own)
        metrics[name] = Metric(
            suite=suite,
            name=name,
            better=_direction(own),
            minimum=0 if is_share else None,
            maximum=1 if is_share else None,
            threshold=thresholds.pop() if len(thresholds) == 1 else None,
        )
    return metrics


def _direction(results: list[JsonObject]) -> Direction | None:
    """The side of its threshold on which a score passed. The file names no release."""
    for result in results:
        score, threshold = _score(result), as_number(result.get("threshold"))
        if score is None or threshold is None or not isinstance(result.get("success"), bool):
            continue
        if score != threshold:
            return "higher" if (score > threshold) == result["success"] else "lower"
        if result.get("strictMode") and result["success"]:
            return "higher" if threshold else "lower"
    return None if results[0].get("name") in _TURNED else "higher"


def _score(result: JsonObject) -> float | None:
    return None if result.get("error") else as_number(result.get("score"))


def _cards(
    suite: str,
    cases: list[JsonObject],
    results: list[dict[str, JsonObject]],
    metrics: dict[str, Metric],
) -> Iterator[CardVersion]:
    """A case goes by its name, or by its question where the name only gives its position."""
    described = []
    for case, measured in zip(cases, results, strict=True):
        turns = (turn.get("content") for turn in as_objects(case.get("turns")))
        prompt = content_text(case.get("input") or case.get("scenario") or next(turns, None))
        name = as_text(case.get("name")) or ""
        label = shortened(name if name and not _POSITIONAL_NAME.fullmatch(name) else prompt)
        # A pass means something else under other metrics or thresholds. Spans differ by run.
        names = {str(result.get("name")) for result in as_objects(case.get("metricsData"))}
        rubric = [
            (key, measured[key].get("threshold"), metrics[key].better == "lower")
            for key in sorted(names & measured.keys())
        ]
        described.append((label or "test", prompt, digest([_expected(case), rubric])))
    uses = Counter(label for label, *_ in set(described))
    questions = Counter(each[:2] for each in set(described))
    for label, prompt, rubric_hash in described:
        card_hash = digest([digest(prompt), rubric_hash])
        mark = card_hash if questions[label, prompt] > 1 else digest(prompt)
        yield CardVersion(
            suite=suite,
            card=label if uses[label] == 1 else f"{label} #{mark[:6]}",
            card_hash=card_hash,
            prompt_hash=digest(prompt),
            rubric_hash=rubric_hash,
            prompt=prompt,
        )


def _expected(case: JsonObject) -> str | None:
    return as_text(case.get("expectedOutput")) or as_text(case.get("expectedOutcome"))


def _run(
    case: JsonObject,
    measured: dict[str, JsonObject],
    card: CardVersion,
    name: str,
    shared: dict[str, Any],
) -> Run:
    scores = {key: _score(result) for key, result in measured.items()}
    judged = {key: result for key, result in measured.items() if scores[key] is not None}
    # A metric that is marked as flaky never decides a case.
    deciding = [key for key, result in measured.items() if not result.get("flaky")]
    failed = [key for key in deciding if key in judged and judged[key].get("success") is False]
    errors = [
        f"{key}: {measured[key].get('error') or 'no score'}"
        for key in deciding
        if key not in judged
    ]
    # DeepEval fails a case whose judge broke, which says nothing of the answer.
    has_passed = not failed and case.get("success") is not False
    passed = None if errors and not failed else float(has_passed)
    metadata = as_object(case.get("metadata") or case.get("additionalMetadata"))
    reasons = (f"{key}: {judged[key]['reason']}" for key in failed if judged[key].get("reason"))
    judges = {as_text(result.get("evaluationModel")) for result in measured.values()}
    steps = list(chat.parse(as_objects(case.get("turns"))).steps)
    for call in as_objects(case.get("toolsCalled")):
        tool, output = str(call.get("name")), call.get("output")
        text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
        steps += [tool_call(tool, call.get("inputParameters")), tool_result(tool, text, None, None)]
    return Run(
        run=name,
        **shared,
        card=card.card,
        version=VersionClues(card_hash=card.card_hash),
        status="scored" if judged else "error" if errors else "pending",
        points=passed if judged else None,
        max_points=1 if judged and passed is not None else None,
        metrics={_PASSED: passed, **scores} if judged else {},
        outcome=f"failed {', '.join(failed)}" if failed else next(iter(errors), None),
        judge=", ".join(sorted(filter(None, judges))) or None,
        # These are the app's. `evaluationCost` and `runDuration` are the judge's.
        cost_usd=as_amount(case.get("tokenCost")),
        duration_s=as_amount(case.get("completionTime")),
        tokens_in=as_count(case.get("inputTokenCount")),
        tokens_out=as_count(case.get("outputTokenCount")),
        tags=tags_among({**metadata, "tags": case.get("tags")}),
        prompt=card.prompt,
        answer=case["actualOutput"] if isinstance(case.get("actualOutput"), str) else None,
        expected=_expected(case),
        contexts=_contexts(case.get("retrievalContext") or case.get("context")),
        reason="\n".join(reasons) or None,
        criteria=[_criterion(key, result) for key, result in judged.items()],
        steps=steps,
        details={
            key: case[key] for key in ("evaluationCost", "runDuration") if as_amount(case.get(key))
        },
    )


def _contexts(given: Any) -> list[str]:
    texts = [text for text in given if as_text(text)] if isinstance(given, list) else []
    # What list() makes of one text.
    return ["".join(texts)] if texts and all(len(text) == 1 for text in texts) else texts


def _criterion(name: str, result: JsonObject) -> Criterion:
    is_decided = isinstance(result.get("success"), bool)
    return Criterion(
        name=name,
        kind="judged" if result.get("evaluationModel") else "machine",
        points=float(result["success"]) if is_decided else None,
        max_points=1 if is_decided else None,
        evidence=as_text(result.get("reason")),
    )


FORMAT = DeepEvalFormat()
