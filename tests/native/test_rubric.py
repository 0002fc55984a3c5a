import pytest

from benchdb._cards import parse_rubric
from benchdb._core.errors import InputError

HEADER = "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n"
M1 = "| M1 | Plots it | 10 | 7.5 | a.png |\n"
J1 = "| J1 | Explains it | 20 | 18 | clear |\n"
CLEAN = HEADER + M1 + J1


def read(text):
    rows = parse_rubric(text, "score.md", scored=True).rows
    return [(r.name, r.kind, r.description, r.max_points, r.points, r.evidence) for r in rows]


SPELLINGS = {
    "clean": CLEAN,
    "title and prose": "# Score\n\nFill it in | carefully.\n\n" + CLEAN + "\nEither | or.\n",
    "bold header": CLEAN.replace("Max", "**Max**").replace("Awarded", "__AWARDED__"),
    "header with units": CLEAN.replace("Max", "Max (pts)"),
    "points for the award": CLEAN.replace("Awarded", "Points"),
    "reordered": "| Evidence | Awarded | Max | # | Criterion |\n|:-|-:|-:|:-:|-|\n"
    "| a.png | 7.5 | 10 | M1 | Plots it |\n| clear | 18 | 20 | J1 | Explains it |\n",
    "no outer pipes": "\n".join(line.strip("| ") for line in CLEAN.splitlines()),
    "no rule": CLEAN.replace("|---|---|---|---|---|\n", ""),
    "indented": "    " + CLEAN.replace("\n", "\n    "),
    "decimal comma": CLEAN.replace("7.5", "7,5"),
    "out of": CLEAN.replace("7.5", "7.5 / 10").replace("18", "18 out of 20"),
    "bold cells": CLEAN.replace("7.5", "**7.5**").replace("M1", "**m1**"),
    "units": CLEAN.replace("7.5", "7.5 pts"),
    "total row": CLEAN + "| | **Total** | 30 | 25.5 | |\n",
    "subtotals": HEADER + M1 + "| Machine total | | 10 | 7.5 | |\n" + J1,
    "caption rows": HEADER + "| **Machine** | | | | |\n" + M1 + "| | | | | |\n" + J1,
    "two tables": "## Machine\n\n" + HEADER + M1 + "\n## Judged\n\n" + HEADER + J1,
    "blank line within": HEADER + M1 + "\n" + J1,
    "rule below a row": HEADER + M1 + "|---|---|---|---|---|\n" + J1,
    "another table": CLEAN + "\n| File | Size |\n|---|---|\n| a.png | 3 |\n",
    "example in a fence": "```\n" + HEADER + M1 + "```\n\n" + CLEAN,
    "row commented out": CLEAN + "<!--\n| J2 | Old | 5 | 5 | |\n-->\n",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_read_like_the_clean_table(text):
    assert read(text) == [
        ("M1", "machine", "Plots it", 10, 7.5, "a.png"),
        ("J1", "judged", "Explains it", 20, 18, "clear"),
    ]


@pytest.mark.parametrize(
    ("typed", "evidence"),
    [
        (r"ls \| wc", "ls | wc"),
        ("`ls | wc`", "`ls | wc`"),
        ("ls | wc", "ls | wc"),
        ("one ` tick", "one ` tick"),
    ],
)
def test_pipes_in_evidence(typed, evidence):
    assert read(CLEAN.replace("a.png", typed))[0][3:] == (10, 7.5, evidence)


def test_a_code_quoted_pipe_in_a_criterion_shifts_no_column():
    assert read(CLEAN.replace("Plots it", "`a | 5`"))[0][2:5] == ("`a | 5`", 10, 7.5)


def test_a_criterion_about_a_total_is_still_a_row():
    assert read(CLEAN.replace("Plots it", "Total"))[0][:3] == ("M1", "machine", "Total")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("| J2 | x | 5 | 6 | |", "above its maximum of 5"),
        ("| J2 | x | 5 | -1 | |", "below 0"),
        ("| J2 | x | 5 | 4 / 10 | |", "not out of the row's maximum"),
        ("| J2 | x | 5 | most | |", "not a number"),
        ("| J2 | x | | 3 | |", "no maximum"),
        ("| J1 | x | 5 | 3 | |", "repeats J1 of line 4"),
        ("| | Extra credit | 5 | 3 | |", "has no id"),
        ("| X9 | Extra credit | 5 | 3 | |", "has no id"),
        ("| | Total mass is right | 5 | 3 | |", "has no id"),
        ("| J2 | x | 9 | 5 | 3 | why |", "6 cells"),
        ("| J2 x 5 3", "outside the table"),
        ("J2\tx\t5\t3\twhy", "outside the table"),
        ("```", "never ends"),
    ],
)
def test_a_doubtful_row_is_refused_at_its_line(row, words):
    with pytest.raises(InputError) as caught:
        read(CLEAN + row + "\n")
    assert (caught.value.line, words in caught.value.message) == (5, True), caught.value


@pytest.mark.parametrize("name", ["J1", "X1"])
def test_rows_under_an_unknown_header_are_refused(name):
    second = f"\n| # | Criterion | Worth | Got |\n|-|-|-|-|\n| {name} | x | 5 | 3 |\n"
    with pytest.raises(InputError, match="columns are not known") as caught:
        read(HEADER + M1 + second)
    assert caught.value.line == 7
