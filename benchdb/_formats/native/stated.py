"""The score that meta.yaml itself states."""

import re
from typing import NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.values import parse_number
from benchdb._core.records import Problem

_MAXIMUM_KEYS = ("max_score", "max_points", "out_of", "max", "maximum")
_PARTS = ("machine", "judged")
_OUT_OF = re.compile(r"(?i)/|(?:out )?of")


class Stated(NamedTuple):
    points: float
    # None where it gives none.
    maximum: float | None


def parse_score(text: str) -> Stated:
    points, *maximum = _OUT_OF.split(text.replace("%", "/100"), maxsplit=1)
    if maximum and parse_number(maximum[0]) <= 0:
        raise ValueError("has no maximum above 0. Correct it.")
    return Stated(parse_number(points), parse_number(maximum[0]) if maximum else None)


def stated_total(meta: Fields) -> Stated | None:
    """As written under `score`, to hold against the criteria."""
    if not meta.is_section("score"):
        score, total = meta, meta.parsed(parse_score, "score")
    else:
        score = meta.section("score")
        total = score.parsed(parse_score, "total")
    return total and Stated(total.points, total.maximum or score.number("max", "max_points"))


def meant_total(meta: Fields, problems: list[Problem]) -> Stated | None:
    """For a run with no criteria. What is in doubt is a warning; only stated_total refuses."""
    plain = stated_total(meta)
    section = meta.section("score") if meta.is_section("score") else Fields()
    line = meta.line("score")
    try:
        total = plain or _from_section(section)
        maximum = total and (
            total.maximum or section.number(*_MAXIMUM_KEYS) or meta.number(*_MAXIMUM_KEYS)
        )
    except InputError as error:
        problems.append(Problem.warning(error.path, error.message, error.line))
        return plain
    if total is None:
        return None
    if total != plain and not 0 <= total.points <= (maximum or 100):
        message = f"the score {total.points:g} is not from 0 to {maximum or 100:g}. Correct it."
        problems.append(Problem.warning(meta.path, message, line))
        return None
    if maximum is not None and total.maximum is None and not 0 <= total.points <= maximum:
        message = (
            f"the score {total.points:g} is above its maximum of {maximum:g}, so it is taken as "
            "out of 100. Write the points and their maximum, as in `score: 17/20`."
        )
        problems.append(Problem.warning(meta.path, message, line))
        return total
    if maximum is None and section and total.points:
        message = (
            "has a rubric's total but no score.md, so it is taken as out of 100. Add score.md."
        )
        problems.append(Problem.warning(meta.path, message, line))
    elif maximum is None and 0 < total.points <= 1 and "kind" not in meta:
        typed = f"{total.points:g}"
        message = (
            f"`score: {typed}` is taken as {typed} out of 100. "
            f"Write `{typed}/1` if you mean {100 * total.points:g}%, or else `{typed}/100`."
        )
        problems.append(Problem.warning(meta.path, message, line))
    return Stated(total.points, maximum)


def _from_section(score: Fields) -> Stated | None:
    if total := score.parsed(parse_score, "points", "score", "value"):
        return total
    machine, judged = (score.parsed(parse_score, kind) for kind in _PARTS)
    if machine and judged:
        maximum = machine.maximum and judged.maximum and machine.maximum + judged.maximum
        return Stated(round(machine.points + judged.points, 9), maximum)
    # A part that is named and blank is still to come.
    is_awaited = all(kind in score for kind in _PARTS)
    if not is_awaited and any(score.to_data(without=("judge", *_MAXIMUM_KEYS)).values()):
        message = "`score` has no `total`, so the run is pending. Add one."
        raise InputError(score.path, message, score.start_line)
    return None
