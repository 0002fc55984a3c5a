"""A comment that says why, and rows that lead to exactly their runs."""

import json
from contextlib import closing
from html import escape

import pytest
from markdown_it import MarkdownIt

from benchdb._analysis.comparisons.comparison import compare_selections, paired_runs
from benchdb._analysis.opening import open_results
from benchdb._analysis.selection import Selection
from benchdb._core.text_tables import markdown
from tests.stats.support import cards, compared, ingested, record
from tests.support import benchdb, rows, write
from tests.web.support import write_card, write_run, write_transcript

LATER = "2026-01-02"
NOTE = "It ran `ls *` on __init__.py & a<b for #12"
REASON = "line 1 is '41', expected '42'"


@pytest.fixture(scope="module")
def comment(tmp_path_factory):
    """Against a baseline, as in a pull request: one card of two breaks, and its agent struggles."""
    tree = tmp_path_factory.mktemp("comment")
    for card in ("sum", "sort"):
        write_card(tree, card, criterion="Prints the answer")
        for repeat in range(1, 6):
            folder = write_run(tree, card, "wren", 100, name=f"2026-03-10_wren_rig_{repeat}")
            write_transcript(folder, "Done", tool_error="An old fault")
    benchdb("baseline", "save", "main", tree, "--root", tree)
    for card, score, evidence in (("sum", 0, f"{REASON}, see #12"), ("sort", 100, "Seen")):
        for repeat in range(1, 6):
            name = f"2026-03-11_wren_rig_{repeat}"
            folder = write_run(
                tree, card, "wren", score, date=name[:10], name=name, evidence=evidence
            )
            write_transcript(folder, "Done", tool_error="An old fault" if score else "No compiler")
            if not score:
                write(folder / "transcript.jsonl", (folder / "transcript.jsonl").read_text() * 4)
                review = f"# Review\n\nIt looped. [Go](https://x.test) {markdown(NOTE)}"
                write(folder / "review.md", review)
    assert "An old fault" not in (tree / "baselines/main.jsonl").read_text()
    return benchdb("compare", "baseline:main", tree, "--root", tree, "--format=markdown").stdout


def test_a_fallen_card_has_its_criterions_text_and_one_runs_reason(comment):
    line = comment.partition("- card sum")[2].partition("\n\n")[0]
    assert "lost points on M1: It works" in line
    assert REASON in line
    assert "sum/2026-03-11_wren_rig" in line
    assert "#12" not in comment
    assert "| Of |" not in comment


def test_a_card_with_no_criteria_gives_its_runs_outcome(tmp_path):
    for side, result in (("base", "true,"), ("head", "false,Timed out")):
        lines = "".join(f"wren,card-{number},{side},{result}\n" for number in range(6))
        write(tmp_path / side / "results.csv", f"model,card,batch,passed,outcome\n{lines}")
    found = compared(tmp_path / "base", tmp_path / "head")
    assert [fall["reason"] for fall in found["falls"]] == ["Timed out"] * 6


def test_a_wrong_answer_is_quoted_from_where_it_differs(tmp_path):
    right = "".join(f"{number}\n" for number in range(1, 200))
    for side, answer in (("base", right), ("head", right.replace("\n42\n", "\n41\n"))):
        row = {"model": "wren", "card": "count", "batch": side, "passed": answer == right}
        row |= {"expected": right, "answer": answer}
        write(tmp_path / side / "results.jsonl", json.dumps(row))
    [fall] = compared(tmp_path / "base", tmp_path / "head")["falls"]
    assert fall["reason"].startswith(r"from line 42, expected '42\n43")
    assert r"got '41\n43" in fall["reason"]


def test_struggles_are_those_that_the_base_did_not_have(comment):
    assert "The tool Bash failed 25 times in 10 runs, against 10 in 10." in comment
    assert "The tool Bash repeated an earlier call 15 times in 10 runs, against 0 in 10." in comment
    assert "New error from Bash, in 5 runs: No compiler" in comment
    assert "An old fault" not in comment


def test_a_review_is_quoted_as_text_and_marked_as_a_models(comment):
    html = MarkdownIt().render(comment.partition("#### Model-written reviews")[2])
    assert "It looped." in html.partition("<blockquote>")[2]
    assert escape(NOTE) in html.replace("\u200b", "")
    assert not any(markup in html for markup in ("<h1", "<a ", "https://"))


