"""What a comparison is asked, and what it finds. A delta is head minus base."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from benchdb._analysis.changes.suspects import listed
from benchdb._analysis.failures.moves import CauseMove
from benchdb._core.metrics import SuiteMetric

Verdict = Literal["regression", "improvement", "no-change", "inconclusive", "no-baseline"]
_LONG_HASH = re.compile(r"\b([0-9a-f]{12})[0-9a-f]{28,}\b")
UNDECIDED = ("inconclusive", "no-baseline")


class Stated(NamedTuple):
    """What the settings that hold for the head say of metrics."""

    # Each name as it was typed, and whether it has a floor or a ceiling.
    names: Sequence[tuple[str, bool]] = ()
    faults: Sequence[str] = ()
    # The suites and metrics that the project has besides those of the given suites.
    elsewhere: Callable[[Collection[str]], Iterable[tuple[str, str]]] = lambda _: ()
    # The call chose some runs only, and those need not have every metric.
    is_subset: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    # Only this one is compared.
    metric: str | None = None
    # The field whose values take the place of tags.
    by: str | None = None
    # The figures are of the metric that decides the verdict, in its own unit. Otherwise they are
    # of the main one, as a score where it has a scale.
    shows_worst: bool = False
    # Cards, systems and metrics that the head edited or retired do not count as untested.
    accepts_edits: bool = False
    # Advice then names pytest's options.
    is_in_pytest: bool = False
    # Metrics that fail the gate where they would only warn.
    fail_on: tuple[str, ...] = ()
    # By metric, as a share of the base's mean. These overrule the settings.
    tolerances: tuple[tuple[str, float], ...] = ()
    stated: Stated = field(default_factory=Stated)


@dataclass(frozen=True, slots=True, kw_only=True)
class MetricMove:
    """One metric over the pairs that have it on both sides, in its own unit."""

    metric: str
    verdict: Verdict
    heading: str
    reason: str
    better: str | None
    unit: str | None
    is_main: bool
    is_quality: bool
    base: float | None = None
    head: float | None = None
    delta: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None
    tolerance: float | None = None
    paired_cards: int = 0
    # What fails the gate on its account.
    failures: tuple[str, ...] = ()
    # Not in the JSON.
    definition: SuiteMetric


@dataclass(frozen=True, slots=True, kw_only=True)
class SideSummary:
    """One side's runs, oracles aside. The mean covers the paired ones, by card."""

    label: str
    # Its system where that is what is compared, else the label.
    name: str
    runs: int
    paired_runs: int
    errors: int
    pending: int
    mean: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """The paired runs of one variant, system, tag or card. A field that does not narrow is None."""

    label: str
    suite: str | None = None
    card: str | None = None
    card_version: str | None = None
    card_hash: str | None = None
    variant: str | None = None
    model: str | None = None
    harness: str | None = None
    setup: str | None = None
    tag: str | None = None
    base: float
    head: float
    delta: float
    ci_low: float | None
    ci_high: float | None
    is_worse: bool
    base_runs: int
    head_runs: int
    # One run of each side, which together show the move.
    base_run: str
    head_run: str
    # Significant by itself, allowing for the number of parts. Only then is p given, one-sided.
    is_significant: bool
    p: float | None
    # Names it to paired_runs. Not in the JSON.
    key: str


@dataclass(frozen=True, slots=True, kw_only=True)
class CriterionMove:
    """One criterion's mean award, as a percentage of its maximum."""

    suite: str
    card: str
    variant: str
    criterion: str
    description: str | None = None
    base: float
    head: float
    delta: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Fall:
    """A card that got worse in a metric, and what one run of each side recorded."""

    label: str
    metric: str
    # As a score for the main metric, where the comparison's own figures are.
    delta: float
    # Such as "faithfulness 0.9 → 0.1".
    move: str
    # Most of its runs passed, and now most fail.
    is_turned: bool
    # The one that fell most.
    criterion: str | None
    description: str | None
    run: str
    reason: str | None
    answer_before: str | None
    answer_after: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    """A model's account of one run of the head."""

    label: str
    run: str
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Unpaired:
    """Runs of one card that have no counterpart on the other side."""

    status: Literal["new", "missing", "re-versioned", "unscored"]
    suite: str
    card: str
    variant: str
    # The systems concerned.
    models: tuple[str, ...]
    base_versions: tuple[str, ...]
    head_versions: tuple[str, ...]
    # Scored runs, and their mean score where they are all of one version.
    base_runs: int
    head_runs: int
    base: float | None
    head: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    """A mean per run, over the pairs that recorded it on both sides."""

    # cost_usd or duration_s.
    name: str
    # The variant or system that it covers; None for all pairs.
    part: str | None = None
    base: float
    head: float
    change_percent: float | None
    is_flagged: bool = False
    # Some of the costs come from the table of prices.
    is_estimated: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class StackDifference:
    """A stack entry, or the harness, judge or hardware, whose values differ between the sides."""

    name: str
    base: tuple[str, ...]
    head: tuple[str, ...]

    @property
    def arrow(self) -> str:
        return _LONG_HASH.sub(r"\1", f"{listed(self.base)} → {listed(self.head)}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    verdict: Verdict
    # In a word or two, such as "No clear change". Not in the JSON.
    title: str
    # In one sentence, with no full stop.
    heading: str
    # Why, in plain sentences. Like all text here it holds users' names, unescaped.
    reason: str
    # Two systems: neither side is the other's earlier state. Not in the JSON.
    are_rivals: bool = False
    # Those that fail the gate come first.
    metrics: tuple[MetricMove, ...] = ()
    # The one that the figures below are of: as a score from 0 to 100, or else in its own unit.
    metric: str | None = None
    is_in_points: bool = False
    delta: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None
    # "permutation" gives a one-sided p, and the others, for two systems, a two-sided one.
    test: Literal["permutation", "sign-flip", "z"] | None = None
    repeats_needed: int | None = None
    cards_needed: int | None = None
    # With no change, the drop that these runs would have caught four times in five.
    detectable_drop: float | None = None
    paired_cards: int = 0
    # A pair is one card version and variant, and one system unless two are compared.
    wins: int = 0
    ties: int = 0
    losses: int = 0
    base: SideSummary
    head: SideSummary
    # Those that got worse come first, and the largest move first.
    groups: tuple[Part, ...] = ()
    cards: Sequence[Part] = ()
    tags: Sequence[Part] = ()
    criteria: tuple[CriterionMove, ...] = ()
    falls: tuple[Fall, ...] = ()
    # How many cards turned from pass to fail. The first few are among the falls.
    turned: int = 0
    causes: tuple[CauseMove, ...] = ()
    # Where the head's agents had more trouble with their tools.
    struggles: tuple[str, ...] = ()
    reviews: tuple[Review, ...] = ()
    unpaired: tuple[Unpaired, ...] = ()
    measures: tuple[Measure, ...] = ()
    stack: tuple[StackDifference, ...] = ()
    # What fails a gate, and what fails only a strict one.
    failures: tuple[str, ...] = ()
    strict_failures: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # Which runs were left out, and why.
    notes: tuple[str, ...] = ()
