"""What one call of `benchdb run` did, and how that is printed."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from benchdb._core.grouping import grouped
from benchdb._core.records import Run, Status
from benchdb._core.text_tables import escaper, table
from benchdb._core.wording import count, dollars, percent


@dataclass(slots=True, kw_only=True)
class RunSummary:
    # Relative to the tree.
    path: str
    status: Status
    # None unless it is scored.
    score: float | None
    failure: str | None
    reason: str | None
    cost_usd: float | None
    # False for a run that an earlier call made.
    is_new: bool

    @property
    def result(self) -> str:
        return self.status if self.score is None else f"{self.score:g}"


@dataclass(slots=True, kw_only=True)
class CardSummary:
    """One model's runs of one card."""

    card: str
    variant: str
    model: str
    harness: str
    setup: str
    # The name of the dataset whose row the card is.
    dataset: str | None
    # The endpoint's address, or the agent's command.
    target: str | None
    # Unverified: it has no reference solution. Unchecked: it has one, which was not run.
    oracle: Literal["sound", "broken", "unverified", "unchecked"]
    problem: str | None = None
    planned: int
    runs: list[RunSummary]

    @property
    def finished(self) -> int:
        return sum(run.status != "error" for run in self.runs)

    @property
    def left(self) -> int:
        return max(0, self.planned - self.finished)


@dataclass(slots=True, kw_only=True)
class Judging:
    judge: str
    # None where the judge's profile has no prices.
    cost_usd: float | None = 0
    # Why a run is still pending, by its path.
    faults: dict[str, list[str]] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class Summary:
    batch: str
    is_dry_run: bool
    stopped: Literal["interrupted", "errors"] | None = None
    cards: Sequence[CardSummary]
    judging: Judging | None = None

    def runs(self, status: Status) -> list[RunSummary]:
        return [run for card in self.cards for run in card.runs if run.status == status]

    @property
    def broken(self) -> list[CardSummary]:
        return [card for card in self.cards if card.oracle == "broken"]

    @property
    def has_faults(self) -> bool:
        return bool(self.runs("error") or self.broken or (self.judging and self.judging.faults))


def score_of(run: Run) -> float | None:
    return percent(run.points, run.max_points) if run.status == "scored" else None


def render_summary(summary: Summary, output_format: str) -> str:
    """Lists the scores and gives no mean: `benchdb report` gives those, with their intervals."""
    shared = {name: _shared(summary.cards, name) for name in ("model", "harness", "target")}
    if output_format == "json":
        return json.dumps({"batch": summary.batch, **shared, **asdict(summary)}, indent=2)
    if not summary.cards:
        return "There is nothing to run."
    names = ["card", "variant", *(name for name in ("model", "harness") if not shared[name])]
    names += ["setup"] * any(card.setup for card in summary.cards)
    results = ["finished", "to run"] if summary.is_dry_run else ["scores", "failures"]
    rows: list[list[object]] = [
        [
            *(getattr(card, name) or None for name in names),
            card.oracle,
            *([card.finished, card.left] if summary.is_dry_run else _results(card)),
        ]
        # A dataset has too many rows to list.
        for card in summary.cards
        if not card.dataset
    ]
    notes = dict.fromkeys(f"{card.card} is broken: {card.problem}." for card in summary.broken)
    closing = _forecast(summary) if summary.is_dry_run else _closing(summary)
    paragraphs = map(escaper(output_format), [*notes, *closing])
    listed = [table([*names, "oracle", *results], rows, output_format)] if rows else []
    return "\n\n".join([*listed, *paragraphs])


def _shared(cards: Sequence[CardSummary], name: str) -> str | None:
    """None where a sweep has several."""
    values: set[str | None] = {getattr(card, name) for card in cards}
    return values.pop() if len(values) == 1 else None


def _results(card: CardSummary) -> list[str | None]:
    kinds = Counter(run.failure for run in card.runs if run.failure)
    failures = ", ".join(f"{number} {kind}" for kind, number in kinds.most_common())
    return [" ".join(run.result for run in card.runs) or None, failures or None]


def _system(card: CardSummary) -> str:
    return f"{card.model} through {card.harness}" + (f", with {card.setup}" if card.setup else "")


def _forecast(summary: Summary) -> Iterator[str]:
    for who, cards in grouped(summary.cards, _system).items():
        yield from dict.fromkeys(f"Target: {card.target}" for card in cards if card.target)
        yield f"Runs to make for {who}: {sum(card.left for card in cards)}."
    yield "Nothing was sent, run or written."


def _closing(summary: Summary) -> Iterator[str]:
    for who, cards in grouped(summary.cards, _system).items():
        yield f"Batch {summary.batch}, {who}: {_tally([r for card in cards for r in card.runs])}"
    judging = summary.judging
    if judging and judging.cost_usd:
        yield f"Judging by {judging.judge} cost {dollars(judging.cost_usd)}."
    if summary.stopped:
        why = "Interrupted" if summary.stopped == "interrupted" else "Stopped by errors in a row"
        left = sum(card.left for card in summary.cards)
        yield f"{why}. Runs left: {left}. The same call takes the batch up again."
        return
    if summary.runs("error"):
        yield f"To make up for the errors alone, repeat the call with --batch {summary.batch}"
    first, *others = dict.fromkeys(card.setup for card in summary.cards)
    if first and others and others[0]:
        sides = shlex.join(f"setup:{name}" for name in (first, others[0]))
        yield f"To compare the setups: benchdb ingest && benchdb compare {sides}"
    if pending := summary.runs("pending"):
        yield (
            f"Pending: {count(len(pending), 'run')}. Finish with `benchdb judge --profile NAME`, "
            "or by hand with `benchdb score`."
        )


def _tally(runs: Sequence[RunSummary]) -> str:
    statuses = Counter(run.status for run in runs)
    full = sum(run.score == 100 for run in runs)
    pending = f"; pending: {statuses['pending']}" if statuses["pending"] else ""
    line = f"{statuses['scored']} scored, of which {full} in full{pending}"
    line += f"; errors: {statuses['error']}."
    if known := [run.cost_usd for run in runs if run.cost_usd is not None]:
        line += f" Cost: {'' if len(known) == len(runs) else 'at least '}{dollars(sum(known))}."
    return line