@pytest.mark.parametrize("text", ["#12", "a/b#12", "GH-12", "https://x.test", "www.x.test", "# x"])
def test_users_text_links_nothing_and_reads_the_same(text):
    html = MarkdownIt().render(markdown(text))
    assert text not in html
    assert html.replace("\u200b", "") == f"<p>{text}</p>\n"


def test_an_interval_that_says_nothing_is_put_in_words(tmp_path):
    record(tmp_path / "base", cards(6, [100, 0]))
    record(tmp_path / "head", cards(6, [100, 0]) | cards(1, [0, 0]), day=LATER)
    text = benchdb("compare", tmp_path / "base", tmp_path / "head").stdout
    assert "too few runs" in text
    assert "-100.0 to +100.0" not in text


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    """Six cards about parsing break, of sixteen. One card has a second model and a new version."""
    tree = tmp_path_factory.mktemp("tagged")
    for number, card in enumerate(cards(16, [])):
        tags = [
            ("parsing", "Parsing")[number % 2] if number < 6 else "other",
            *["even"] * (number % 2 == 0),
        ]
        front = f"---\nid: {card}\nversion: 1\ntags: {tags}\n---\n"
        write(tree / f"cards/{card}.md", f"{front}\n## Prompt\n\n```\nDo {card}.\n```\n")
    record(tree, cards(16, [100]) | {"card-00": [100, 80, None]})
    record(tree, cards(16, [100]) | cards(6, [0, 10]), day=LATER)
    record(tree, cards(1, [55]), day=LATER, model="birch")
    record(tree, cards(1, [33]), prompt_version=0)
    return ingested(tree)


def test_a_fall_that_lies_in_one_tag_is_named_and_a_tag_narrows(tagged, tmp_path):
    days = "batch:2026-01-01", f"batch:{LATER}", "--db", tagged
    found = compared(*days)
    assert "The fall lies in tag parsing: score 98.3 → 5.0 on its 6 cards" in found["reason"]
    assert [tag["tag"] for tag in found["tags"]] == ["parsing", "even", "other"]
    assert compared(*days, "--tag", "Other")["paired_cards"] == 10
    result = benchdb("compare", *days, "--tag", "parse")
    assert (result.exit_code, "even, other, parsing" in result.stderr) == (2, True)

    benchdb("baseline", "save", "main", days[0], "--db", tagged, "--root", tmp_path)
    without_cards = record(tmp_path / "head", cards(16, [0]), day=LATER)
    found = compared("baseline:main", without_cards, "--root", tmp_path, "--tag", "parsing")
    assert (found["paired_cards"], found["unpaired"]) == (6, [])


def test_each_row_gives_exactly_its_runs_and_two_to_put_side_by_side(tagged):
    scores = {row["run"]: row["score"] for row in rows(tagged, "select run, score from runs")}
    sides = Selection(batch="2026-01-01"), Selection(batch=LATER)
    with closing(open_results(tagged)) as connection:
        found = compare_selections(connection, *sides)
        for side in ("base", "head"):
            summary = getattr(found, side)
            assert len(paired_runs(connection, *sides, side=side)) == summary.paired_runs
            assert len(paired_runs(connection, *sides, side=side, part="all")) == summary.runs
            for part in (*found.cards, *found.tags):
                runs = paired_runs(connection, *sides, side=side, part=part.key)
                assert len(runs) == getattr(part, f"{side}_runs")
                assert getattr(part, f"{side}_run") in runs
                if part.card:
                    assert sum(map(scores.get, runs)) / len(runs) == getattr(part, side)
        assert paired_runs(connection, *sides, side="base", part="gone") == []
    [first] = [part for part in found.cards if part.card == "card-00"]
    assert (scores[first.base_run], scores[first.head_run]) == (100, 0)


def test_an_outage_in_the_base_does_not_excuse_one_models_fall(tmp_path):
    lines = ["model,card,date,score"]
    for day in range(1, 8):
        for model in ("alder", "birch", "cedar"):
            score = 5 if day == 3 else 40 if (day, model) == (7, "birch") else 80
            lines += [f"{model},c{card},2026-01-0{day},{score + card}" for card in range(12)]
    write(tmp_path / "results.csv", "\n".join(lines))
    found = compared("date:..2026-01-06", "date:2026-01-07", "--db", ingested(tmp_path))
    assert found["verdict"] == "regression"
    assert "model birch" in found["reason"]
