"""Writes score.md from a card's rubric, fills its checked rows, and compares it with the card."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchdb._cards import Card, RubricRow
from benchdb._core.errors import InputError
from benchdb._core.reading.files import read_text
from benchdb._core.reading.markdown import split_cells
from benchdb._core.records import Problem
from benchdb._core.text_tables import markdown, plain
from benchdb._core.writing import write_edited
from benchdb._execute.record.checks import Check, load_checks
from benchdb._execute.record.findings import finding
from benchdb._execute.record.starting import starter

# Marks evidence that a check wrote, and so a row that the next scoring may rewrite.
_BY_CHECK = re.compile(r" ?Checked: `[^`]*`")


def row_checks(card: Card) -> dict[str, Check]:
    """A rubric card's checks, by the name of their row."""
    machine_rows = {row.name.upper(): row.name for row in card.rubric if row.kind == "machine"}
    checks = {}
    for check in load_checks(card.fields):
        if check.name.upper() not in machine_rows:
            message = f"the check {check.name} has no machine row. Name it after one, such as M1."
            raise InputError(card.path, message, check.line)
        if check.is_gate:
            message = f"the check {check.name} is a gate, and rubrics have none. Delete `gate`."
            raise InputError(card.path, message, check.line)
        checks[machine_rows[check.name.upper()]] = check
    return checks


def blank_sheet(card: Card) -> str:
    checked = ", ".join(row_checks(card))
    rows = [
        [row.name, row.description or "", spelled(row.max_points), "", ""] for row in card.rubric
    ]
    return starter(
        "score.md",
        card=markdown(card.id),
        checked=f"Leave {checked} blank, for the card's checks to fill.\n" if checked else "",
        rows="\n".join(map(table_row, rows)),
    )


def spelled(points: float) -> str:
    return f"{points:.12g}"


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def differences(path: str, rows: Sequence[RubricRow], card: Card) -> Iterator[Problem]:
    """Rows that the sheet lacks, adds, or gives another maximum."""
    maxima = {row.name: row.max_points for row in card.rubric}
    for row in rows:
        maximum = maxima.pop(row.name, None)
        if maximum is None:
            yield finding(path, row.line, f"{row.name} is not on the card. Delete the row.")
        elif maximum != row.max_points:
            message = (
                f"{row.name} is out of {row.max_points:g}, and on the card out of {maximum:g}. "
                "Restore the card's maximum."
            )
            yield finding(path, row.line, message)
    for name, maximum in maxima.items():
        message = f"the card's row {name} is missing. Add it, with a maximum of {maximum:g}."
        yield finding(path, rows[-1].line, message)


def fill_checked_rows(path: str, rows: Sequence[RubricRow], card: Card) -> list[Problem]:
    """An award that a person typed against its check is reported, and stays as typed."""
    checks = row_checks(card)
    lines = read_text(path).split("\n")
    filled = list(lines)
    findings = []
    for row in (row for row in rows if row.name in checks):
        passed, evidence = checks[row.name].run(Path(path).parent)
        award = row.max_points if passed else 0
        remark, was_checked = _BY_CHECK.subn("", row.evidence or "")
        if row.points not in (None, award):
            gap = f"{row.name} was awarded {row.points:g}; its check gives {award:g}: {evidence}."
            if not was_checked:
                remedy = "Clear the award, or add the run's missing files."
                findings.append(finding(path, row.line, f"{gap} {remedy}"))
                continue
            remedy = "The award was changed: restore the run's files if that is wrong."
            findings.append(finding(path, row.line, f"{gap} {remedy}", "warning"))
        # Evidence quotes what a model wrote, which a code span keeps from being rendered.
        quoted = "`{}`".format(plain(evidence).replace("`", "'"))
        cells = split_cells(lines[row.line - 1], row.columns.width)
        cells = (cells + [""] * row.columns.width)[: row.columns.width]
        assert row.columns.award is not None
        cells[row.columns.award] = spelled(award)
        if row.columns.evidence is not None:
            cells[row.columns.evidence] = f"{remark.strip()} Checked: {quoted}".lstrip()
        filled[row.line - 1] = table_row(cells)
    if filled != lines:
        write_edited(Path(path), "\n".join(filled))
    return findings
