"""pytest's entry point. Every pytest beside benchdb loads it, so it imports the rest on demand."""

from __future__ import annotations

from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("benchdb")
    group.addoption("--benchdb", action="store_true", help="Record the tests as a batch in runs/.")
    group.addoption(
        "--benchdb-baseline",
        metavar="NAME",
        help="Also compare the batch with this baseline, and let the gate set the exit status.",
    )
    group.addoption(
        "--benchdb-accept-edits",
        action="store_true",
        help="Let the gate pass although tests of the baseline were renamed or deleted.",
    )
    for name, about in (("suite", "The suite's name."), ("batch", "The batch's name.")):
        group.addoption(f"--benchdb-{name}", metavar="NAME", help=about)
    group.addoption(
        "--benchdb-stack",
        metavar="NAME=VERSION",
        action="append",
        default=[],
        help="A version that the tests ran with, such as prompt=v3; repeatable.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("benchdb") or config.getoption("benchdb_baseline"):
        from benchdb._execute.log.pytest_recording import register

        register(config)


def logged_by(test: pytest.Item) -> dict[str, Any]:
    """Not in the test's stash, so that a pytest older than 7 still starts."""
    logged: dict[str, Any] = vars(test).setdefault("benchdb_logged", {})
    return logged


class LoggedTest:
    """The value of the fixture `benchdb`."""

    def __init__(self, logged: dict[str, Any]) -> None:
        self._logged = logged

    def log(self, **fields: Any) -> None:
        """Adds to this test's run, with the fields of Batch.log. Metrics accumulate."""
        from benchdb._formats.log_lines import checked_row

        row = checked_row({"card": "test", **fields})
        if "card" not in fields:
            del row["card"]
        metrics = self._logged.get("metrics", {}) | row.get("metrics", {})
        self._logged.update(row, metrics=metrics)


@pytest.fixture
def benchdb(request: pytest.FixtureRequest) -> LoggedTest:
    """Its log(answer=..., metrics={...}) adds to the run that --benchdb records for this test."""
    return LoggedTest(logged_by(request.node))
