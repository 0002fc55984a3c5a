"""Turns pytest's reports into a batch log, and gates on it."""

import re
from collections import defaultdict
from collections.abc import Generator
from typing import Any

import pytest

from benchdb._core.errors import BenchdbError
from benchdb._core.settings import find_settings
from benchdb._execute.log.batches import Batch, batch
from benchdb._execute.log.pytest_plugin import logged_by

# These steer pytest, and say nothing of a test's subject.
_NO_TAGS = frozenset(
    {"parametrize", "skip", "skipif", "xfail", "usefixtures", "filterwarnings", "flaky"}
    | {"timeout", "asyncio", "anyio", "xdist_group", "repeat"}
)
_XDIST_GROUP = re.compile(r"@[^\]:/]+$")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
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
        report.benchdb_fields = {**logged, "tags": [*tags, *logged.get("tags", ())]}
        if call.excinfo:
            report.benchdb_exception = call.excinfo.exconly()
        if call.when == "teardown":
            # A rerun starts afresh.
            logged.clear()
        return report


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
        self._summary = ""

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._is_whole &= not report.failed

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        key = report.nodeid, getattr(report, "node", None)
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
        has_stopped = session.shouldfail or session.shouldstop or self._reports
        is_whole = self._is_whole and not has_stopped and session.exitstatus in _RAN_TO_ITS_END
        if is_whole:
            self._batch.close()
        state = "" if is_whole else "unfinished "
        self._summary = f"Recorded the {state}batch {self._batch.name} in {self._batch.path}"
        if baseline := self._config.getoption("benchdb_baseline"):
            if is_whole:
                session.exitstatus = self._gate(self._batch, baseline, session.exitstatus)
            else:
                self._summary += "\nIt was not compared with the baseline."

    def _gate(self, head: Batch, baseline: str, status: int) -> int:
        from benchdb._ingest.gating import gate

        db = head.root / "results.db"
        accepts = self._config.getoption("benchdb_accept_edits")
        base = baseline if ":" in baseline else f"baseline:{baseline}"
        try:
            text, has_passed = gate(
                base, str(head.path), db=db, root=head.root, accepts_edits=accepts
            )
        except BenchdbError as error:
            self._summary += f"\nError: {error}"
            return pytest.ExitCode.USAGE_ERROR
        self._summary += f"\n\n{text}"
        return pytest.ExitCode.OK if has_passed else pytest.ExitCode.TESTS_FAILED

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
    # A test that fails before it logs its prompt must not become another version of its card.
    row = {
        "card": _XDIST_GROUP.sub("", tried[0].nodeid),
        "version": 1,
        **(logged[-1] if logged else {}),
    }
    calls = [report for report in tried if report.when == "call"]
    row.setdefault("duration_s", round(calls[-1].duration, 6) if calls else None)
    # With subtests there are several calls.
    fault = next((report for report in tried if _has_failed(report)), None)
    if fault and fault.when == "setup" and not fault.skipped:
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
    text = getattr(report, "benchdb_exception", None) or report.longreprtext or "failed"
    return _COLOUR.sub("", text).partition("\n")[0][:500]


def _failure(report: Any) -> str:
    return _COLOUR.sub("", report.longreprtext)[-_LONGEST_FAILURE:]
