"""A comparison as text, as Markdown for a pull request comment, or as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from benchdb._analysis.changes.suspects import listed
from benchdb._analysis.comparisons.results import (
    Comparison,
    Fall,
    Measure,
    Part,
    Review,
    SideSummary,
    Unpaired,
)
from benchdb._core.text_tables import markdown, plain, table
from benchdb._core.wording import count, dollars, p_text, signed

_MOVES_SHOWN = 10
_GROUPS_SHOWN = 20
_MEASURES_SHOWN = 6
_LINES_IN_A_COMMENT = 50
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 50_000
_THE_REST = "`--format json` has them all."
_NOT_IN_JSON = ("key", "are_rivals")


def comparison_text(comparison: Comparison, output_format: str) -> str:
    comparison = replace(comparison, cards=tuple(comparison.cards), tags=tuple(comparison.tags))
    if output_format == "json":
        fields = asdict(
            comparison,
            dict_factory=lambda items: {
                key: value for key, value in items if key not in _NOT_IN_JSON
            },
        )
        return json.dumps({"format_version": 1, **fields}, indent=2)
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
        yield from self.verdict(found)
        names = (found.base.name, found.head.name) if found.are_rivals else ("Base", "Head")
        sides = [_side(names[0], found.base), _side(names[1], found.head)]
        columns = ("Side", "Mean", "95% interval", "Runs", "Paired", "Errors", "Pending")
        yield table(columns, sides, self.format)
        # A table's header is taken as it is.
        moved = (*map(self.escape, names), "Difference" if found.are_rivals else "Change")
        yield from self.moves(found, moved)
        yield from self.causes(found, moved)

        unpaired = [_unpaired(one) for one in found.unpaired]
        header = ("Status", "Card", "Variant", "Models", "Versions", *moved[:2])
        shown = _LINES_IN_A_COMMENT if self.is_markdown else None
        yield from self.section("Cards that were not paired", header, unpaired, shown)
        yield from self.listing("Notes", found.notes)

    def verdict(self, found: Comparison) -> Iterator[str]:
        failures = found.failures[found.verdict == "regression" :]
        title = found.heading + (", but a check failed" if failures == found.failures != () else "")
        title = title if found.are_rivals else title.upper()
        labels = (" v " if found.are_rivals else " → ").join((found.base.label, found.head.label))
        title = self.escape(f"{title}: {labels}")
        yield f"### {title}" if self.is_markdown else title
        yield self.escape(found.reason)
        if found.delta is not None:
            yield self.lines(_figures(found))
        alerts = [f"FAILED: {line}" for line in failures]
        if alerts := alerts + [f"WARNING: {line}" for line in found.warnings]:
            yield self.lines(alerts)

    def moves(self, found: Comparison, moved: Sequence[str]) -> Iterator[str]:
        cards = sorted(found.cards, key=lambda part: not part.is_significant)
        for title, noun, parts, shown in (
            ("Variants and models", "Group", found.groups, _GROUPS_SHOWN),
            ("Tags that differ", "Tag", [tag for tag in found.tags if tag.delta], _MOVES_SHOWN),
            ("Cards that moved most", "Card", [card for card in cards if card.delta], _MOVES_SHOWN),
        ):
            header = [noun, *moved, "95% interval", "Runs on each side", "Significant alone"]
            width = None if any(part.is_significant for part in parts) else -1
            rows = [_move(part, noun)[:width] for part in parts]
            yield from self.section(title, header[:width], rows, shown)

    def causes(self, found: Comparison, moved: Sequence[str]) -> Iterator[str]:
        lower = f"Where {found.head.name} lost points" if found.are_rivals else "Why cards fell"
        falls = [_fall(fall) for fall in found.falls if fall.criterion or fall.reason]
        yield from self.listing(self.escape(lower), falls)
        criteria = [
            (
                move.card + (f", variant {move.variant}" if move.variant else ""),
                _criterion(move.criterion, move.description),
                f"{move.base:.1f}",
                f"{move.head:.1f}",
                signed(move.delta),
            )
            for move in found.criteria[:_MOVES_SHOWN]
        ]
        title = "Criteria that moved most, in % of their maximum"
        yield from self.section(title, ("Card", "Criterion", *moved), criteria)
        yield from self.listing("Where agents struggled more", found.struggles)
        if found.reviews:
            reviews = "\n\n".join(map(self.review, found.reviews))
            yield self.titled("Model-written reviews, which may be wrong", reviews)
        groups = {None, *(group.label for group in found.groups)}
        measures = list(map(_measure, sorted(found.measures, key=lambda m: m.part not in groups)))
        header = ("Per run", *moved, "Flag")
        yield from self.section("Cost and duration", header, measures, _MEASURES_SHOWN)
        stack = [f"{one.name}: {listed(one.base)} → {listed(one.head)}" for one in found.stack]
        yield from self.listing("What else differs (suspects, not causes)", stack)

    def review(self, review: Review) -> str:
        """Quoted as plain text: a run can steer what its reviewer writes."""
        lines = filter(None, (line.strip().lstrip("#> ") for line in review.text.splitlines()))
        quoted = ("\n>\n" if self.is_markdown else "\n").join(
            f"> {self.escape(line)}" for line in lines
        )
        return f"{self.escape(f'On {review.label}, run {review.run}:')}\n{quoted}"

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
    whose = f", {found.head.name} minus {found.base.name}" if found.are_rivals else ""
    tally = f"Wins {found.wins:,}, ties {found.ties:,}, losses {found.losses:,}"
    if found.are_rivals:
        tally = (
            f"{found.base.name} wins {found.losses:,}, {found.head.name} wins {found.wins:,}, "
            f"ties {found.ties:,}"
        )
    return [
        f"Difference{whose}: {signed(found.delta)} points (95% interval {interval or 'unknown'}), "
        f"{p_text(found.p)}, {test} test",
        f"{tally}, in {count(pairs, 'pair')} on {count(found.paired_cards, 'card')}",
    ]


def _side(name: str, side: SideSummary) -> tuple[object, ...]:
    interval = _interval(side.ci_low, side.ci_high)
    return name, _score(side.mean), interval, side.runs, side.paired_runs, side.errors, side.pending


def _move(part: Part, noun: str) -> tuple[object, ...]:
    return (
        part.label.removeprefix(f"{noun.lower()} "),
        _score(part.base),
        _score(part.head),
        signed(part.delta),
        _interval(part.ci_low, part.ci_high, is_change=True) or "too few runs",
        f"{part.base_runs:,} and {part.head_runs:,}",
        "" if part.p is None else p_text(part.p),
    )


def _fall(fall: Fall) -> str:
    words = f"{fall.label} ({signed(fall.delta)})"
    if fall.criterion:
        words += f" lost points on {_criterion(fall.criterion, fall.description).rstrip('.')}"
    return f"{words}. Run {fall.run}: {fall.reason or 'no reason was recorded'}"


def _criterion(name: str, description: str | None) -> str:
    return f"{name}: {description}" if description and description != name else name


def _measure(measure: Measure) -> tuple[object, ...]:
    is_cost = measure.name == "cost_usd"
    name, amount, flag = (
        ("cost", dollars, "COSTLIER") if is_cost else ("duration", _seconds, "SLOWER")
    )
    name += " (estimated)" if measure.is_estimated else ""
    return (
        f"{name}, {measure.part}" if measure.part else name,
        amount(measure.base),
        amount(measure.head),
        None if measure.change_percent is None else f"{signed(measure.change_percent)}%",
        flag if measure.is_flagged else "",
    )


def _seconds(duration: float) -> str:
    return f"{duration:,.0f} s" if duration >= 100 else f"{duration:.3g} s"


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
