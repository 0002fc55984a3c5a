"""One side of a comparison: its runs, apart from where they were kept."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from benchdb._analysis.changes.suspects import Stack
from benchdb._analysis.comparisons.records import Records
from benchdb._analysis.selection import Selection
from benchdb._core.wording import count
from benchdb._store.versions import KnownVersion

Kind = Literal["folder", "batch", "model", "harness", "date", "ref", "baseline"]
# A suite and a card's name in it.
Card = tuple[str, str]

EXCLUDED = "excluded by an annotation"


class Version(NamedTuple):
    label: str | None
    card_hash: str | None
    # JSON of what the run recorded, where its side held no card file that fits.
    clues: str | None = None


class SideRun(NamedTuple):
    """As much of a run as a comparison needs."""

    suite: str
    card: str
    version: Version
    run: str
    moment: str | None
    score: float | None
    cost_usd: float | None
    duration_s: float | None
    # In the database that it was read from.
    version_id: int | None
    stack: Stack
    variant: str
    model: str
    harness: str
    batch: str | None
    status: str
    is_oracle: bool
    judge: str | None
    hardware: str | None
    is_cost_estimated: bool
    # Why it does not count. It stays until its copies on the other side have been found.
    left_out: str | None = None
    # Equal for runs that were made in the same conditions, where a pair needs that.
    period: int = 0
    # Its id without what depends on where its side lies, where the sides were read apart.
    common_name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Side:
    label: str
    kind: Kind
    # In order of run id.
    runs: Sequence[SideRun] = ()
    records: Records = field(default_factory=Records)
    # The versions that its card files state.
    known: Mapping[Card, Sequence[KnownVersion]] = field(default_factory=dict)
    clusters: Mapping[Card, str] = field(default_factory=dict)
    # The cards of each tag.
    tags: Mapping[str, Collection[Card]] = field(default_factory=dict)
    unreadable: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def model_runs(self) -> Counter[tuple[str, str, str, str]]:
        """How many runs it has of each variant, model, harness and status, oracles aside."""
        counts = Counter(
            map(attrgetter("variant", "model", "harness", "status", "is_oracle"), self.runs)
        )
        return Counter({key[:-1]: runs for key, runs in counts.items() if not key[-1]})

    def names(self, field: str) -> set[str]:
        """Its models, or its harnesses."""
        return {model if field == "model" else harness for _, model, harness, _ in self.model_runs}

    def keeping(self, runs: Sequence[SideRun], why_others_go: str) -> "Side":
        if len(runs) == len(self.runs):
            return self
        left_out = count(len(self.runs) - len(runs), "run")
        note = f"Left out of {self.label}: {left_out} {why_others_go}."
        return replace(self, runs=runs, notes=(*self.notes, note))

    def counted(self) -> "Side":
        side = self
        for reason in sorted({run.left_out for run in self.runs if run.left_out}):
            side = side.keeping([run for run in side.runs if run.left_out != reason], reason)
        return side

    def narrowed(self, within: Selection) -> "Side":
        """An oracle stands for its card, so it stays whichever model or harness is chosen."""
        runs = self.runs
        for name, value in within.given().items():
            if name == "tag":
                cards = set(self.tags.get(value, ()))
                runs = [run for run in runs if run[:2] in cards]
                continue
            spared = name in ("model", "harness")
            runs = [r for r in runs if getattr(r, name) == value or (spared and r.is_oracle)]
        return replace(self, runs=runs)
