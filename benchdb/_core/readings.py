"""How a result file of unknown shape was understood, or what must be asked before it can be."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.records import Metric


class Answer(NamedTuple):
    meaning: str
    # Arguments of `benchdb ingest`, such as ("--set", "date_order=day-first").
    flags: tuple[str, ...]


class InDoubt(InputError):
    """Two readings of a file would give different figures, so none of it is stored."""

    def __init__(
        self, path: str | os.PathLike[str], question: str, answers: Sequence[Answer]
    ) -> None:
        choices = " or ".join(f"`{shlex.join(one.flags)}` ({one.meaning})" for one in answers)
        super().__init__(path, f"{question} Give `benchdb ingest` {choices}.")
        # So that it can be pickled on its way back from a worker.
        self.args = (path, question, answers)
        self.question = question
        self.answers = tuple(answers)


class Total(NamedTuple):
    """A figure that the file states, beside the nearest one that its cases give."""

    name: str
    stated: float
    computed: float
    agrees: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class MetricReading:
    metric: Metric
    # By system: the sum of its measurements, and their number.
    sums: Mapping[str, tuple[float, int]]
    missing: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """What was made of one file, for a person to check."""

    path: str
    cards: int
    runs: int
    errors: int = 0
    systems: Sequence[str] = ()
    # From each field to where it came from, such as "`Question`" or "the path".
    origins: Mapping[str, str] = field(default_factory=dict)
    metrics: Sequence[MetricReading] = ()
    totals: Sequence[Total] = ()
    # It holds means and no single cases.
    is_totals: bool = False
    # By its content or its name. A commit may still date it.
    is_dated: bool = False
    # Sentences on what was left out.
    notes: Sequence[str] = ()
