"""JUnit XML, as pytest, Jest, Node, Maven and others write it. Each try of a test is a run."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from benchdb._core.credentials import without_credentials
from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, project_name, result_files
from benchdb._core.provider_errors import is_provider_error
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.json_values import as_amount, as_count, as_time
from benchdb._core.reading.limits import LONGEST_OUTCOME, MAX_JSON_BYTES
from benchdb._core.records import Metric, Problem, Record, Run, Status, VersionClues
from benchdb._formats.discovery import Unit
from benchdb._formats.variants import digest
from benchdb._formats.verdicts import verdict_metric

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ROOT = re.compile(rb"<testsuites?[\s>/]")
_OWN_COMPARISON = re.compile(rb'<testsuites[^>]* name="benchdb"')
# Maven, Gradle and Ant write one such file for each class.
_PART = "TEST-"
_PASSED = "passed"
_EARLIER_TRIES = ("flakyFailure", "flakyError", "rerunFailure", "rerunError")
_OUTSIDE_THE_TEST = re.compile(
    r'failed on (?:setup|teardown) with "?|(?=collection failure|internal error$)'
)
# GoogleTest and CTest say so only in the test's `status`.
_NOT_RUN = ("notrun", "disabled", "skipped")
_TEXTS = {
    **dict.fromkeys(("prompt", "input", "question"), "prompt"),
    **dict.fromkeys(("answer", "output"), "answer"),
    **{name: name for name in ("expected", "reason", "model", "harness", "setup")},
}
_USAGE = {"cost_usd": as_amount, "tokens_in": as_count, "tokens_out": as_count}
_LONGEST_TAG = 80


class _Try(NamedTuple):
    status: Status
    # None for a pass.
    outcome: str | None = None
    reason: str | None = None


class _Test(NamedTuple):
    card: str
    result: _Try
    duration_s: float | None
    properties: dict[str, str]
    of_suite: dict[str, str]


class JUnitFormat:
    name = "junit"

    def find(self, folder: Folder) -> Iterator[Unit]:
        parts = []
        for name in result_files(folder, ".xml"):
            # Without its zero bytes, UTF-16 is recognised too.
            head, path = folder.head(name).replace(b"\0", b""), os.path.join(folder.path, name)
            if _ROOT.search(head) and not _OWN_COMPARISON.search(head):
                if name.startswith(_PART):
                    parts.append(path)
                else:
                    yield Unit(path, (path,), folder.scope)
        if parts:
            yield Unit(parts[0], tuple(parts), folder.scope)

    def read(self, unit: Unit) -> Iterator[Record]:
        roots = [_parse(path) for path in unit.files]
        tests = [test for root in roots for test in _tests(root)]
        if not tests:
            yield Problem.warning(unit.path, "holds no test. Run some.")
            return
        suites = (suite for root in roots for suite in root.iter("testsuite"))
        times = filter(None, (as_time(suite.get("timestamp")) for suite in suites))
        started_at = min(times, key=lambda time: time.isoformat(), default=None)
        # The same in every copy of the report, whatever that is called.
        mark = digest([str(started_at), tests])[:10]
        suite = unit.scope.suite(unit.path, own=f"junit:{project_name(unit.scope, unit.path)}")
        start = f"{started_at:%Y-%m-%dT%H:%M:%S}" if started_at else "junit"
        batch, is_unfinished = f"{start}-{mark[:4]}", any(map(_was_cut_short, roots))
        tries: Counter[str] = Counter()
        verdicts: dict[str, bool] = {}
        for test in tests:
            tries[test.card] += 1
            run = _run(test, f"{test.card}/{mark}/{tries[test.card]}", suite)
            run.batch, run.is_batch_unfinished = batch, is_unfinished
            run.started_at, run.repeat = started_at, tries[test.card]
            for name in run.metrics.keys() - {_PASSED}:
                verdicts[name] = verdicts.get(name, True) and _is_boolean(test.properties.get(name))
            yield run
        yield verdict_metric(suite, _PASSED)
        yield from (
            Metric(suite=suite, name=name, is_verdict=True) for name in verdicts if verdicts[name]
        )


def _parse(path: str) -> "Element":
    from defusedxml import DefusedXmlException, ElementTree

    try:
        return ElementTree.fromstring(read_bytes(path, MAX_JSON_BYTES))
    except DefusedXmlException as error:
        message = "declares XML entities, which are never expanded. Delete its DOCTYPE."
        raise InputError(path, message) from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(path, f"is not valid XML: {error}. Run the tests again.") from error


def _was_cut_short(root: "Element") -> bool:
    """pytest leaves the test that it was interrupted in without a name."""
    return any(
        "name" not in case.attrib or _message(case) in ("collection failure", "internal error")
        for case in root.iter("testcase")
    )


def _tests(root: "Element") -> Iterator[_Test]:
    pending: list[tuple[Element, tuple[str, ...], dict[str, str]]] = [(root, (), {})]
    while pending:
        suite, names, inherited = pending.pop()
        # Maven and Go list their whole environment, under names such as java.version.
        shared = inherited | {k: v for k, v in _properties(suite).items() if "." not in k}
        for inner in reversed(suite.findall("testsuite")):
            pending.append((inner, (*names[-8:], inner.get("name", "")), shared))
        cases = [(_card(case, names), case) for case in suite.findall("testcase[@name]")]
        left = Counter(card for card, _ in cases)
        is_pytest = suite.get("name") == "pytest" or root.get("name") == "pytest tests"
        failed: set[str] = set()
        for card, case in cases:
            result, is_teardown = _result(case), _message(case).startswith("failed on teardown")
            left[card] -= 1
            if is_teardown and card in failed:
                continue
            if result.outcome:
                failed.add(card)
            elif is_pytest and left[card]:
                # pytest-rerunfailures writes a try that failed as if it had passed.
                result = _Try("scored", "failed, and was run again")
            for earlier in (child for child in case if child.tag in _EARLIER_TRIES):
                yield _Test(card, _failure(earlier), None, {}, shared)
            seconds = None if result.status == "pending" else _number(case.get("time", ""))
            yield _Test(card, result, as_amount(seconds), _properties(case), shared)


def _card(case: "Element", suites: tuple[str, ...]) -> str:
    """Node calls every class `test`, and Jest and Mocha repeat the name as the class."""
    name, owner = case.get("name", "").strip(), case.get("classname", "").strip()
    if owner in ("", "test"):
        owner = " ".join(suite for suite in suites if suite != "pytest")
    is_named_whole = not owner or name == owner or name.endswith(f" {owner}")
    return (name if is_named_whole else f"{owner}::{name}") or "test"


def _message(case: "Element") -> str:
    return next((error.get("message", "") for error in case.findall("error")), "")


def _result(case: "Element") -> _Try:
    for child in case:
        if child.tag in ("failure", "error"):
            return _failure(child)
    if (skipped := case.find("skipped")) is None:
        is_skipped = case.get("status", "").lower() in _NOT_RUN
        return _Try("pending", "skipped") if is_skipped else _Try("scored")
    if skipped.get("type") == "pytest.xfail":
        return _Try("scored", "failed as expected", skipped.get("message") or None)
    return _Try("pending", "skipped", skipped.get("message") or None)


def _failure(element: "Element") -> _Try:
    """To most writers an `error` is any exception but an assertion, and so the system's own."""
    trace = (element.findtext("stackTrace") or element.text or "").strip()
    message = (element.get("message") or trace).strip()
    reason = trace if message in trace else f"{trace}\n{message}".strip()
    # The trace quotes the test's source, which may name any fault.
    first_line = without_credentials(message.partition("\n")[0])[:LONGEST_OUTCOME]
    if outside := _OUTSIDE_THE_TEST.match(first_line):
        return _Try("error", first_line[outside.end() :].removesuffix('"'), reason)
    is_error = is_provider_error(first_line) and "assert" not in element.get("type", "").lower()
    return _Try("error" if is_error else "scored", first_line or "failed", reason or None)


