"""One side of a comparison: its runs, apart from where they were kept."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from benchdb._analysis.comparisons.records import Records
from benchdb._core.metrics import SuiteMetric
from benchdb._core.wording import count
from benchdb._store.versions import KnownVersion

Kind = Literal[
    "folder", "batch", "model", "harness", "setup", "system", "date", "field", "ref", "baseline"
]
# A suite and a card's name in it.
Card = tuple[str, str]
Stack = tuple[tuple[str, str], ...]
# Each run's values of one field.
Labels = Sequence[tuple[str, ...]]

SYSTEM_FIELDS = ("model", "harness", "setup")
EXCLUDED = "excluded by an annotation"


class Version(NamedTuple):
    label: str | None
    card_hash: str | None
    # JSON of what the run recorded, where its side held no card file that fits.
    clues: str | None = None


class CardFacts(NamedTuple):
    tags: tuple[str, ...] = ()
    cluster: str | None = None
    group: str | None = None


NO_FACTS = CardFacts()


class SideRun(NamedTuple):
    """As much of a run as a comparison needs."""

    suite: str
    card: str
    version: Version
    run: str
    moment: str | None = None
    score: float | None = None
    cost_usd: float | None = None
    duration_s: float | None = None
    tokens_in: float | None = None
    tokens_out: float | None = None
    # In the database that it was read from.
    version_id: int | None = None
    metrics: Mapping[str, float | None] = {}
    stack: Stack = ()
    # Its own, beside its card's.
    tags: tuple[str, ...] = ()
    variant: str = ""
    model: str = ""
    harness: str = ""
    setup: str = ""
    batch: str | None = None
    status: str = "scored"
    is_oracle: bool = False
    judge: str | None = None
    hardware: str | None = None
    is_cost_estimated: bool = False
    is_batch_unfinished: bool = False
    samples: int | None = None
    standard_error: float | None = None
    # Why it does not count. It stays until its copies on the other side have been found.
    left_out: str | None = None
    # Its id without what depends on where its side lies, where the sides were read apart.
    common_name: str | None = None
    # From before its side's last try, so it is evidence, but asks nothing of the other side.
    is_superseded: bool = False
    # The metrics that a person's review holds for, with their values before it.
    uncorrected: Mapping[str, float] = {}
    # The person saw this very run.
    is_reviewed: bool = False


system_of = attrgetter(*SYSTEM_FIELDS)
line_of = attrgetter("suite", "card", "variant", *SYSTEM_FIELDS)


@dataclass(frozen=True, kw_only=True)
class Side:
    label: str
    kind: Kind
    runs: Sequence[SideRun] = ()
    # From before it. They show only how much batches vary.
    earlier: Sequence[SideRun] = ()
    metrics: Sequence[SuiteMetric] = ()
    records: Records = field(default_factory=Records)
    # The versions that its card files state.
    known: Mapping[Card, Sequence[KnownVersion]] = field(default_factory=dict)
    facts: Mapping[Card, CardFacts] = field(default_factory=dict)
    # Fields in which all its runs have one value, since they were chosen by it.
    where: tuple[tuple[str, str], ...] = ()
    # What ingest was told of its files, which holds for the other side's too.
    read_with: Mapping[str, Any] = field(default_factory=dict)
    # A baseline that was never saved, or a commit from before any results.
    is_yet_to_come: bool = False
    # Its files were written after the base's, so results that equal those are a rerun's.
    is_written_anew: bool = False
    # Saved by a release that had no setups, and no versions of a table's cards.
    is_of_format_1: bool = False
    # What has changed in the checkout since its runs were made.
    staleness: tuple[str, ...] = ()
    # The cards whose corrections were set aside. Their causes still follow the corrections.
    as_recorded: frozenset[Card] = frozenset()
    unreadable: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def statuses(self) -> Counter[tuple[str, ...]]:
        """How many runs it has of each model, harness, setup, variant and status, oracles aside."""
        key = attrgetter(*SYSTEM_FIELDS, "variant", "status", "is_oracle")
        return Counter({k[:-1]: n for k, n in Counter(map(key, self.runs)).items() if not k[-1]})

    @property
    def has_scores(self) -> bool:
        return any(key[-1] == "scored" for key in self.statuses)

    def names(self, field: str) -> set[str]:
        """Its models, harnesses, setups or variants."""
        return {key[(*SYSTEM_FIELDS, "variant").index(field)] for key in self.statuses}

    @cached_property
    def retired(self) -> set[tuple[str, ...]]:
        """The lines that it has stopped running."""
        earlier = {line_of(run) for run in self.runs if run.is_superseded}
        return earlier and earlier - {line_of(run) for run in self.runs if not run.is_superseded}

    def keeping(self, runs: Sequence[SideRun], why_others_go: str) -> "Side":
        if len(runs) == len(self.runs):
            return self
        left_out = count(len(self.runs) - len(runs), "run")
        note = f"Left out of {self.label}: {left_out} {why_others_go}."
        return replace(self, runs=runs, notes=(*self.notes, note))

    def counted(self) -> "Side":
        side = self
        for reason in sorted(filter(None, set(map(attrgetter("left_out"), self.runs)))):
            side = side.keeping([run for run in side.runs if run.left_out != reason], reason)
        return side
