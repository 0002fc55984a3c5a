"""What else a side knows of its runs. It is read on demand, as it may dwarf the scores."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from benchdb._analysis.selection import field_values
from benchdb._core.sql import SqlFiles

query = SqlFiles(__file__).named

# Each run's awards by criterion, as percentages.
Awards = Mapping[str, Mapping[str, float]]
_START_OF_A_TEXT, _END_OF_A_TEXT = 200, 120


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


class Texts(NamedTuple):
    answer: str | None = None
    expected: str | None = None
    # The judge's, else the run's outcome.
    reason: str | None = None


class Records:
    """Knows nothing."""

    def values(self, field: str, runs: Sequence[str]) -> Mapping[str, tuple[str, ...]] | None:
        """Each run's values of any field; None without a database."""
        return None

    def causes(self, runs: Sequence[str]) -> Mapping[str, str]:
        """Of those that failed or erred."""
        return {}

    def awards(self, runs: Sequence[str]) -> Awards:
        return {}

    def tools(self, runs: Sequence[str]) -> Mapping[str, Mapping[str, Tool]]:
        """By run and tool. A run with no transcript is absent."""
        return {}

    def criteria(self, run: str) -> Mapping[str, Row]:
        return {}

    def texts(self, run: str) -> Texts:
        return Texts()

    def reviews(self, runs: Sequence[str]) -> Mapping[str, str]:
        return {}

    def judge_bias(self, judge: str, other: str) -> float | None:
        """How many points more the other gives, on runs that both judged."""
        return None


class Saved(NamedTuple):
    """What a baseline keeps of one run."""

    awards: Mapping[str, float]
    tools: Mapping[str, Tool]
    cause: str | None = None
    answer: str | None = None


@dataclass(frozen=True)
class SavedRecords(Records):
    saved: dict[str, Saved] = field(default_factory=dict)

    @classmethod
    def of(cls, records: Records, runs: Sequence[str], *, with_answers: bool) -> "SavedRecords":
        """A right answer gives a benchmark away, and a baseline is committed."""
        awards, tools, causes = records.awards(runs), records.tools(runs), records.causes(runs)
        answers = {run: both_ends(records.texts(run).answer) for run in runs if with_answers}
        return cls(
            {
                run: Saved(
                    awards.get(run, {}), tools.get(run, {}), causes.get(run), answers.get(run)
                )
                for run in runs
            }
        )

    def causes(self, runs: Sequence[str]) -> Mapping[str, str]:
        return {run: cause for run in runs if (cause := self.saved[run].cause)}

    def texts(self, run: str) -> Texts:
        return Texts(self.saved[run].answer)

    def awards(self, runs: Sequence[str]) -> Awards:
        return {run: self.saved[run].awards for run in runs}

    def tools(self, runs: Sequence[str]) -> Mapping[str, Mapping[str, Tool]]:
        return {run: self.saved[run].tools for run in runs if self.saved[run].tools}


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
        found: dict[str, dict[str, Tool]] = defaultdict(dict)
        for run, tool, errors, repeated, texts in self._rows("tools", json.dumps(list(runs))):
            found[run][tool] = Tool(errors, repeated, _by_digest(texts))
        return found

    def criteria(self, run: str) -> Mapping[str, Row]:
        return {name: Row(*rest) for name, *rest in self._rows("criteria", run)}

    def values(self, field: str, runs: Sequence[str]) -> Mapping[str, tuple[str, ...]]:
        text = query("queries.values").format(values=field_values(field))
        rows = plain_cursor(self._connection).execute(text, (json.dumps(list(runs)),)).fetchall()
        parsed = {one: tuple(map(str, json.loads(one))) for one in {row[1] for row in rows} if one}
        return {run: parsed[one] for run, one in rows if one}

    def causes(self, runs: Sequence[str]) -> Mapping[str, str]:
        return dict(self._rows("causes", json.dumps(list(runs))))

    def texts(self, run: str) -> Texts:
        return Texts(
            *(None if one is None else str(one) for one in self._rows("texts", run).fetchone())
        )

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


def both_ends(text: str | None) -> str | None:
    """On one line, and short. A traceback names its fault last."""
    if text is None or len(text := " ".join(text.split())) <= _START_OF_A_TEXT + _END_OF_A_TEXT + 3:
        return text
    return f"{text[:_START_OF_A_TEXT]} … {text[-_END_OF_A_TEXT:]}"


def _by_digest(error_texts: str | None) -> dict[str, str]:
    texts = json.loads(error_texts or "{}")
    return {hashlib.sha256(t.encode(errors="replace")).hexdigest()[:8]: t for t in texts}
