"""What can be wrong within one card."""

import math
import re
from collections.abc import Iterator

from benchdb._cards import Card
from benchdb._cards.weighted.loading import load_rubric
from benchdb._core.reading.fields import Fields, fold_key
from benchdb._core.reading.files import read_text
from benchdb._core.reading.markdown import Heading, blocks, split_front_matter
from benchdb._core.reading.values import parse_number
from benchdb._core.records import Problem
from benchdb._execute.record.checks import load_checks
from benchdb._execute.record.commands import read_command
from benchdb._execute.record.findings import caught, finding, misspelt_keys
from benchdb._execute.record.score_sheet import row_checks

_KEYS = (
    *("id", "version", "suite", "title", "description", "kind", "mode", "difficulty", "added"),
    *("datasets", "paths", "mirrors", "workspace_packages", "prompt_sha256", "budget", "checks"),
    *("weighted", "scorer", "solution", "task_prompt", "prompt", "expected_stdout", "languages"),
    *("caps", "entrypoint", "expected_gain", "stdin", "args", "files", "hidden"),
    *("tags", "cluster", "system"),
)
_CHOICES = {
    "difficulty": ("trivial", "easy", "medium", "hard", "expert"),
    "expected_gain": ("low", "medium", "high", "very_high"),
    "caps": ("IO", "FS", "Clock", "Net"),
}
_PART_HEADING = re.compile(
    r"(?i)\W*(machine|judged)\b.*\((\d{1,9}(?:[.,]\d{1,2})?) ?(?:p\w+)?\)\W*"
)


def card_findings(card: Card) -> Iterator[Problem]:
    of_a_file = (_required_fields, _choices, _amounts, _prompt, _totals)
    for rule in (*(of_a_file if card.dataset is None else ()), _scoring):
        yield from caught(rule(card))
    yield from misspelt_keys(card.fields, _KEYS)


def _at(fields: Fields, key: str, message: str) -> Problem:
    return Problem.of(fields.error(key, message))


def _required_fields(card: Card) -> Iterator[Problem]:
    fields = card.fields
    if not re.fullmatch(r"\w[\w.+-]*", card.id):
        yield _at(fields, "id", "`id` names a folder. Use only letters, digits and . + - _.")
    if card.label is None and not card.is_yaml:
        yield _at(fields, "version", "`version` is missing or blank. Start with `version: 1`.")
    if card.kind == "program":
        if not fields.names("languages"):
            yield _at(fields, "languages", "`languages` is missing. List them, as in [python].")
        if card.expected_stdout is None:
            message = "`expected_stdout` is missing. Give what a right program prints."
            yield _at(fields, "expected_stdout", message)


def _choices(card: Card) -> Iterator[Problem]:
    for key in ("tags", "cluster", "mode"):
        if card.fields.is_section(key):
            message = f"`{key}` is a mapping, and has no effect. Write names, as in [a, b]."
            yield finding(card.path, card.fields.line(key), message, "warning")
    for key, choices in _CHOICES.items():
        for value in card.fields.names(key):
            if fold_key(value) not in map(fold_key, choices):
                message = f"`{key}` has the unknown value {value}. Use {', '.join(choices)}."
                yield _at(card.fields, key, message)


def _amounts(card: Card) -> Iterator[Problem]:
    budget = card.fields.section("budget")
    known = ("run_seconds", "compute_seconds")
    yield from misspelt_keys(budget, known)
    for key in known:
        if (seconds := budget.number(key)) is not None and seconds <= 0:
            yield _at(budget, key, f"`{key}` leaves no time. Give a number above 0.")
    card.fields.date("added")


def _prompt(card: Card) -> Iterator[Problem]:
    card.fields.text("system")
    if card.replaces_teaching_prompt:
        message = (
            "`prompt` replaces the teaching prompt, so the model is never taught the language. "
            "Rename it to `task_prompt`, unless that is what you want."
        )
        yield finding(card.path, card.prompt_line, message, "warning")
    elif card.is_yaml and card.fields.text("prompt"):
        yield _at(card.fields, "prompt", "`prompt` is unused beside `task_prompt`. Keep one.")
    if card.prompt.startswith("TODO:"):
        message = "the prompt is still a blank. Write it, then raise `version`."
        yield finding(card.path, card.prompt_line, message, "warning")


def _totals(card: Card) -> Iterator[Problem]:
    if card.is_yaml or card.kind == "weighted":
        return
    stated = [(None, card.stated_total, card.stated_total_line)]
    parts = [
        (match[1].lower(), parse_number(match[2]), block.line)
        for block in blocks(split_front_matter(read_text(card.path), card.path)[1])
        if isinstance(block, Heading) and (match := _PART_HEADING.fullmatch(block.text))
    ]
    # Where one kind of row stands under several headings, none of them states its total.
    kinds = [kind for kind, _, _ in parts]
    for kind, total, line in (*stated, *(part for part in parts if kinds.count(part[0]) == 1)):
        points = math.fsum(row.max_points for row in card.rubric if kind in (None, row.kind))
        if total is not None and not math.isclose(points, total, abs_tol=1e-6):
            message = (
                f"the {kind or 'rubric'} rows add up to {points:g} points, not the {total:g} "
                "stated here. Correct the rows or the total."
            )
            yield finding(card.path, line, message)


def _scoring(card: Card) -> Iterator[Problem]:
    if card.kind == "rubric":
        row_checks(card)
        if not any(row.max_points for row in card.rubric):
            yield finding(card.path, card.rubric[0].line, "the rubric has no points. Give it some.")
    elif card.kind == "weighted":
        load_rubric(card.fields)
    else:
        scorers = [load_checks(card.fields), read_command(card.fields, "scorer")]
        # A card of another harness says `kind: oneshot`, and is scored by that harness.
        if card.kind == "oneshot" and "kind" not in card.fields and not any(scorers):
            message = "has nothing to score it by. Add a rubric table, `checks` or a `scorer`."
            yield finding(card.path, card.prompt_line, message)
