"""What formats yield and the store keeps. Unknown values are None, never 0."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from os import PathLike, fspath
from typing import Any, Literal

from benchdb._core.errors import InputError

Status = Literal["scored", "pending", "error"]
CriterionKind = Literal["machine", "judged", "gate", "metric"]
Direction = Literal["higher", "lower"]
StepKind = Literal["system", "user", "assistant", "thinking", "tool_call", "tool_result", "error"]
# Between the names of the judges whose mean is a run's score.
PANEL_JOINT = " + "


# Criterion, Step and Run are made by the million, and a frozen one takes three times as long.
@dataclass(slots=True, kw_only=True)
class Criterion:
    """One rubric row. A gate has a maximum of 1, and an award of 1 when it passed."""

    name: str
    kind: CriterionKind
    description: str | None = None
    max_points: float | None = None
    points: float | None = None
    weight: float | None = None
    evidence: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CardVersion:
    """One frozen prompt and rubric."""

    suite: str
    card: str
    # None where the card has no label; the start of its hash then stands as one.
    label: str | None = None
    card_hash: str
    prompt_hash: str | None = None
    # Covers what judges an answer, such as the expected output, without the prompt.
    rubric_hash: str | None = None
    title: str | None = None
    prompt: str | None = None
    rubric: Sequence[Criterion] = ()
    # True only for the version that the card's file holds now.
    is_current: bool = False
    path: str | None = None
    # The first commit that held this version, and when it was made.
    commit: str | None = None
    committed_at: dt.datetime | None = None
    tags: Sequence[str] = ()
    # Cards of one cluster, such as the questions on one passage, are not independent.
    cluster: str | None = None
    # Cards of a group that their tool declares, such as MMLU's subjects, together weigh as one.
    group: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class VersionClues:
    """What a run recorded about its card version. The store matches it to a known one."""

    label: str | None = None
    card_hash: str | None = None
    prompt_hash: str | None = None
    rubric_hash: str | None = None
    # The card_hash that the card had at the run's recorded commit.
    hash_at_commit: str | None = None
    # From rubric_shape(), where the run's criteria must be exactly its card's rubric.
    rubric_shape: str | None = None
    # Where the card was looked for at a commit. The run is read again once git answers otherwise.
    commit: str | None = None
    is_commit_known: bool | None = None


def rubric_shape(criteria: Sequence[Criterion]) -> str:
    """The rows' names and maxima, such as "J1=20 M1=10", whatever their order and case."""
    return _shape(tuple([(row.name, row.max_points) for row in criteria]))


@lru_cache(maxsize=1024)
def _shape(rows: tuple[tuple[str, float | None], ...]) -> str:
    return " ".join(sorted(f"{name.upper()}={maximum or 0:g}" for name, maximum in rows))


