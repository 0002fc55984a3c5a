"""Turns pytest's reports into a batch log, and gates on it."""

import json
import re
from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from benchdb._cards.hashes import hash_prompt
from benchdb._core.errors import BenchdbError
from benchdb._core.provider_errors import is_provider_error
from benchdb._core.settings import find_settings
from benchdb._core.text_tables import without_colour
from benchdb._core.wording import some
from benchdb._execute.log.batches import Batch, batch, safe_name
from benchdb._execute.log.pytest_plugin import logged_by

# These steer pytest, and say nothing of a test's subject.
_NO_TAGS = frozenset(
    {"parametrize", "skip", "skipif", "xfail", "usefixtures", "filterwarnings", "flaky"}
    | {"timeout", "asyncio", "anyio", "xdist_group", "repeat"}
)
_XDIST_GROUP = re.compile(r"@[^\]:/]+$")
_EXPECTED = re.compile(r"(?i)expect|answer|gold|truth|reference|^want")
_LONGEST_FAILURE = 8000
_RAN_TO_ITS_END = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)


def register(config: pytest.Config) -> None:
    """With xdist, workers run the tests and only the controller writes."""
    config.pluginmanager.register(_Annotator())
    is_listing = any(config.getoption(name, False) for name in ("collectonly", "setuponly"))
    if not hasattr(config, "workerinput") and not is_listing:
        config.pluginmanager.register(_Recorder(config))


class _Annotator:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        """xdist carries a report's attributes along, where user_properties would reach JUnit."""
        report = yield
        tags = sorted({mark.name for mark in item.iter_markers()} - _NO_TAGS)
        logged = logged_by(item)
        tags += logged.get("tags", ())
        report.benchdb_fields = {
            "card": _card(item),
            "version": _version(item),
            **logged,
            "tags": tags,
        }
        if call.excinfo:
            report.benchdb_exception = call.excinfo.exconly()
        if call.when == "teardown":
            # A rerun starts afresh.
            logged.clear()
        return report


def _card(test: pytest.Item) -> str:
    """Its id without the expected answer, since names are published and answers are not."""
    name, bracket, rest = _XDIST_GROUP.sub("", test.nodeid).partition("[")
    given = test.callspec.params if hasattr(test, "callspec") else {}
    ids = f"-{rest[:-1]}-"
    for answer in (value for key, value in given.items() if _EXPECTED.search(key)):
        before, _, after = ids.rpartition(f"-{str(answer).encode('unicode_escape').decode()}-")
        if (before + after).strip("-") and len(before + after) < len(ids):
            ids = f"{before}-{after}"
    return f"{name}[{ids[1:-1]}]" if bracket else name


def _version(test: pytest.Item) -> str:
    """From its parameters, as `case0` names another case once one is added above it.

    Not from what it logs: a test may fail before that. Objects may hold an answer, or an address.
    """
    with suppress(AttributeError, TypeError, ValueError):
        given = test.callspec.params  # type: ignore[attr-defined]
        text = json.dumps(given, sort_keys=True, default=lambda _: None)
        return hash_prompt(text.replace(json.dumps(str(test.config.rootpath))[1:-1], ""))[:8]
    return "1"


