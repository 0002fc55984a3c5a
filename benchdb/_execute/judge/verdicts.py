"""One row's award: what a judge is asked, and which answers are accepted."""

import re
from contextlib import suppress
from functools import partial

from benchdb._cards import RubricRow
from benchdb._cards.hashes import fingerprint
from benchdb._core.reading.json_values import JsonObject, as_text
from benchdb._core.reading.values import parse_number
from benchdb._core.text_tables import plain
from benchdb._execute.judge.client import JudgeClient, RefusedAnswerError, strict_object
from benchdb._execute.judge.shown_run import ShownRun, template, text
from benchdb._execute.record.score_sheet import spelled

_LONGEST_REASON = 600
_LONGEST_QUOTE = 300
# What would start a link, an image or HTML where the sheet is rendered.
_LIVE_MARKUP = re.compile(r"<(?=\S)|(?<=\])[(\[]")


def prompt_hash() -> str:
    """Of the wording that all runs and rows share."""
    return fingerprint("\0".join(map(template, ("system", "run", "verdict", "again"))))


async def awarded(row: RubricRow, shown: ShownRun, client: JudgeClient) -> RubricRow:
    """The row with its points and evidence."""
    maximum = row.max_points
    # Local servers hold only whole numbers to their bounds.
    is_whole = maximum.is_integer() and maximum > 1
    points, evidence = await _ask(row.description or row.name, maximum, is_whole, shown, client)
    return row._replace(points=points, evidence=evidence)


async def is_met(criterion: str, shown: ShownRun, client: JudgeClient) -> tuple[bool, str]:
    """With the evidence. Only full marks pass."""
    points, evidence = await _ask(criterion, 1, True, shown, client)
    return points == 1, evidence


async def _ask(
    criterion: str, maximum: float, is_whole: bool, shown: ShownRun, client: JudgeClient
) -> tuple[float, str]:
    question = text("verdict", criterion=criterion, maximum=spelled(maximum))
    points: JsonObject = {"type": "integer", "minimum": 0, "maximum": int(maximum)}
    schema = strict_object(
        quote={"type": "string"},
        reason={"type": "string"},
        points=points if is_whole else {"type": "number", "minimum": 0, "maximum": maximum},
    )
    return await client.ask(shown, question, schema, partial(_read, maximum, shown))


def _read(maximum: float, shown: ShownRun, answer: JsonObject) -> tuple[float, str]:
    points = None
    with suppress(ValueError):
        points = parse_number(str(answer.get("points")))
    if points is None or not 0 <= points <= maximum:
        raise RefusedAnswerError(f'"points" was no number from 0 to {spelled(maximum)}')
    reason, quote = as_text(answer.get("reason")), as_text(answer.get("quote"))
    if not reason or not reason.strip():
        raise RefusedAnswerError('it gave no "reason"')
    place = shown.place_of(quote or "")
    if quote is None or place is None:
        raise RefusedAnswerError('"quote" was not found in the model\'s part of the run')
    reason = one_line(reason.replace("\\", "/").replace("`", "'"), _LONGEST_REASON)
    reason = _LIVE_MARKUP.sub(r"\\\g<0>", reason)
    quoted = f"{place}: {one_line(quote, _LONGEST_QUOTE)}".replace("`", "'")
    return abs(points), f"{reason} `{quoted}`"


def one_line(typed: str, most: int) -> str:
    line = " ".join(plain(typed).split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
