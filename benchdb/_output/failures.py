"""Causes of failure as sentences and tables."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from typing import Any

from benchdb._analysis.failures.causes import count_runs, list_causes
from benchdb._analysis.failures.moves import CauseMove
from benchdb._analysis.selection import Selection
from benchdb._core import text_tables
from benchdb._core.metrics import read_metrics
from benchdb._core.wording import count
from benchdb._store.failing import pass_mark

_CAUSES_SHOWN = 15
_CAUSES_OF_A_SLICE = 5
_LONGEST_ANSWER = 60


def failures_text(
    connection: sqlite3.Connection,
    selection: Selection,
    metric: str | None,
    by: str | None,
    output_format: str,
) -> str:
    causes = list_causes(connection, selection, metric, by)
    if output_format == "json":
        return json.dumps(causes, indent=2)
    is_markdown = output_format == "markdown"
    escape = text_tables.escaper(output_format)
    blocks = []
    for (suite, part), group in groupby(causes, lambda row: (row["suite"], row.get("slice"))):
        rows = list(group)
        where = (*selection.where, (by, str(part))) if by else selection.where
        runs, _ = count_runs(connection, replace(selection, suite=suite, where=where))
        failed = sum(row["runs"] for row in rows)
        title = (
            f"{suite}{f', {by} {part}' if by else ''}: {failed:,} of {count(runs, 'run')} failed"
            f"{f' on {metric}' if metric else ' or erred'}, with {count(len(rows), 'cause')}."
        )
        shown = _CAUSES_OF_A_SLICE if by else _CAUSES_SHOWN
        blocks += [f"{'## ' * is_markdown}{escape(title)}", _table(rows[:shown], output_format)]
        if rest := rows[shown:]:
            more = f"{count(len(rest), 'rarer cause')} of {sum(row['runs'] for row in rest):,} runs"
            blocks.append(f"And {more}, which --format json lists.")
    return "\n\n".join(blocks) or _no_failures(connection, selection)


def _table(rows: list[dict[str, Any]], output_format: str) -> str:
    columns: dict[str, list[object]] = {
        "Runs": [f"{row['runs']:,}" for row in rows],
        "Cause": [row["cause"] for row in rows],
        "Cards": [f"{row['cards']:,}" for row in rows],
        "Systems": [row["systems"] for row in rows],
        "Batches": [
            " to ".join(dict.fromkeys(filter(None, (row["first_batch"], row["last_batch"]))))
            for row in rows
        ],
        "Example": [row["example_run"] for row in rows],
    }
    if set(columns["Systems"]) == {1}:
        del columns["Systems"]
    if not any(columns["Batches"]):
        del columns["Batches"]
    return text_tables.table(list(columns), zip(*columns.values(), strict=True), output_format)


def _no_failures(connection: sqlite3.Connection, selection: Selection) -> str:
    """That nothing failed is said only of runs that could have."""
    runs, failed = count_runs(connection, selection)
    if not runs:
        return "No finished run fits. Totals and means of samples neither pass nor fail."
    if failed:
        return f"None of these {count(runs, 'run')} failed in that way."
    if all(pass_mark(metric) is None for metric in read_metrics(connection, selection.suite)):
        return (
            "No metric says when a run has failed. Give one `better` and a `floor` or `ceiling` "
            "under `metrics` in benchdb.yml."
        )
    return f"None of {count(runs, 'run')} failed."


def turned_lines(
    connection: sqlite3.Connection, cards: int, pairs: Sequence[Sequence[str]]
) -> Iterator[str]:
    """Each pair is a run before and one after. Answers are quoted where the runs kept them."""
    if not cards:
        return
    yield f"{count(cards, 'card')} turned from pass to fail{', such as' * (cards > len(pairs))}:"
    query = (
        "select card, cause, (select answer from run_texts where run = ?1) "
        "from runs inner join card_versions on card_version_id = card_versions.id "
        "inner join cards on card_id = cards.id where run = ?1"
    )
    for runs in pairs:
        (_, _, old), (card, cause, new) = (connection.execute(query, (r,)).fetchone() for r in runs)
        answers = " Before: {} After: {}".format(*_where_they_part(old, new)) if old != new else ""
        yield f"  {card}: {cause}.{answers}"


def _where_they_part(*answers: str | None) -> Iterator[str]:
    texts = [" ".join((answer or "").split()) for answer in answers]
    is_long = max(map(len, texts)) > _LONGEST_ANSWER
    shared = sum(1 for _ in takewhile(bool, map(str.__eq__, *texts)))
    start = max(shared - _LONGEST_ANSWER // 4, 0) if is_long else 0
    for text in texts:
        end = start + _LONGEST_ANSWER
        yield f"“{'…' * (start > 0)}{text[start:end]}{'…' * (len(text) > end)}”" if text else "none"


def move_sentence(move: CauseMove) -> str:
    """Such as "64 new failures: undefined variable: show"."""
    if move.kind == "new":
        return f"{count(move.after, 'new failure')}: {move.cause}"
    if move.kind == "gone":
        return f"{count(move.before, 'failure')} went away: {move.cause}"
    earlier = f"{move.before:,}"
    if move.runs_before != move.runs_after:
        return (
            f"{count(move.after, 'failure')} in {move.runs_after:,} runs, "
            f"up from {earlier} in {move.runs_before:,}: {move.cause}"
        )
    return f"{count(move.after, 'failure')}, up from {earlier}: {move.cause}"
