"""What else a side knows of its runs. It is read on demand, as it may dwarf the scores."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from benchdb._analysis.recorded import tools_used
from benchdb._core.sql import SqlFiles

query = SqlFiles(__file__).named

# Each run's awards by criterion, as percentages.
Awards = Mapping[str, Mapping[str, float]]
_LONGEST_EXPECTED = 100


class Tool(NamedTuple):
    """How one run used one tool."""

    # None where the transcript does not mark failures.
    errors: int | None
    repeated_calls: int
    # By digest. A baseline keeps only the digests, since the texts come from transcripts.
    error_texts: Mapping[str, str | None]


class Row(NamedTuple):
    """One criterion of one run."""

    description: str | None
    evidence: str | None
    lost_points: bool


class Records:
    """Knows nothing."""

    def awards(self, runs: Sequence[str]) -> Awards:
        return {}

    def tools(self, runs: Sequence[str]) -> Mapping[str, Mapping[str, Tool]]:
        """By run and tool. A run with no transcript is absent."""
        return {}

    def criteria(self, run: str) -> Mapping[str, Row]:
        return {}

    def reason(self, run: str, evidence: str | None) -> str | None:
        """Why it failed: a criterion's evidence, unless that is missing or the bare answer."""
        return evidence

    def reviews(self, runs: Sequence[str]) -> Mapping[str, str]:
        return {}

    def judge_bias(self, judge: str, other: str) -> float | None:
        """How many points more the other gives, on runs that both judged."""
        return None


@dataclass(frozen=True)
class SavedRecords(Records):
    saved_awards: dict[str, Mapping[str, float]] = field(default_factory=dict)
    saved_tools: dict[str, Mapping[str, Tool]] = field(default_factory=dict)

    def awards(self, runs: Sequence[str]) -> Awards:
        return {run: self.saved_awards[run] for run in runs if run in self.saved_awards}

    def tools(self, runs: Sequence[str]) -> Mapping[str, Mapping[str, Tool]]:
        return {run: self.saved_tools[run] for run in runs if run in self.saved_tools}


class DatabaseRecords(Records):
    def __init__(self, connection: sqlite3.Connection, suites: Iterable[str]) -> None:
        self._connection = connection
        self._suites = sorted(suites)

    def awards(self, runs: Sequence[str]) -> Awards:
        awards: dict[str, dict[str, float]] = defaultdict(dict)
        for run, criterion, award in self._rows("awards", json.dumps(list(runs))):
            awards[run][criterion] = award
        return awards

    def tools(self, runs: Sequence[str]) -> Mapping[str, Mapping[str, Tool]]:
        return {
            run: {u.tool: Tool(u.errors, u.repeated_calls, _by_digest(u.error_texts)) for u in uses}
            for run, uses in tools_used(self._connection, runs).items()
        }

    def criteria(self, run: str) -> Mapping[str, Row]:
        return {name: Row(*rest) for name, *rest in self._rows("criteria", run)}

    def reason(self, run: str, evidence: str | None) -> str | None:
        outcome, expected, answer = self._rows("outcome", run).fetchone()
        if expected is None or answer is None or (evidence and evidence.strip() not in str(answer)):
            return evidence or outcome
        return f"{f'{outcome}: ' if outcome else ''}{_expected_and_got(expected, answer)}"

    def reviews(self, runs: Sequence[str]) -> Mapping[str, str]:
        rows = self._rows("reviews", json.dumps(list(runs)))
        return {run: content.decode("utf-8-sig", "replace") for run, content in rows}

    def judge_bias(self, judge: str, other: str) -> float | None:
        biases = [
            bias if judge < other else -bias
            for suite in self._suites
            for (bias,) in self._rows("judge_bias", suite, *sorted((judge, other)))
            if bias is not None
        ]
        return max(biases, key=abs, default=None)

    def _rows(self, name: str, *parameters: str) -> sqlite3.Cursor:
        return plain_cursor(self._connection).execute(query(f"queries.{name}"), parameters)


def plain_cursor(connection: sqlite3.Connection) -> sqlite3.Cursor:
    cursor = connection.cursor()
    cursor.row_factory = None
    return cursor


def _expected_and_got(expected: object, answer: object) -> str:
    """From the first line that differs. An answer can be an essay, so it goes last, to be cut."""
    place = ""
    if isinstance(expected, str) and isinstance(answer, str):
        wanted, found = expected.splitlines(keepends=True), answer.splitlines(keepends=True)
        same = next((n for n, (a, b) in enumerate(zip_longest(wanted, found)) if a != b), 0)
        place = f"from line {same + 1}, " if same else ""
        expected, answer = "".join(wanted[same:]), "".join(found[same:])
        if len(expected) > _LONGEST_EXPECTED:
            expected = f"{expected[:_LONGEST_EXPECTED]}…"
    return f"{place}expected {expected!r}, got {answer!r}"


def _by_digest(error_texts: str | None) -> dict[str, str]:
    texts = json.loads(error_texts or "{}")
    return {hashlib.sha256(t.encode(errors="replace")).hexdigest()[:8]: t for t in texts}