def _properties(element: "Element") -> dict[str, str]:
    return {
        name: one.get("value") or (one.text or "").strip()
        for one in element.iterfind("properties/property")
        if (name := one.get("name"))
    }


def _run(test: _Test, name: str, suite: str) -> Run:
    status, outcome, reason = test.result
    fields: dict[str, Any] = {
        k: v for k, v in test.of_suite.items() if k in ("model", "harness", "setup")
    }
    stack = {key: value for key, value in test.of_suite.items() if value and key not in fields}
    metrics: dict[str, float | None] = {}
    tags, details = [], {}
    for key, text in test.properties.items():
        number = float(text.lower() == "true") if _is_boolean(text) else _number(text)
        if key in _TEXTS:
            fields[_TEXTS[key]] = text
        elif key in _USAGE:
            fields[key] = _USAGE[key](number)
        elif number is not None or text in ("", "None"):
            metrics[key] = number if number is not None and math.isfinite(number) else None
        elif len(text) <= _LONGEST_TAG and "\n" not in text:
            tags.append(f"{key}:{text}")
        else:
            details[key] = text
    fields["reason"] = "\n".join(filter(None, (fields.get("reason"), reason))) or None
    run = Run(run=name, suite=suite, card=test.card, status=status, outcome=outcome, **fields)
    run.duration_s, run.stack, run.tags, run.details = test.duration_s, stack, tags, details
    if status == "scored":
        run.points, run.max_points = float(outcome is None), 1.0
        run.metrics = metrics | {_PASSED: run.points}
    if run.expected:
        run.version = VersionClues(card_hash=digest(run.expected))
    return run


def _is_boolean(text: str | None) -> bool:
    return (text or "").lower() in ("true", "false")


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text)
    return None


FORMAT = JUnitFormat()
