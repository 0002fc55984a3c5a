"""One suite and variant: a ranking and a scorecard, or what moved for its one system."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from benchdb._analysis.changes.events import Event
from benchdb._analysis.report.gathering import Section
from benchdb._analysis.standings.columns import Row
from benchdb._core.metrics import SuiteMetric, format_value
from benchdb._core.wording import count, some
from benchdb._output import standings
from benchdb._output.report import columns
from benchdb._output.report.page import WIDTH, Layout, Page
from benchdb._output.standings import Verdict

if TYPE_CHECKING:
    from benchdb._analysis.comparisons.results import Comparison
    from benchdb._analysis.report.progress import Progress

_EXAMPLES = 5
_MOST_BLOCKS, _DROPS = 3, 2
_LONGEST_CAUSE, _LONGEST_NAME = 90, 60
_WAITING = {
    "waiting": "In no rank until more systems run them",
    "needs rerun": "Ranked at an older version until two systems run the new one",
}
_MOVES = {"regression": "worse", "improvement": "better", "inconclusive": "cannot tell"}


def title(section: Section) -> str:
    selection = section.report.selection
    parts = [
        f"Suite {section.suite}",
        *([f"variant {section.variant}"] if section.variant else []),
        *([f"tag {selection.tag}"] if selection.tag else []),
        *(f"{field}={value}" for field, value in selection.where),
    ]
    day = max((row["last_date"] or "" for row in section.overall), default="")
    return ", ".join([*parts, f"as of {day}"] if day else parts)


def verdict(section: Section) -> Verdict:
    if section.progress and (moved := section.progress.comparison):
        if section.drops and moved.verdict != "regression":
            return Verdict(
                _unrecovered(section.drops[0]), f"Since the batch before: {moved.heading}."
            )
        return Verdict(f"{moved.heading}.", moved.reason)
    if section.progress and section.progress.unordered:
        return standings.unordered_verdict(section.progress.unordered, section.metrics)
    if section.named_metric:
        return standings.verdict(section.overall, section.named_metric)
    if section.progress:
        return standings.means_verdict(
            section.rows[0], section.summary, section.metrics, section.unit
        )
    return standings.suite_verdict(section.rows, section.summary, section.metrics, section.unit)


def _unrecovered(drop: Event) -> str:
    return f"{drop.title} {drop.figures} on {drop.lead['date']}, and has not recovered."


@dataclass(frozen=True)
class Writer:
    page: Page
    section: Section
    # How many rows the tables may have between them. None sets no limit.
    room: int | None

    def blocks(self) -> Iterator[str]:
        yield self.page.heading(2, title(self.section))
        answer, reason = verdict(self.section)
        drops = [one for one in map(_unrecovered, self.section.drops) if one != answer]
        if more := len(drops[_DROPS:]):
            drops[_DROPS:] = [f"`benchdb changes` lists {more:,} more."]
        yield "\n".join(map(self.page.text, filter(None, (answer, reason, *drops))))
        if progress := self.section.progress:
            yield from self._one_system(progress)
        else:
            yield from self._several_systems()
        if not (progress and progress.comparison):
            yield from self._slices()
        yield from self._cards_to_check()

    def _several_systems(self) -> Iterator[str]:
        section, rows = self.section, self.section.rows
        has_ranking = bool(section.named_metric or any(one.is_main for one in section.metrics))
        measured = {row["metric"] for row in section.summary if row["mean"] is not None}
        others = [one for one in section.metrics[has_ranking:] if one.metric in measured]
        others = standings.by_importance(others)
        if others and not has_ranking:
            first = [row["system"] for row in section.summary if row["metric"] == others[0].metric]
            places = {system: place for place, system in enumerate(first)}
            rows = sorted(rows, key=lambda row: places.get(row["system"], len(places)))
        blocks = self._scorecard(others)
        shown, most = len(blocks), None
        if self.room:
            # The systems come first, and then as many blocks of metrics as there is room for.
            needed = not has_ranking or any(one.is_quality for one in others)
            shown = min(
                max(self.room // (len(rows) + 2) - has_ranking, needed), _MOST_BLOCKS, shown
            )
            most = max(self.room // max(has_ranking + shown, 1), _EXAMPLES + 1)
        if has_ranking or not blocks:
            layout = columns.overall(section.unit, rows, is_brief=bool(most))
            yield self._table(layout, rows, most, "system")
        for block in blocks[:shown]:
            own = [row for row in rows if any(cells[row["system"]] for cells in block.values())]
            layout = {heading: _by_system(cells) for heading, cells in block.items()}
            yield self._table({"System": itemgetter("system"), **layout}, own, most, "system")
        if left_out := [heading for block in blocks[shown:] for heading in block]:
            yield self.page.text(f"--all or --metric also shows {some(left_out)}.")
        if has_ranking and any(row["rank"] and row["cost_per_run_usd"] for row in rows):
            yield self.page.text(standings.cheapest_choice(rows))
        if not (section.report.selection.tag or section.report.selection.where):
            waiting = section.report.select("waiting", suite=section.suite, variant=section.variant)
            for standing, cards in groupby(waiting, itemgetter("standing")):
                yield self.page.text(f"{_WAITING[standing]}: {some(row['card'] for row in cards)}.")

    def _scorecard(self, metrics: Sequence[SuiteMetric]) -> list[dict[str, dict[str, str | None]]]:
        """Systems by metrics, in as many blocks as a terminal's width needs."""
        found = {(row["metric"], row["system"]): row for row in self.section.summary}
        systems = [row["system"] for row in self.section.overall]
        blocks: list[dict[str, dict[str, str | None]]] = [{}]
        used = left = max(map(len, ["System", *systems]))
        for metric in metrics:
            heading = _metric_heading(metric)
            cells = {one: _cell(found.get((metric.metric, one)), metric) for one in systems}
            width = 2 + max(len(text or "") for text in (heading, *cells.values()))
            if used + width > WIDTH and blocks[-1] and self.page.output_format == "text":
                blocks.append({})
                used = left
            blocks[-1][heading], used = cells, used + width
        return [block for block in blocks if block]

    def _one_system(self, progress: "Progress") -> Iterator[str]:
        metrics = {one.metric: one for one in self.section.metrics}
        if progress.comparison:
            yield from self._moves(progress, progress.comparison)
        elif self.section.summary:
            layout: Layout = {
                "Metric": lambda row: _metric_heading(metrics[row["metric"]]),
                "Batch": lambda row: row.get("slice"),
                "Mean (95% interval)": lambda row: columns.mean(row, metrics[row["metric"]]),
                "Cards": itemgetter("cards"),
                "Runs": itemgetter("runs"),
                "Unscored": columns.no_value,
                "Since": itemgetter("since"),
            }
            yield self._table(layout, progress.unordered or self.section.summary, self.room, "row")
        if progress.weakest and not self.section.report.by:
            layout = {
                "Weakest slices": itemgetter("slice"),
                "Metric": itemgetter("metric"),
                "Mean (95% interval)": lambda row: columns.mean(row, metrics[row["metric"]]),
                "Cards": itemgetter("cards"),
            }
            yield self._table(layout, progress.weakest, self.room and 2 * _EXAMPLES, "slice")
        if progress.causes:
            layout = {
                "Runs": itemgetter("runs"),
                "Cards": itemgetter("cards"),
                "Commonest causes of failure": lambda row: columns.shortened(
                    row["cause"], _LONGEST_CAUSE
                ),
            }
            yield self.page.table(layout, progress.causes[:_EXAMPLES])

    def _moves(self, progress: "Progress", moved: "Comparison") -> Iterator[str]:
        sides = f"This compares batch {progress.batch} with {progress.previous_batch}."
        yield self.page.text(" ".join([sides, *moved.warnings]))
        moves = [
            {
                "Metric": _metric_heading(one.definition),
                "Before": columns.figure(one.base, one.definition),
                "Now": columns.figure(one.head, one.definition),
                "Change (95% interval)": _change(
                    one.delta, one.ci_low, one.ci_high, one.definition
                ),
                "Cards": one.paired_cards,
                "Verdict": _MOVES.get(
                    one.verdict, "no clear change" if one.paired_cards else "not tested"
                ),
            }
            for one in moved.metrics
        ]
        if moves:
            yield self._table(
                {name: itemgetter(name) for name in moves[0]}, moves, self.room, "metric"
            )
        unit = next((one.definition for one in moved.metrics if one.metric == moved.metric), None)
        worse = moved.cards[:_EXAMPLES] if unit and unit.better else []
        for heading, parts, most in (
            (
                f"{moved.metric} by {self.section.report.by}",
                moved.tags if self.section.report.by else [],
                self.room,
            ),
            (
                f"Cards that got worse on {moved.metric}",
                [one for one in worse if one.is_worse],
                None,
            ),
        ):
            rows = [
                {
                    heading: one.tag or one.card or one.label,
                    "Before": columns.figure(one.base, unit),
                    "Now": columns.figure(one.head, unit),
                }
                for one in parts
            ]
            if rows:
                yield self._table({name: itemgetter(name) for name in rows[0]}, rows, most, "row")

    def _slices(self) -> Iterator[str]:
        metrics = {one.metric: one for one in self.section.metrics}
        by, is_alone = self.section.report.by, len(self.section.overall) == 1
        for name, rows in groupby(self.section.slices, itemgetter("metric")):
            layout: Layout = {
                f"By {by}": itemgetter("slice"),
                "Rank": itemgetter("rank"),
                "System": lambda row: None if is_alone else row["system"],
                f"{name} (95% interval)": lambda row: columns.mean(row, metrics[row["metric"]]),
                "Cards": itemgetter("cards"),
                "Runs": itemgetter("runs"),
                "Unscored": columns.no_value,
            }
            yield self._table(layout, list(rows), self.room, "row")

    def _cards_to_check(self) -> Iterator[str]:
        section, lines = self.section, []
        if section.report.selection.tag or section.report.selection.where or section.named_metric:
            return
        found = section.report.select("health", suite=section.suite, variant=section.variant)
        for word, rows in groupby(found, itemgetter("health")):
            cards = [columns.shortened(row["card"], _LONGEST_NAME) or "" for row in rows]
            advice = " ".join(standings.CARD_HEALTH[word])
            lines.append(f"{word.title()}, {count(len(cards), 'card')}: {some(cards)}. {advice}")
        if lines:
            yield ("\n" if self.room else "\n\n").join(map(self.page.text, lines))

    def _table(self, layout: Layout, rows: Sequence[Row], most: int | None, noun: str) -> str:
        more = len(rows[most:]) if most else 0
        rest = f"\n… and {count(more, f'more {noun}')}, which --all shows" if more else ""
        return self.page.table(layout, rows[:most]) + rest


def _metric_heading(metric: SuiteMetric) -> str:
    if not metric.is_quality or metric.better == "higher":
        return metric.metric
    return f"{metric.metric} {'↓' if metric.better else '↕'}"


def _cell(row: Row | None, metric: SuiteMetric) -> str | None:
    if row is None or row["mean"] is None:
        return None
    figure = columns.mean(row if metric.is_quality else row | {"ci_low": None}, metric)
    missing = f", {row['missing']:,} unscored" if row["missing"] and metric.is_quality else ""
    return f"{figure}{' ★' if row['lead'] == 'clear' else ''}{missing}"


def _by_system(cells: dict[str, str | None]) -> Callable[[Row], object]:
    return lambda row: cells[row["system"]]


def _change(
    delta: float | None, low: float | None, high: float | None, metric: SuiteMetric
) -> str | None:
    own, *ends = (format_value(one, metric, is_move=True) for one in (delta, low, high))
    return None if delta is None else own if low is None else f"{own} ({' to '.join(ends)})"
