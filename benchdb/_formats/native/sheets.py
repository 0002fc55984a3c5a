"""score.md, and the further judgements that stand beside it as score.NAME.md."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from benchdb._cards.rubric import Rubric, RubricRow, parse_rubric
from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.files import FilePath, read_text, refuse_conflict_markers
from benchdb._core.reading.markdown import split_front_matter
from benchdb._core.records import Criterion, Judgement, Problem

# Whoever filled in a score.md for which meta.yaml names no judge.
UNNAMED_JUDGE = "(unnamed)"
_NEARLY_A_SHEET = re.compile(r"(?i)scores?(?:[ _.-][^/\\]*)?\.(?:md|markdown|txt)")


@dataclass(frozen=True, slots=True)
class Sheet:
    """One score.NAME.md."""

    path: str
    judge: str
    rows: Sequence[RubricRow]
    # Its front matter, in which a model judge says how it was set up and what it cost.
    details: Mapping[str, Any]


def load_score_sheet(path: FilePath) -> Rubric:
    """The rows of a score.md. Those not yet scored have no points."""
    return _parse(read_text(path), path)


def load_further_sheet(path: str) -> Sheet:
    """Front matter may spell out a judge whose name no file can have."""
    fields, body = split_front_matter(read_text(path), path)
    fields = fields or Fields()
    judge = fields.text("judge") or named_judge(path)
    return Sheet(path, judge, _parse(body, path).rows, fields.to_data(without=("judge",)))


def misnamed_sheets(folder: str, artifacts: Iterable[str]) -> list[Problem]:
    """Such as score_bob.md or score.md.txt, where it holds awards."""
    message = "holds awards that do not count. Call it score.md, or score.JUDGE.md beside that."
    problems = []
    for path in artifacts:
        if _NEARLY_A_SHEET.fullmatch(path, len(folder) + 1):
            with suppress(InputError, OSError):
                if holds_awards(read_text(path)):
                    problems.append(Problem.warning(path, message))
    return problems


def holds_awards(text: str) -> bool:
    """Whether a file of any name is a sheet that someone has begun to fill in."""
    with suppress(InputError):
        return any(row.points is not None for row in parse_rubric(text, "", scored=True).rows)
    return False


def named_judge(path: str) -> str:
    return os.path.basename(path)[len("score.") : -len(".md")].strip()


def _parse(text: str, path: FilePath) -> Rubric:
    refuse_conflict_markers(text, path)
    rubric = parse_rubric(text, path, scored=True)
    if not any(row.max_points for row in rubric.rows):
        message = (
            "has no rubric rows with points. "
            "Add a table headed `| # | Criterion | Max | Awarded | Evidence |`."
        )
        raise InputError(path, message)
    return rubric


def is_same_judge(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and one.casefold() == other.casefold()


def has_judged(rows: Iterable[RubricRow]) -> bool:
    return any(row.kind == "judged" and row.points is not None for row in rows)


def total(amounts: Iterable[Any]) -> float:
    # Without the rounding, 0.1 and 0.2 would not tie with 0.3.
    return round(math.fsum(amounts), 9)


def read_judgements(
    paths: Sequence[str], main: Sequence[RubricRow], main_judge: str | None, problems: list[Problem]
) -> list[Judgement]:
    """One for each sound sheet. main is score.md's rows; without any, the first sheet's stand."""
    judgements: list[Judgement] = []
    sources = {main_judge.casefold(): "score.md"} if main_judge and has_judged(main) else {}
    for path in paths:
        try:
            sheet = load_further_sheet(path)
            if source := sources.get(sheet.judge.casefold()):
                raise InputError(path, f"is by {sheet.judge}, as {source} is. Keep one of the two.")
            main = main or [row._replace(points=None, evidence=None) for row in sheet.rows]
            criteria = _completed(sheet, main, problems)
        except InputError as error:
            message = f"{error.message} This judgement does not count."
            problems.append(Problem.warning(path, message, error.line))
        else:
            sources[sheet.judge.casefold()] = os.path.basename(path)
            judgements.append(judgement_of(sheet.judge, criteria, sheet.details))
    return judgements


def _completed(sheet: Sheet, main: Sequence[RubricRow], problems: list[Problem]) -> list[Criterion]:
    """A machine row is a fact, so score.md's award for it holds under every judge."""
    maxima = {row.name: row.max_points for row in main}
    for row in sheet.rows:
        if row.name not in maxima:
            raise InputError(sheet.path, f"{row.name} is not in the rubric. Delete it.", row.line)
        if row.max_points != maxima[row.name]:
            message = (
                f"{row.name} is out of {row.max_points:g}, and in the rubric out of "
                f"{maxima[row.name]:g}. Restore that maximum."
            )
            raise InputError(sheet.path, message, row.line)
    own = {row.name: row for row in sheet.rows}
    criteria = []
    for row in main:
        theirs = own.get(row.name)
        if row.kind == "machine" and row.points is not None:
            criteria.append(row.criterion())
            if theirs and theirs.points not in (None, row.points):
                message = (
                    f"awards {theirs.points:g} for the machine row {row.name}, and score.md "
                    f"{row.points:g}, which counts. Correct one of the two."
                )
                problems.append(Problem.warning(sheet.path, message, theirs.line))
        elif theirs:
            criteria.append(replace(theirs.criterion(), description=row.description))
        else:
            message = f"lacks the row {row.name}. Add it, with a maximum of {row.max_points:g}."
            raise InputError(sheet.path, message, sheet.rows[-1].line)
    return criteria


def judgement_of(
    judge: str, criteria: Sequence[Criterion], details: Mapping[str, Any]
) -> Judgement:
    is_finished = all(row.points is not None for row in criteria)
    return Judgement(
        judge=judge,
        criteria=criteria,
        points=total(row.points for row in criteria) if is_finished else None,
        max_points=total(row.max_points for row in criteria),
        details=details,
    )


def mean_criteria(judgements: Sequence[Judgement]) -> list[Criterion]:
    """Each row's mean award, over finished judgements."""
    means = []
    for rows in zip(*(one.criteria for one in judgements), strict=True):
        evidence = rows[0].evidence
        if any(row.evidence != evidence for row in rows):
            pairs = zip(judgements, rows, strict=True)
            evidence = "\n".join(f"{one.judge}: {r.evidence}" for one, r in pairs if r.evidence)
        points = round(total(row.points for row in rows) / len(rows), 9)
        means.append(replace(rows[0], points=points, evidence=evidence))
    return means


def judges_stack(judgements: Sequence[Judgement]) -> dict[str, str]:
    """How model judges were set up, so that a changed one is a suspect of a changed score."""
    values: dict[str, list[str]] = {}
    for one in judgements:
        setup = one.details.get("setup")
        for name, value in setup.items() if isinstance(setup, dict) else ():
            values.setdefault(f"judge_{name}", []).append(str(value))
    return {name: " + ".join(dict.fromkeys(texts)) for name, texts in values.items()}