@dataclass(slots=True)
class Step:
    """One event of a transcript. A tool call's text is its arguments; a result's, its output."""

    kind: StepKind
    text: str
    tool: str | None = None
    # None where the transcript does not say whether a tool failed.
    is_error: bool | None = False
    # Equal for a tool call and its result.
    call_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Artifact:
    """A file that a run produced. Its content is None where it is too large to keep."""

    name: str
    size_bytes: int
    content: bytes | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgement:
    """One judge's awards for one run. The score is 100 * points / max_points."""

    judge: str
    criteria: Sequence[Criterion] = ()
    # None while a row is still open.
    points: float | None = None
    max_points: float | None = None
    # How it was made, such as a model judge's settings and cost.
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class Run:
    """One attempt by one system at one card version."""

    # Readable, and the same for every copy of this result, wherever it lies.
    run: str
    # Equal for copies of one result that have different ids, such as a sample that a retry reused.
    result: str | None = None
    # Results or ids that do not count while this run is stored, such as its cache replays.
    supersedes: Sequence[str] = ()
    suite: str
    card: str
    version: VersionClues = VersionClues()
    # These three are the system. All are empty where one app is tested.
    model: str = ""
    harness: str = ""
    setup: str = ""
    variant: str = ""
    # None stands for the run's day.
    batch: str | None = None
    # Its evaluation is known to have stopped early, or to be still running.
    is_batch_unfinished: bool = False
    # None stands for the day of started_at: its UTC day, where it has a zone.
    date: dt.date | None = None
    started_at: dt.datetime | None = None
    # When its score was last set. Of several copies, the latest counts.
    revised_at: dt.datetime | None = None
    # Orders runs of one day that have no time of day.
    repeat: int = 1
    status: Status
    # A total on a scale that the format fixes. It is the metric `score`, from 0 to 100, unless
    # it restates one of `metrics`, which a Metric record then marks as the main one.
    points: float | None = None
    max_points: float | None = None
    # In each metric's own unit. A verdict is 1 or 0, and None is a missing measurement.
    # A scored run has points, or a value here. Cost, time and tokens have their own fields.
    metrics: Mapping[str, float | None] = field(default_factory=dict)
    # Why it failed, erred or is still pending, or the verdict of a weighted rubric.
    outcome: str | None = None
    # An oracle runs the reference solution: it tests the card, and is no competitor.
    is_oracle: bool = False
    judge: str | None = None
    hardware: str | None = None
    cost_usd: float | None = None
    duration_s: float | None = None
    # Cached tokens included.
    tokens_in: int | None = None
    # The part of tokens_in that was read from a cache.
    tokens_cached: int | None = None
    tokens_out: int | None = None
    turns: int | None = None
    notes: str | None = None
    # Where the score is itself a mean: over how many samples, and its error in score points.
    samples: int | None = None
    standard_error: float | None = None
    # The run's own, beside those of its card.
    tags: Sequence[str] = ()
    # The card's, where no card version states them.
    cluster: str | None = None
    group: str | None = None
    # The case as a person reads it. The reason is the judge's, or the failed assertion's.
    prompt: str | None = None
    answer: str | None = None
    expected: str | None = None
    contexts: Sequence[str] = ()
    reason: str | None = None
    criteria: Sequence[Criterion] = ()
    # Every judgement, where there is more to keep than `judge` and `criteria` say.
    judgements: Sequence[Judgement] = ()
    stack: Mapping[str, str] = field(default_factory=dict)
    steps: Sequence[Step] = ()
    artifacts: Sequence[Artifact] = ()
    # Every other recorded field, as JSON values.
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunColumns:
    """Many runs at once, which a large table yields in place of an object for each row.

    The lists are equally long, and hold what Run would: plain values, and None, not NaN.
    """

    # By the names of Run's fields. run, suite, card and status are required.
    fields: Mapping[str, Sequence[Any]]
    metrics: Mapping[str, Sequence[float | None]] = field(default_factory=dict)

    def runs(self) -> Iterator[Run]:
        for index, values in enumerate(zip(*self.fields.values(), strict=True)):
            metrics = {name: column[index] for name, column in self.metrics.items()}
            yield Run(metrics=metrics, **dict(zip(self.fields, values, strict=True)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Metric:
    """What one file states about a metric, and nothing that is guessed from its name or values.

    The store decides direction, scale and the main metric once, from all of a suite's files.
    """

    suite: str
    name: str
    better: Direction | None = None
    minimum: float | None = None
    maximum: float | None = None
    unit: str | None = None
    # Its values are pass and fail.
    is_verdict: bool = False
    # The file's own verdict or total.
    is_main: bool = False
    # The value that a run must reach, in the better direction, to pass.
    threshold: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportedFigure:
    """A figure that another tool computed for one system in one of its batches."""

    suite: str
    batch: str
    variant: str = ""
    model: str = ""
    harness: str = ""
    setup: str = ""
    started_at: dt.datetime | None = None
    name: str
    value: float | None
    # The metric that it is a mean of, whose scale gives the score where that is None.
    metric: str | None = None
    # The value from 0 to 100, where its scale is known.
    score: float | None = None
    # The one figure that the tool leads with.
    is_headline: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """One thing wrong with the input. The message gives cause and remedy, and no absolute path."""

    path: str
    line: int | None = None
    severity: Literal["error", "warning"] = "error"
    message: str

    @classmethod
    def of(cls, error: InputError) -> "Problem":
        return cls(path=error.path, line=error.line, message=error.message)

    @classmethod
    def warning(cls, path: str | PathLike[str], message: str, line: int | None = None) -> "Problem":
        return cls(path=fspath(path), line=line, severity="warning", message=message)

    @classmethod
    def despite(cls, error: InputError, consequence: str) -> "Problem":
        """A warning of a file that the rest can do without."""
        return cls.warning(error.path, f"{error.message} {consequence}", error.line)


Record = Run | RunColumns | CardVersion | Metric | ReportedFigure | Problem
