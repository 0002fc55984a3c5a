"""A comparison as text, as Markdown for a pull request comment, or as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from benchdb._compare.results import Comparison, Measure, Part, SideSummary, Unpaired
from benchdb._core.text_tables import markdown, plain, table
from benchdb._core.wording import count, p_text, signed
from benchdb._results.changes.suspects import listed

_MOVES_SHOWN = 10
_GROUPS_SHOWN = 20
_LINES_IN_A_COMMENT = 50
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 50_000
_THE_REST = "`--format json` has them all."
_MOVE_COLUMNS = ("Base", "Head", "Change", "95% interval", "Runs", "Significant")


def comparison_text(comparison: Comparison, output_format: str) -> str:
    if output_format == "json":
        return json.dumps({"format_version": 1, **asdict(comparison)}, indent=2)
    text = "\n\n".join(_Page(output_format).blocks(comparison))
    if output_format == "markdown" and len(text) > _LONGEST_COMMENT:
        return text[:_LONGEST_COMMENT].rpartition("\n")[0] + f"\n\nLines are left out. {_THE_REST}"
    return text


class _Page:
    def __init__(self, output_format: str) -> None:
        self.format = output_format
        self.is_markdown = output_format == "markdown"
        self.escape = markdown if self.is_markdown else plain

    def blocks(self, found: Comparison) -> Iterator[str]:
        verdict = found.verdict.replace("-", " ").upper()
        if found.failures and found.verdict != "regression":
            verdict += ", BUT A CHECK FAILED"
        title = f"{verdict}: {self.escape(found.base.label)} → {self.escape(found.head.label)}"
        yield f"### {title}" if self.is_markdown else title
        yield self.escape(found.reason)
        if found.delta is not None:
            yield self.lines(_figures(found))
        failures = found.failures[found.verdict == "regression" :]
        alerts = [f"FAILED: {line}" for line in failures]
        if alerts := alerts + [f"WARNING: {line}" for line in found.warnings]:
            yield self.lines(alerts)

        sides = [_side("Base", found.base), _side("Head", found.head)]
        columns = ("Side", "Mean", "95% interval", "Runs", "Paired", "Errors", "Pending")
        yield table(columns, sides, self.format)
        groups = [_move(part) for part in found.groups]
        yield from self.section(
            "Variants and models", ("Of", *_MOVE_COLUMNS), groups, _GROUPS_SHOWN
        )
        cards = sorted(found.cards, key=lambda part: not part.is_significant)
        moves = [_move(part) for part in cards if part.delta]
        yield from self.section(
            "Cards that moved most", ("Of", *_MOVE_COLUMNS), moves, _MOVES_SHOWN
        )
        criteria = [
            (
                f"card {move.card}" + (f", variant {move.variant}" if move.variant else ""),
                move.criterion,
                f"{move.base:.1f}",
                f"{move.head:.1f}",
                signed(move.delta),
            )
            for move in found.criteria[:_MOVES_SHOWN]
        ]
        header: Sequence[str] = ("Of", "Criterion", *_MOVE_COLUMNS[:3])
        yield from self.section("Criteria that moved most, in % of their maximum", header, criteria)
        measures = [_measure(measure) for measure in found.measures]
        header = ("Per run", *_MOVE_COLUMNS[:3], "Flag")
        yield from self.section("Cost and duration", header, measures, _MOVES_SHOWN)
        stack = [f"{one.name}: {listed(one.base)} → {listed(one.head)}" for one in found.stack]
        yield from self.listing("What else differs (suspects, not causes)", stack)
        unpaired = [_unpaired(one) for one in found.unpaired]
        header = ("Status", "Card", "Variant", "Models", "Versions", "Base", "Head")
        shown = _LINES_IN_A_COMMENT if self.is_markdown else None
        yield from self.section("Cards that were not paired", header, unpaired, shown)
        yield from self.listing("Notes", found.notes)

    def section(
        self,
        title: str,
        header: Sequence[str],
        rows: Sequence[Sequence[object]],
        shown: int | None = None,
    ) -> Iterator[str]:
        if rows:
            yield self.titled(title, table(header, rows[:shown], self.format))
        if shown and len(rows) > shown:
            yield f"And {len(rows) - shown:,} more. {_THE_REST}"

    def listing(self, title: str, lines: Sequence[str]) -> Iterator[str]:
        if lines:
            yield self.titled(title, self.lines(lines))

    def titled(self, title: str, body: str) -> str:
        return f"#### {title}\n\n{body}" if self.is_markdown else f"{title}\n{body}"

    def lines(self, lines: Sequence[str]) -> str:
        if self.is_markdown and (more := len(lines) - _LINES_IN_A_COMMENT) > 0:
            lines = [*lines[:_LINES_IN_A_COMMENT], f"And {more:,} more."]
        return "\n".join(f"- {self.escape(line)}" for line in lines)


def _figures(found: Comparison) -> list[str]:
    assert found.delta is not None
    assert found.p is not None
    interval = _interval(found.ci_low, found.ci_high, is_change=True)
    test = "two-sided sign-flip" if found.test == "sign-flip" else "one-sided permutation"
    pairs = found.wins + found.ties + found.losses
    return [
        f"Difference: {signed(found.delta)} points (95% interval {interval or 'unknown'}), "
        f"{p_text(found.p)}, {test} test",
        f"Wins {found.wins:,}, ties {found.ties:,}, losses {found.losses:,}, "
        f"in {count(pairs, 'pair')} on {count(found.paired_cards, 'card')}",
    ]


def _side(name: str, side: SideSummary) -> tuple[object, ...]:
    interval = _interval(side.ci_low, side.ci_high)
    return name, _score(side.mean), interval, side.runs, side.paired_runs, side.errors, side.pending


def _move(part: Part) -> tuple[object, ...]:
    return (
        part.label,
        _score(part.base),
        _score(part.head),
        signed(part.delta),
        _interval(part.ci_low, part.ci_high, is_change=True),
        f"{part.base_runs} v {part.head_runs}",
        "" if part.p is None else p_text(part.p),
    )


def _measure(measure: Measure) -> tuple[object, ...]:
    name, unit = ("cost", "USD") if measure.name == "cost_usd" else ("duration", "s")
    amounts = (measure.base, measure.head)
    return (
        f"{name}, {measure.part}" if measure.part else name,
        *(f"{one:,.0f} {unit}" if one >= 100 else f"{one:.3g} {unit}" for one in amounts),
        None if measure.change_percent is None else f"{signed(measure.change_percent)}%",
        "SLOWER" if measure.is_flagged else "",
    )


def _unpaired(card: Unpaired) -> tuple[object, ...]:
    def result(mean: float | None, runs: int) -> str | None:
        if not runs:
            return None
        return count(runs, "run") if mean is None else f"{mean:.1f} ({count(runs, 'run')})"

    versions = " → ".join(listed(side) for side in (card.base_versions, card.head_versions) if side)
    return (
        card.status.upper(),
        card.card,
        card.variant,
        listed(card.models),
        versions,
        result(card.base, card.base_runs),
        result(card.head, card.head_runs),
    )


def _score(score: float | None) -> str | None:
    return None if score is None else f"{score:.1f}"


def _interval(low: float | None, high: float | None, *, is_change: bool = False) -> str | None:
    if low is None or high is None:
        return None
    return f"{signed(low)} to {signed(high)}" if is_change else f"{low:.1f} to {high:.1f}"
