"""The report as text, Markdown or JSON. It holds no time of writing, so it diffs cleanly."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from benchdb._analysis.report.gathering import Row
from benchdb._core import text_tables
from benchdb._core.wording import count, some
from benchdb._output.report import columns

_LEGEND = (
    "Written by benchdb report. Scores run from 0 to 100.\n"
    "They are never pooled across card versions or variants, and errors stay out of a mean.\n"
    "Ranks follow the means, and the possible ranks are those that the evidence allows.\n"
    "≈ marks a mean with estimates for cards that were not run, or a cost that comes from prices."
)
_WAITING = {
    "waiting": "Waiting for two models, and in no rank yet",
    "needs rerun": "Ranked at an older version until two models run the new one",
}
_UNDERLINES = {1: "=", 2: "=", 3: "-"}
_ALWAYS_SHOWN = ("Rank", "Date", "Mean (95% interval)")


@dataclass(frozen=True, slots=True)
class _Page:
    output_format: str

    def text(self, words: str) -> str:
        escape = text_tables.markdown if self.output_format == "markdown" else text_tables.plain
        return escape(words)

    def heading(self, level: int, words: str) -> str:
        title = self.text(words)
        if self.output_format == "markdown":
            return f"{'#' * level} {title}"
        return f"{title}\n{_UNDERLINES[level] * len(title)}" if level in _UNDERLINES else title

    def table(self, layout: columns.Columns, rows: Sequence[Row]) -> str:
        """Leaves out a column that no row fills."""
        cells = {heading: list(map(fill, rows)) for heading, fill in layout.items()}
        shown = {
            heading: column
            for heading, column in cells.items()
            if heading in _ALWAYS_SHOWN or any(cell not in (None, "") for cell in column)
        }
        return text_tables.table(list(shown), zip(*shown.values(), strict=True), self.output_format)


def render_report(report: Row, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(report, indent=2)
    page = _Page(output_format)
    blocks = [page.heading(1, "Results"), _LEGEND]
    if errors := report["input_errors"]:
        blocks.append(f"Runs may be missing. Errors in the input: {errors}. See the problems view.")
    if not report["suites"]:
        blocks.append("No cards or runs yet.")
    for suite in report["suites"]:
        tag = f", tag {report['tag']}" if report["tag"] else ""
        blocks.append(page.heading(2, f"Suite {suite['suite']}{tag}"))
        for variant, rows in groupby(suite["overall"], key=itemgetter("variant")):
            blocks.append(page.heading(3, f"Overall{_variant(variant)}"))
            blocks.append(page.table(columns.OVERALL, list(rows)))
        for (variant, standing), rows in groupby(
            suite["waiting"], itemgetter("variant", "standing")
        ):
            names = some(row["card"] for row in rows)
            blocks.append(page.text(f"{_WAITING[standing]}{_variant(variant)}: {names}."))
        if left_out := suite["cards_left_out"]:
            blocks.append(
                f"Its {count(left_out, 'card')} are too many to list. "
                "Choose some with --card or --tag, or get all with --format json."
            )
        for card in suite["cards"]:
            blocks += _card(page, card)
    return "\n\n".join(blocks)


def _card(page: _Page, card: Row) -> Iterator[str]:
    title = f": {card['title']}" if card["title"] not in (None, "", card["card"]) else ""
    yield page.heading(3, f"Card {card['card']}{title}")
    for _, rows in groupby(card["leaderboard"], itemgetter("card_version", "card_hash", "variant")):
        board = list(rows)
        first = board[0]
        current = ", current" if first["is_current"] else ""
        version = f"version {columns.version_name(first)}{current}"
        yield page.heading(4, f"Leaderboard: {version}{_variant(first['variant'])}")
        if first["oracle"] == "broken":
            yield "This version is broken: its reference solution fails."
        yield page.table(columns.LEADERBOARD, board)
    if card["runs"]:
        yield page.heading(4, "Runs, oldest first")
        yield page.table(columns.RUNS, card["runs"])
    if card["unscored"]:
        yield page.heading(4, "Unscored runs")
        yield page.table(columns.UNSCORED, card["unscored"])
    if card["excluded"]:
        yield page.heading(4, "Excluded runs, which count nowhere")
        yield page.table(columns.EXCLUDED, card["excluded"])
    if not (card["runs"] or card["unscored"] or card["excluded"]):
        yield "No runs yet."


def _variant(variant: str) -> str:
    return f", variant {variant}" if variant else ""
