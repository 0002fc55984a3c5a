"""What a comparison finds. Scores run from 0 to 100, and a delta is head minus base."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["regression", "improvement", "no-change", "inconclusive", "no-baseline"]


@dataclass(frozen=True, slots=True, kw_only=True)
class SideSummary:
    """One side's runs, oracles aside. The mean covers the paired ones, by card."""

    label: str
    runs: int
    paired_runs: int
    errors: int
    pending: int
    mean: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """The paired runs of one variant, model or card. A field is None where it does not narrow."""

    label: str
    suite: str | None = None
    card: str | None = None
    card_version: str | None = None
    card_hash: str | None = None
    variant: str | None = None
    model: str | None = None
    harness: str | None = None
    base: float
    head: float
    delta: float
    ci_low: float | None
    ci_high: float | None
    base_runs: int
    head_runs: int
    # Significant by itself, allowing for the number of parts. Only then is p given, one-sided.
    is_significant: bool
    p: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class CriterionMove:
    """One criterion's mean award, as a percentage of its maximum."""

    suite: str
    card: str
    variant: str
    criterion: str
    base: float
    head: float
    delta: float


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


@dataclass(frozen=True, slots=True, kw_only=True)
class StackDifference:
    """A stack entry, or the harness, judge or hardware, whose values differ between the sides."""

    name: str
    base: tuple[str, ...]
    head: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    verdict: Verdict
    # Why, in plain sentences. Like all text here it holds users' names, unescaped.
    reason: str
    delta: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None
    # "permutation" gives a one-sided p, and "sign-flip", for two models, a two-sided one.
    test: Literal["permutation", "sign-flip"] | None = None
    repeats_needed: int | None = None
    cards_needed: int | None = None
    paired_cards: int = 0
    # A pair is one card version and variant, and one model and harness unless they are compared.
    wins: int = 0
    ties: int = 0
    losses: int = 0
    base: SideSummary
    head: SideSummary
    # Both with the largest move first.
    groups: tuple[Part, ...] = ()
    cards: tuple[Part, ...] = ()
    criteria: tuple[CriterionMove, ...] = ()
    unpaired: tuple[Unpaired, ...] = ()
    measures: tuple[Measure, ...] = ()
    stack: tuple[StackDifference, ...] = ()
    # What fails a gate, and what fails only a strict one.
    failures: tuple[str, ...] = ()
    strict_failures: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # Which runs were left out, and why.
    notes: tuple[str, ...] = ()
