"""What one call of `benchdb run` did, and how that is printed."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from benchdb._core.text_tables import markdown, plain, table
from benchdb._core.wording import dollars


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSummary:
    # Relative to the tree.
    path: str
    # None for an error.
    score: float | None
    failure: str | None
    reason: str | None
    cost_usd: float | None
    # False for a run that an earlier call made.
    is_new: bool


@dataclass(slots=True, kw_only=True)
class CardSummary:
    card: str
    variant: str
    # Unverified: it has no reference solution. Unchecked: it has one, which was not run.
    oracle: Literal["sound", "broken", "unverified", "unchecked"]
    problem: str | None = None
    planned: int
    runs: list[RunSummary]

    @property
    def scores(self) -> list[float]:
        return [run.score for run in self.runs if run.score is not None]

    @property
    def left(self) -> int:
        return max(0, self.planned - len(self.scores))


@dataclass(slots=True, kw_only=True)
class Summary:
    batch: str
    model: str
    harness: str
    # The endpoint's address, or the agent's command.
    target: str | None
    is_dry_run: bool
    stopped: Literal["interrupted", "errors"] | None = None
    cards: Sequence[CardSummary]

    @property
    def errors(self) -> int:
        return sum(len(card.runs) - len(card.scores) for card in self.cards)

    @property
    def broken(self) -> list[CardSummary]:
        return [card for card in self.cards if card.oracle == "broken"]


def render_summary(summary: Summary, output_format: str) -> str:
    """Lists the scores and gives no mean: `benchdb report` gives those, with their intervals."""
    if output_format == "json":
        return json.dumps(asdict(summary), indent=2)
    escape = markdown if output_format == "markdown" else plain
    if summary.is_dry_run:
        header = ["card", "variant", "oracle", "finished", "to run"]
        rows: list[list[object]] = [
            [card.card, card.variant or None, card.oracle, len(card.scores), card.left]
            for card in summary.cards
        ]
    else:
        header = ["card", "variant", "oracle", "scores", "failures"]
        rows = [_row(card) for card in summary.cards]
    notes = [f"{card.card} is broken: {card.problem}." for card in summary.broken]
    paragraphs = map(escape, [*notes, *_closing(summary)])
    return "\n\n".join([table(header, rows, output_format), *paragraphs])


def _row(card: CardSummary) -> list[object]:
    scores = " ".join("error" if run.score is None else f"{run.score:g}" for run in card.runs)
    kinds = Counter(run.failure for run in card.runs if run.failure)
    failures = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    return [card.card, card.variant or None, card.oracle, scores or None, failures or None]


def _closing(summary: Summary) -> list[str]:
    who = f"{summary.model} through {summary.harness}"
    left = sum(card.left for card in summary.cards)
    if summary.is_dry_run:
        target = [f"Target: {summary.target}"] if summary.target else []
        return [*target, f"Runs to make for {who}: {left}. Nothing was sent, run or written."]
    scores = [score for card in summary.cards for score in card.scores]
    costs = [run.cost_usd for card in summary.cards for run in card.runs]
    known = [cost for cost in costs if cost is not None]
    line = (
        f"Batch {summary.batch}, {who}: {len(scores)} scored, of which {scores.count(100)} "
        f"in full; errors: {summary.errors}."
    )
    if known:
        line += f" Cost: {'' if len(known) == len(costs) else 'at least '}{dollars(sum(known))}."
    if summary.stopped:
        why = "Interrupted" if summary.stopped == "interrupted" else "Stopped by errors in a row"
        return [line, f"{why}. Runs left: {left}. The same call takes the batch up again."]
    if summary.errors:
        return [line, f"To run only those again, repeat the call with --batch {summary.batch}"]
    return [line]
