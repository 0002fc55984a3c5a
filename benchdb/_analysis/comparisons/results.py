"""What a comparison finds. Scores run from 0 to 100, and a delta is head minus base."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Verdict = Literal["regression", "improvement", "no-change", "inconclusive", "no-baseline"]


@dataclass(frozen=True, slots=True, kw_only=True)
class SideSummary:
    """One side's runs, oracles aside. The mean covers the paired ones, by card."""

    label: str
    # Its model or harness where that is what is compared, else the label.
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
    """The paired runs of one variant, model, tag or card. A field that does not narrow is None."""

    label: str
    suite: str | None = None
    card: str | None = None
    card_version: str | None = None
    card_hash: str | None = None
    variant: str | None = None
    model: str | None = None
    harness: str | None = None
    tag: str | None = None
    base: float
    head: float
    delta: float
    ci_low: float | None
    ci_high: float | None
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
    """A card that fell, the criterion that fell most, and what one run of the head recorded."""

    label: str
    delta: float
    criterion: str | None
    description: str | None
    run: str
    reason: str | None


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
    # Those concerned, as "model (harness)".
    models: tuple[str, ...]
    base_versions: tuple[str, ...]
    head_versions: tuple[str, ...]
    # Scored runs, and their mean where they are all of one version.
    base_runs: int
    head_runs: int
    base: float | None
    head: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    """A mean per run, over the pairs that recorded it on both sides."""

    name: Literal["cost_usd", "duration_s"]
    # The variant, model or card that it covers; None for all pairs.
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    verdict: Verdict
    # The verdict as people read it.
    heading: str
    # Why, in plain sentences. Like all text here it holds users' names, unescaped.
    reason: str
    # Two models or harnesses: neither side is the other's earlier state. Not in the JSON.
    are_rivals: bool = False
    delta: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None
    # "permutation" gives a one-sided p, and "sign-flip", for two models, a two-sided one.
    test: Literal["permutation", "sign-flip"] | None = None
    repeats_needed: int | None = None
    cards_needed: int | None = None
    # With no change, the drop that these runs would have caught four times in five.
    detectable_drop: float | None = None
    paired_cards: int = 0
    # A pair is one card version and variant, and one model and harness unless they are compared.
    wins: int = 0
    ties: int = 0
    losses: int = 0
    base: SideSummary
    head: SideSummary
    # Both with the largest move first.
    groups: tuple[Part, ...] = ()
    cards: Sequence[Part] = ()
    # With the largest fall first.
    tags: Sequence[Part] = ()
    criteria: tuple[CriterionMove, ...] = ()
    falls: tuple[Fall, ...] = ()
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
