"""A comparison as text, as Markdown for a pull request comment, or as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import takewhile
from typing import Any

from benchdb._analysis.changes.suspects import listed
from benchdb._analysis.comparisons.results import (
    UNDECIDED,
    Comparison,
    Fall,
    MetricMove,
    Part,
    Review,
    Unpaired,
)
from benchdb._core.metrics import SuiteMetric, format_value
from benchdb._core.text_tables import escaper, plain, table
from benchdb._core.wording import count, p_text, signed
from benchdb._output.failures import move_sentence

_MOVES_SHOWN = 10
_GROUPS_SHOWN = 20
_LONGEST_ANSWER = 120
_LINES_IN_A_COMMENT = 50
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 50_000
_THE_REST = "`--format json` has them all."
_NOT_IN_JSON = ("key", "are_rivals", "title", "definition")
_VERDICTS = {"regression": "worse", "improvement": "better", "no-change": "no clear change"}


def comparison_text(comparison: Comparison, output_format: str) -> str:
    if output_format == "json":
        own = _as_json(comparison) | {"heading": comparison.title, "reason": _answer(comparison)}
        return json.dumps({"format_version": 1, **own}, indent=2, default=_as_json)
    text = "\n\n".join(_Page(comparison, output_format).blocks())
    if output_format == "markdown" and len(text) > _LONGEST_COMMENT:
        return text[:_LONGEST_COMMENT].rpartition("\n")[0] + f"\n\nLines are left out. {_THE_REST}"
    return text


def gate_line(found: Comparison, *, is_strict: bool) -> str | None:
    """Why the gate failed, or why its pass says little."""
    if failures := found.failures + found.strict_failures * is_strict:
        return plain(f"GATE FAILED: {' '.join(failures)}")
    if found.verdict in UNDECIDED:
        doubt = f"the verdict is {found.verdict}, so a regression cannot be ruled out."
        return plain(f"WARNING: {doubt} {found.heading}. {found.reason}")
    return plain(f"WARNING: {' '.join(found.strict_failures)}") if found.strict_failures else None


def _answer(found: Comparison) -> str:
    """What stands under the title."""
    return found.reason if found.title == found.heading else f"{found.heading}. {found.reason}"


def _as_json(one: Any) -> Any:
    if isinstance(one, Sequence):
        return list(one)
    return {f.name: getattr(one, f.name) for f in fields(one) if f.name not in _NOT_IN_JSON}


class _Page:
    def __init__(self, found: Comparison, output_format: str) -> None:
        self.found, self.format = found, output_format
        self.is_markdown = output_format == "markdown"
        self.escape = escaper(output_format)
        self.names = (found.base.name, found.head.name) if found.are_rivals else ("Base", "Head")
        # A table's header is taken as it is.
        self.moved = (*map(self.escape, self.names), "Difference" if found.are_rivals else "Change")
        own = (move.definition for move in found.metrics if move.metric == found.metric)
        self.metric = None if found.is_in_points else next(own, None)
        self.in_metric = f", in {self.escape(found.metric)}" * bool(
            found.metric and found.metrics[1:]
        )

    def blocks(self) -> Iterator[str]:
        found = self.found
        yield from self.verdict()
        if rows := [self.metric_row(move) for move in found.metrics if move.delta is not None]:
            yield table(("Metric", *self.moved, "95% interval", "Verdict"), rows, self.format)
        yield from self.explanation()
        yield from self.moves()
        unpaired = [_unpaired(one) for one in found.unpaired]
        header = ("Status", "Card", "Variant", "Systems", "Versions", *self.moved[:2])
        yield from self.section("Cards that were not paired", header, unpaired, _GROUPS_SHOWN)
        yield from self.evidence()
        yield from self.listing("Notes", found.notes)

    def verdict(self) -> Iterator[str]:
        found = self.found
        said = [
            found.heading,
            *(m.heading for m in found.metrics if m.verdict == "regression" and m.is_quality),
        ]
        failures = [one for one in found.failures if one[:-1] not in said]
        title = found.title + ", but a check failed" * bool(
            found.failures and found.verdict != "regression"
        )
        labels = (" v " if found.are_rivals else " → ").join((found.base.label, found.head.label))
        title = self.escape(f"{found.title if found.are_rivals else title.upper()}: {labels}")
        yield f"### {title}" if self.is_markdown else title
        yield self.escape(_answer(found))
        alerts = [f"FAILED: {line}" for line in failures]
        if alerts := alerts + [f"WARNING: {line}" for line in found.warnings]:
            yield self.lines(alerts)

    def metric_row(self, move: MetricMove) -> tuple[object, ...]:
        is_estimated = any(m.is_estimated for m in self.found.measures if m.name == move.metric)
        verdict = _VERDICTS.get(move.verdict, move.verdict)
        return (
            move.metric + " (estimated)" * is_estimated,
            *_figures(move, move.definition),
            verdict.upper() if move.failures else verdict,
        )

    def moves(self) -> Iterator[str]:
        found = self.found
        # Cards that did not move come last, and thousands need not be measured to leave them out.
        cards = list(takewhile(lambda part: part.delta, found.cards[:_MOVES_SHOWN]))
        for title, noun, parts, shown in (
            (
                "Variants and systems",
                "Group",
                [part for part in found.groups if part.delta],
                _MOVES_SHOWN,
            ),
            ("Slices", "Slice", found.tags, _GROUPS_SHOWN),
            ("Cards that moved most", "Card", cards, _MOVES_SHOWN),
        ):
            header = [noun, *self.moved, "95% interval", "Runs on each side", "Clear by itself"]
            width = None if any(part.is_significant for part in parts[:shown]) else -1
            rows = [_move(part, self.metric)[:width] for part in parts[:shown]]
            yield from self.section(title + self.in_metric, header[:width], rows, shown, len(parts))

    def explanation(self) -> Iterator[str]:
        found = self.found
        causes = [move for move in found.causes if move.kind != "gone"][:_MOVES_SHOWN]
        causes += [move for move in found.causes if move.kind == "gone"][:_MOVES_SHOWN]
        if found.are_rivals:
            names = f"{self.escape(found.base.name)} against {self.escape(found.head.name)}"
            counts = [f"{move.before:,} against {move.after:,}: {move.cause}" for move in causes]
            yield from self.listing(f"Failures by cause, {names}", counts)
        else:
            yield from self.listing("Failures that came or went", list(map(move_sentence, causes)))

        turned = [fall for fall in found.falls if fall.is_turned]
        title = f"Cards that turned from pass to fail: {found.turned:,}"
        if found.are_rivals:
            title = f"Cards that only {found.base.name} passes: {found.turned:,}"
        yield from self.falls(title, turned)
        title = f"Where {found.head.name} lost points" if found.are_rivals else "Why cards fell"
        others = (fall for fall in found.falls if not fall.is_turned)
        yield from self.falls(
            title, [f for f in others if f.criterion or f.reason or f.answer_after]
        )

        criteria = [
            (
                move.card + (f", variant {move.variant}" if move.variant else ""),
                _criterion(move.criterion, move.description),
                f"{move.base:.1f}",
                f"{move.head:.1f}",
                signed(move.delta),
            )
            for move in found.criteria[:_MOVES_SHOWN]
            if found.verdict != "no-change"
        ]
        title = "Criteria that moved most, in % of their maximum"
        yield from self.section(title, ("Card", "Criterion", *self.moved), criteria)
        yield from self.listing("Where agents struggled more", found.struggles)
        if found.reviews:
            reviews = "\n\n".join(map(self.review, found.reviews))
            yield self.titled("Model-written reviews, which may be wrong", reviews)
        stack = [f"{one.name}: {one.arrow}" for one in found.stack]
        yield from self.listing("What else differs (suspects, not causes)", stack)

    def falls(self, title: str, falls: Sequence[Fall]) -> Iterator[str]:
        """A reason that the card above gave is not repeated."""
        lines, above = [], None
        for fall in falls[:_MOVES_SHOWN]:
            first, *rest = _fall(fall, is_as_above=fall.reason == above)
            above = fall.reason
            lines += [f"- {self.escape(first)}", *(f"  - {self.escape(line)}" for line in rest)]
        if lines:
            yield self.titled(self.escape(title), "\n".join(lines))

    def evidence(self) -> Iterator[str]:
        found = self.found
        sides = [
            (
                name,
                format_value(side.mean, self.metric),
                _interval(side.ci_low, side.ci_high, self.metric, is_move=False),
                *(side.runs, side.paired_runs, side.errors, side.pending),
            )
            for name, side in zip(self.names, (found.base, found.head), strict=True)
        ]
        columns = ("Side", "Mean", "95% interval", "Runs", "Paired", "Errors", "Pending")
        yield from self.section(f"Evidence{self.in_metric}", columns, sides)
        if found.p is not None:
            test = f"{'one' if found.test == 'permutation' else 'two'}-sided {found.test}"
            pairs = count(found.wins + found.ties + found.losses, "pair")
            tally = f"Wins {found.wins:,}, ties {found.ties:,}, losses {found.losses:,}"
            if found.are_rivals:
                wins = zip(self.names, (found.losses, found.wins), strict=True)
                tally = "".join(f"{name} wins {n:,}, " for name, n in wins) + f"ties {found.ties:,}"
            cards = count(found.paired_cards, "card")
            yield self.escape(f"{tally}, in {pairs} on {cards}; {p_text(found.p)}, {test} test.")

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
        total: int = 0,
    ) -> Iterator[str]:
        if rows:
            yield self.titled(title, table(header, rows[:shown], self.format))
        if shown and (more := (total or len(rows)) - shown) > 0:
            yield f"And {more:,} more. {_THE_REST}"

    def listing(self, title: str, lines: Sequence[str]) -> Iterator[str]:
        if lines:
            yield self.titled(title, self.lines(lines))

    def titled(self, title: str, body: str) -> str:
        return f"#### {title}\n\n{body}" if self.is_markdown else f"{title}\n{body}"

    def lines(self, lines: Sequence[str]) -> str:
        if self.is_markdown and (more := len(lines) - _LINES_IN_A_COMMENT) > 0:
            lines = [*lines[:_LINES_IN_A_COMMENT], f"And {more:,} more."]
        return "\n".join(f"- {self.escape(line)}" for line in lines)


def _figures(move: MetricMove | Part, metric: SuiteMetric | None) -> tuple[str, ...]:
    return (
        format_value(move.base, metric),
        format_value(move.head, metric),
        format_value(move.delta, metric, is_move=True),
        _interval(move.ci_low, move.ci_high, metric, is_move=True) or "too few runs",
    )


def _move(part: Part, metric: SuiteMetric | None) -> tuple[object, ...]:
    return (
        part.label.removeprefix("card "),
        *_figures(part, metric),
        f"{part.base_runs:,} and {part.head_runs:,}",
        "" if part.p is None else p_text(part.p),
    )


def _fall(fall: Fall, *, is_as_above: bool) -> Iterator[str]:
    criterion = fall.criterion and _criterion(fall.criterion, fall.description).rstrip(".")
    yield f"{fall.label} ({fall.move})" + (f" lost points on {criterion}" if criterion else "")
    if fall.reason:
        yield f"Run {fall.run}: {'the same reason' if is_as_above else fall.reason}"
    before, after = fall.answer_before, fall.answer_after
    if before is not None and before == after:
        yield "The answer is the same as before."
        return
    # From just before the place where they part.
    shared = sum(takewhile(bool, map(str.__eq__, before or "", after or "")))
    start = shared - _LONGEST_ANSWER // 4 if shared > _LONGEST_ANSWER // 2 else 0
    for name, text in (("Before", before), ("After", after)):
        if text is not None:
            rest = "…" * bool(start) + text[start:]
            shown = rest[:_LONGEST_ANSWER] + "…" * (len(rest) > _LONGEST_ANSWER)
            yield f"{name}: {shown or '(empty)'}"


def _criterion(name: str, description: str | None) -> str:
    return f"{name}: {description}" if description and description != name else name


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


def _interval(
    low: float | None, high: float | None, metric: SuiteMetric | None, *, is_move: bool
) -> str | None:
    ends = (format_value(end, metric, is_move=is_move) for end in (low, high))
    return None if low is None or high is None else " to ".join(ends)