class _Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        pairs = [typed.partition("=") for typed in config.getoption("benchdb_stack")]
        if not all(name and version for name, _, version in pairs):
            raise pytest.UsageError("--benchdb-stack takes NAME=VERSION, such as prompt=v3.")
        self._stack = {name: version for name, _, version in pairs}
        self._batch: Batch | None = None
        self._reports: defaultdict[object, list[Any]] = defaultdict(list)
        self._is_whole = True
        self._tests: set[str] = set()
        self._failed_reports = 0
        self._failed_cards: set[str] = set()
        self._summary = ""

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._is_whole &= not report.failed

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        key = report.nodeid, getattr(report, "node", None)
        self._tests.add(report.nodeid)
        self._failed_reports += report.failed
        # pytest-rerunfailures may report no teardown for a failed try, and a dead worker cannot.
        if report.when == "setup":
            self._log(self._reports.pop(key, []))
        self._reports[key].append(report)
        if report.when not in ("setup", "call"):
            self._log(self._reports.pop(key))

    def _log(self, reports: list[Any]) -> None:
        if row := _row(reports):
            self._batch = self._batch or self._open()
            self._batch.log(**row)
            if any(report.failed for report in reports) and not is_provider_error(row.get("error")):
                self._failed_cards.add(safe_name(row["card"]))

    def _open(self) -> Batch:
        option, folder = self._config.getoption, self._config.rootpath
        try:
            root = find_settings(folder).root or folder
            suite, name = option("benchdb_suite"), option("benchdb_batch")
            return batch(suite, name=name, stack=self._stack, root=root)
        except (BenchdbError, ValueError) as error:
            pytest.exit(f"benchdb: {error}", pytest.ExitCode.USAGE_ERROR)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._batch is None:
            return
        # xdist sets neither flag when it runs out of workers.
        is_short = self._reports or len(self._tests) < session.testscollected
        has_stopped = session.shouldfail or session.shouldstop or is_short
        is_whole = self._is_whole and not has_stopped and session.exitstatus in _RAN_TO_ITS_END
        if is_whole:
            self._batch.close()
        state = "" if is_whole else "unfinished "
        self._summary = f"Recorded the {state}batch {self._batch.name} in {self._batch.path}"
        if baseline := self._config.getoption("benchdb_baseline"):
            if is_whole:
                session.exitstatus = self._gate(self._batch, baseline, session)
            else:
                self._summary += "\nIt was not compared with the baseline."

    def _gate(self, head: Batch, baseline: str, session: pytest.Session) -> int:
        """A gate that passes excuses only the failures that it weighed."""
        from benchdb._analysis.comparisons.results import Options
        from benchdb._analysis.selection import Selection
        from benchdb._ingest.sides import sources
        from benchdb._output.comparison import comparison_text, gate_line

        accepts = self._config.getoption("benchdb_accept_edits")
        options = Options(shows_worst=True, accepts_edits=accepts, is_in_pytest=True)
        base = baseline if ":" in baseline else f"baseline:{baseline}"
        try:
            with sources(head.root / "results.db", head.root, Selection()) as found:
                result = found.compare(base, str(head.path), options)
                said = [comparison_text(result, "text"), gate_line(result, is_strict=False)]
        except BenchdbError as error:
            self._summary += f"\nError: {error}"
            return pytest.ExitCode.USAGE_ERROR
        unweighed = self._failed_cards
        if result.paired_cards:
            unweighed &= {one.card for one in result.unpaired}
        if unweighed:
            said.append(
                f"These failures stand, as the gate could not compare them with {base}: "
                f"{some(sorted(unweighed))}. Mend them, or save the baseline again."
            )
        self._summary = "\n\n".join(filter(None, (self._summary, *said)))
        # Such as pytest-cov's limit.
        has_other_failures = session.testsfailed > self._failed_reports
        has_failed = result.failures or unweighed or has_other_failures
        return pytest.ExitCode.TESTS_FAILED if has_failed else pytest.ExitCode.OK

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._summary:
            terminalreporter.section("benchdb")
            terminalreporter.write_line(self._summary)


def _row(reports: list[Any]) -> dict[str, Any] | None:
    """One try at one test. As in JUnit, a fixture that breaks is an error and no failure."""
    tried = [report for report in reports if report.when != "teardown"]
    if not tried:
        return None
    logged = [report.benchdb_fields for report in reports if hasattr(report, "benchdb_fields")]
    row = {"card": _XDIST_GROUP.sub("", tried[0].nodeid), **(logged[-1] if logged else {})}
    calls = [report for report in tried if report.when == "call"]
    row.setdefault("duration_s", round(calls[-1].duration, 6) if calls else None)
    # With subtests there are several calls.
    fault = next((report for report in reports if _has_failed(report)), None)
    if fault and fault.when in ("setup", "teardown") and not fault.skipped:
        return row | {"error": _exception(fault), "reason": _failure(fault), "metrics": None}
    if tried[-1].skipped and not hasattr(tried[-1], "wasxfail") and not fault:
        why = tried[-1].longrepr[2] if isinstance(tried[-1].longrepr, tuple) else "Skipped"
        return row | {"reason": why, "metrics": None, "duration_s": None}
    if fault:
        reason = "\n\n".join(filter(None, (row.get("reason"), _failure(fault))))
        row |= {"error": _exception(fault), "reason": reason}
    return row | {"metrics": {**row.get("metrics", {}), "passed": fault is None}}


def _has_failed(report: Any) -> bool:
    """An expected failure is a failure all the same."""
    is_expected = report.skipped and hasattr(report, "wasxfail")
    return bool(report.outcome in ("failed", "rerun") or is_expected)


def _exception(report: Any) -> str:
    # longreprtext starts with the name of xdist's worker.
    text = getattr(report, "benchdb_exception", None) or str(report.longrepr or "failed")
    return without_colour(text).partition("\n")[0][:500]


def _failure(report: Any) -> str:
    return without_colour(report.longreprtext)[-_LONGEST_FAILURE:]
