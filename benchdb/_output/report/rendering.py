"""The report as text, Markdown or JSON. It holds no time of writing, so it diffs cleanly."""

import json
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from benchdb._analysis.report.gathering import Report, Section
from benchdb._analysis.standings.columns import Row
from benchdb._core.wording import count
from benchdb._output.report import columns, sections
from benchdb._output.report.page import Page
from benchdb._output.standings import unit_of_overall

# A brief report gives its tables this many rows, and stops adding sections at this many lines.
_ROWS, _LINES = 70, 45
_FEWEST_ROWS = 12
_SECTIONS_NAMED = 12
# Beyond this a suite's cards would bury its ranking under megabytes of tables.
_MOST_CARDS = 500
_MARKS = {
    columns.ESTIMATED: "holds estimates, for cards that were not run or from prices",
    "★": "a clear lead",
    "↓": "lower is better",
    "↕": "not known whether higher or lower is better",
    " !": "has not run for a month",
}
_RUN_LISTS = {
    "runs": "Runs, oldest first",
    "unscored": "Unscored runs",
    "excluded": "Excluded runs, which count nowhere",
}


def report_text(report: Report, output_format: str, *, is_brief: bool, with_cards: bool) -> str:
    page = Page(output_format)
    blocks = [page.heading(1, "Results")] if output_format == "markdown" else []
    if errors := report.input_errors:
        blocks.append(f"Runs may be missing. Errors in the input: {errors}. See the problems view.")
    if not report.sections and not report.selection.card:
        blocks.append("No run matches." if report.selection.equalities() else "No runs yet.")
    if is_brief:
        blocks += _brief(page, report.sections)
    else:
        for section in sorted(report.sections, key=lambda one: (one.suite, one.variant)):
            blocks += sections.Writer(page, section, None).blocks()
    if with_cards:
        blocks += _cards(page, report)
    tables = "\n".join(blocks)
    if marks := [f"{mark.strip()} {words}" for mark, words in _MARKS.items() if mark in tables]:
        blocks.append(f"Marks: {'; '.join(marks)}.")
    return "\n\n".join(blocks)


def _brief(page: Page, listed: list[Section]) -> Iterator[str]:
    """Those that ran last in full, the next by their verdict alone, and the rest as a count."""
    lines, rest = 0, list(listed)
    while rest and lines < _LINES:
        room = max(_ROWS // len(listed), _FEWEST_ROWS)
        section = "\n\n".join(sections.Writer(page, rest.pop(0), room).blocks())
        lines += section.count("\n") + 2
        yield section
    if rest:
        yield page.heading(2, "Others")
        yield "\n".join(
            page.text(f"{sections.title(one)}: {sections.verdict(one).answer}")
            for one in rest[:_SECTIONS_NAMED]
        )
        more = f"There are {len(rest) - _SECTIONS_NAMED:,} more. " * (len(rest) > _SECTIONS_NAMED)
        yield f"{more}Choose one with --suite and --variant, or see all with --all."


def _cards(page: Page, report: Report) -> Iterator[str]:
    for suite, group in groupby(report.cards, itemgetter("suite")):
        cards = list(group)
        yield page.heading(2, f"Cards of suite {suite}")
        if len(cards) > _MOST_CARDS:
            yield (
                f"Its {count(len(cards), 'card')} are too many to list. "
                "Choose some with --card or --tag, or get all with --format json."
            )
        else:
            for card in cards:
                yield from _card(page, report, suite, report.card(card))


def _card(page: Page, report: Report, suite: str, card: Row) -> Iterator[str]:
    unit = unit_of_overall(report.metrics.get(suite, []))
    title = f": {card['title']}" if card["title"] not in (None, "", card["card"]) else ""
    yield page.heading(3, f"Card {card['card']}{title}")
    is_alone = len({row["system"] for row in card["leaderboard"]}) == 1
    for _, rows in groupby(card["leaderboard"], itemgetter("card_version", "card_hash", "variant")):
        board = list(rows)
        first = board[0]
        current = ", current" if first["is_current"] else ""
        variant = f", variant {first['variant']}" if first["variant"] else ""
        yield page.heading(4, f"Version {columns.version_name(first)}{current}{variant}")
        if first["oracle"] == "broken":
            yield "This version is broken: its reference solution fails."
        yield page.table(columns.leaderboard(unit, is_alone=is_alone), board)
    for name, heading in _RUN_LISTS.items():
        if card[name]:
            yield page.heading(4, heading)
            yield page.table(columns.runs(unit), card[name])
    if not any(card[name] for name in _RUN_LISTS):
        yield "No runs yet."


def report_json(report: Report) -> str:
    suites = []
    cards = {suite: list(own) for suite, own in groupby(report.cards, itemgetter("suite"))}
    by_name = sorted(report.sections, key=lambda one: (one.suite, one.variant))
    parts = {suite: list(own) for suite, own in groupby(by_name, lambda one: one.suite)}
    for suite in sorted({*cards, *parts}):
        own, names = parts.get(suite, []), {card["card"] for card in cards.get(suite, [])}
        suites.append(
            {
                "suite": suite,
                "verdicts": [_verdict(one) for one in own],
                "overall": [row for one in own for row in one.overall],
                "metrics": [row for one in own for row in one.summary],
                "slices": [row for one in own for row in one.slices],
                "waiting": [r for r in report.select("waiting", suite=suite) if r["card"] in names],
                "cards": [report.card(card) for card in cards.get(suite, [])],
                "cards_left_out": 0,
            }
        )
    values = {"input_errors": report.input_errors, "tag": report.selection.tag, "suites": suites}
    return json.dumps(values, indent=2)


def _verdict(section: Section) -> Row:
    values: Row = {"variant": section.variant, **sections.verdict(section)._asdict()}
    if progress := section.progress:
        figures = ("metric", "verdict", "base", "head", "delta", "ci_low", "ci_high")
        moves = progress.comparison.metrics if progress.comparison else ()
        values |= {
            "batch": progress.batch,
            "previous_batch": progress.previous_batch,
            "moves": [{name: getattr(move, name) for name in figures} for move in moves],
            "unordered": progress.unordered,
            "weakest": progress.weakest,
            "causes": progress.causes,
        }
    return values
