"""From a run to why it failed: its page, search hits, and two runs side by side."""

import json
import random
import re
import sqlite3
from contextlib import closing
from html import unescape

import pytest
from playwright.sync_api import expect

from benchdb._core.records import Step
from benchdb._ingest import ingest
from benchdb._store.transcripts import read_steps
from benchdb._web.components.answers import side_by_side
from benchdb._web.components.excerpts import excerpt, page_bytes
from benchdb._web.components.steps import in_reading_order
from tests.support import write
from tests.web.support import (
    ESSAY_RUN,
    PROGRAMS,
    ROUTES,
    Site,
    address,
    links,
    section,
    started,
    words,
    write_run,
)

SPEECH = "Edit __init__.py, not *this*:\n    return 3*r*r  <b>"
LOG = "first line\n" + "collecting tests\n" * 2000 + "FAILED test_last_words"
BURIED = "filler\n" * 3000 + "the Needle Phrase lies here\n" + "filler\n" * 3000


def call(call_id, command):
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    return {"id": call_id, "function": function}


def result(call_id, text, **more):
    return {"role": "tool", "tool_call_id": call_id, "content": text, **more}


def turn(command, output, **more):
    return [{"role": "assistant", "tool_calls": [call("1", command)]}, result("1", output, **more)]


def write_messages(folder, messages):
    write(folder / "transcript.jsonl", "".join(json.dumps(each) + "\n" for each in messages))


def name(model, card="a"):
    return f"made-up/{card}/2026-03-10_{model}_rig"


def page(site, model, **more):
    return site.html(address("run", run=name(model), **more))


def marks(html):
    return [unescape(text) for text in re.findall(r"<mark>(.*?)</mark>", html, re.DOTALL)]


def step(html, number):
    return re.search(rf'<li[^>]* id="step-{number}">.*?</li>', html, re.DOTALL).group()


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    tree = tmp_path_factory.mktemp("evidence") / "tree"
    answers = {"expected": "a\ntotal 42 kg\nc\n", "answer": "a\ntotal 41 kg\nc"}
    messages = [
        {"role": "assistant", "content": SPEECH, "tool_calls": [call("x", "ls"), call("y", "pwd")]},
        result("y", "/work"),
        result("x", LOG, is_error=True),
    ]
    for number in range(150):
        messages += turn(f"cat {number}", "output\n" * 200)
    messages += [*turn("cat big", BURIED), *turn("rm", "denied", is_error=True)]
    write_messages(write_run(tree, "a", "wren", 0, **answers), messages)

    for model, score, hour, steps in [
        ("kite", 100, 9, [*turn("ls", "a.py"), *turn("pytest -q tests", "3 passed")]),
        ("lark", 0, 14, [*turn("id", "me"), *turn("ls", "a.py"), *turn("pytest -x tests", "no")]),
    ]:
        folder = write_run(tree, "a", model, score, started_at=f"2026-03-10T{hour:02}:30:00Z")
        write_messages(folder, [*steps, {"role": "assistant", "content": "phrase, then needle"}])

    folder = write_run(tree, "a", "heron", 40, run={"tokens_in": 10**6, "tokens_out": 0}, judge="a")
    sheet = "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n"
    write(folder / "score.md", sheet + "| J1 | It reads well | 100 | 40 | Dense |\n")
    write(folder / "score.owl.md", sheet + "| J1 | It reads well | 100 | 70 | owl's reason |\n")
    write(folder / "review.md", "It went **in circles**.")
    write_run(tree, "a", "finch", None)
    calls = [*turn("printf a\nsecondline", "\x1b[31mredword\x1b[0m"), *turn(["a\nnested"], "")]
    write_messages(write_run(tree, "c", "crow", 0), calls)
    many = "".join(f"| J{n} | Row | 1 | 1 | reason{n} |\n" for n in range(1, 101))
    write(write_run(tree, "b", "stork", 100) / "score.md", sheet + many)

    wide = '"<&' * 40_000
    folder = write_run(tree, "a", "swan", 0, notes=wide, expected="<\n" * 9000, answer=">\n" * 9000)
    write_messages(folder, [{"role": "assistant", "content": wide[:6000]}] * 300)
    for number in range(35):
        write(folder / f"artifacts/{number:02}.txt", "text")
    write(
        tree / "annotations.yml",
        "- {model: swan, note: The disk was full, exclude: true}\n- {card: a, note: New grader}\n",
    )
    prices = "prices:\n  heron: {input_usd_per_million: 3, output_usd_per_million: 15}\n"
    write(tree / "benchdb.yml", f"suite: made-up\n{prices}")
    ingest([tree], db=tree / "results.db")
    return tree / "results.db"


@pytest.fixture(scope="module")
def evidence(db):
    return Site(db)


def test_a_run_shows_its_criteria_steps_and_images(site):
    html = site.html(ROUTES["run"])

    assert "M1 It works · machine ◐ 40 of 100 evidenceword" in words(html)
    assert "Bash command: ls ✗ Failed No such file" in words(section(html, "transcript"))
    image = re.search(r'<img src="([^"]+)" alt="artifacts/plot.png"', html)[1]
    assert site.get(unescape(image)).headers["content-type"] == "image/png"


def test_speech_is_shown_exactly_as_recorded(evidence):
    shown = re.search(r"<code>(.*?)</code>", step(page(evidence, "wren"), 1), re.DOTALL)[1]
    assert unescape(shown) == SPEECH
    assert "<b>" not in shown


def test_a_result_stands_under_its_own_call_and_a_failure_shows_its_end(evidence):
    html = page(evidence, "wren")

    assert re.findall(r'id="step-(\d+)"', html)[:5] == ["1", "2", "5", "3", "4"]
    assert "<details open>" in step(html, 5)
    assert re.search(r"first line.*characters left out.*test_last_words", words(step(html, 5)))
    assert LOG in evidence.html(links(step(html, 5))[0])


@pytest.mark.parametrize(
    ("recorded", "order", "shared"),
    [
        ("call:a call:b result:b result:a", [1, 4, 2, 3], []),
        ("call:a call:a result:a result:a", [1, 2, 3, 4], [3, 4]),
        ("call:a call:b result:a", [1, 2, 3], [3]),
        ("call:a result:a call:a result:a", [1, 2, 3, 4], []),
    ],
)
def test_without_ids_a_result_moves_only_where_its_tool_tells(recorded, order, shared):
    steps = [Step(f"tool_{each[:-2]}", "", each[-1]) for each in recorded.split()]
    shown = in_reading_order(steps)

    assert [each.number for each in shown] == order
    assert [each.number for each in shown if each.is_shared] == shared


def test_steps_stored_without_ids_still_read():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table _texts (run, kind, steps, text)")
        stored = '[["tool_call","ls",false,0,2],["tool_result","ls",true,3,2]]'
        connection.execute("insert into _texts values ('r', 'transcript', ?, '-l\nno')", (stored,))

        assert read_steps(connection, "r") == [
            Step("tool_call", "-l", "ls"),
            Step("tool_result", "no", "ls", True),
        ]


def test_each_failure_has_a_link_also_on_another_page(evidence):
    html = page(evidence, "wren")
    first, last = re.findall(r'href="([^"]*)">✗ bash, step', html)
    path, anchor = unescape(last).split("#")

    assert re.search(r'href="#step-5">2 failed</a>', html)
    assert first == "#step-5"
    assert "page=" in path
    assert "denied" in step(evidence.html(path), anchor.removeprefix("step-"))


def test_pages_of_steps_hold_each_once(evidence):
    numbers, path = [], address("run", run=name("wren"))
    while path:
        html = evidence.html(path)
        numbers += map(int, re.findall(r'id="step-(\d+)"', html))
        following = re.search(r'href="([^"#]*)#transcript" rel="next"', html)
        path = following and unescape(following[1])

    assert sorted(numbers) == list(range(1, 310))


def test_a_hit_opens_its_step_with_the_match_marked_and_phrases_come_first(evidence):
    hits = section(evidence.html(address("search", q="needle phrase")), "hits")
    found = [unescape(each) for each in re.findall(r'href="([^"]*)"', hits)]
    path, anchor = found[0].split("#")

    assert len(found) == 3
    assert "3 matches" in words(hits)
    assert name("wren") in path
    assert anchor == "step-307"
    opened = step(evidence.html(path), 307)
    assert marks(opened) == ["Needle Phrase"]
    assert "<details open>" in opened


@pytest.mark.parametrize("word", ["transcriptword", "lastword", "evidenceword", "noteword"])
def test_every_kind_of_hit_is_marked_on_both_pages(site, word):
    hits = section(site.html(address("search", q=word)), "hits")
    (link,) = links(hits)

    assert ESSAY_RUN in link
    assert {*marks(hits)} == {*marks(site.html(link))} == {word}


@pytest.mark.parametrize("found", ["reason77", "owl's reason"])
def test_a_hit_in_a_late_criterion_or_a_second_opinion_is_marked(evidence, found):
    (link,) = links(section(evidence.html(address("search", q=found)), "hits"))
    assert marks(evidence.html(link)) == [found]


@pytest.mark.parametrize("query", ["secondline", '"command: printf"', "nested", "redword"])
def test_search_finds_text_as_the_page_shows_it(evidence, query):
    hits = section(evidence.html(address("search", q=query)), "hits")
    (link,) = links(hits)

    assert marks(evidence.html(link)) == [query.strip('"')]
    assert "[31m" not in hits + evidence.html(link)


def test_the_answer_stands_beside_the_expected_one(evidence):
    answer = section(page(evidence, "wren"), "answer")

    assert words(answer) == "Answer Expected Got a a total 42 kg total 41 kg c c"
    assert marks(answer) == ["42", "41"]


def test_a_late_difference_is_shown_without_all_the_lines_before_it():
    lines = [str(number) for number in range(1, 5001)]
    answers = side_by_side("\n".join(lines), "\n".join(lines[:3999] + lines[4000:]))

    shown = [[cell and cell[0] for cell in row.cells] for row in answers.rows]
    assert shown[-5:] == [[3998, 3998], [3999, 3999], [4000, None], [4001, 4000], [4002, 4001]]
    assert len(shown) < 10
    assert answers.is_cut


def test_an_excerpt_fits_holds_its_mark_and_accounts_for_every_character():
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choices('ab"é\n', k=chance.randrange(10, 3000)))
        start, room = chance.randrange(len(text) - 3), chance.randrange(300, 2000)
        pieces = excerpt(text, room, [(start, start + 3)], favours_end=start % 2 == 0).pieces
        position = 0
        for kind, piece in pieces:
            assert kind == "gap" or text.startswith(piece, position)
            position += int(piece.replace(",", "")) if kind == "gap" else len(piece)

        assert position == len(text)
        assert [piece for kind, piece in pieces if kind == "marked"] == [text[start : start + 3]]
        assert sum(page_bytes(piece) for kind, piece in pieces if kind != "gap") <= room


def test_annotations_estimates_judgements_and_reviews_say_what_they_are(evidence):
    swan, heron = words(page(evidence, "swan")), page(evidence, "heron")

    assert "Excluded, so it counts nowhere: The disk was full Annotation: New grader" in swan
    assert "Cost $3.00 estimated from prices" in words(heron)
    assert "a 40.0" in words(section(heron, "judgements"))
    assert "owl 70.0 J1 ◐ 70 of 100 owl's reason" in words(section(heron, "judgements"))
    assert re.search("written by a model.*in circles", words(section(heron, "review")))


def test_a_pending_run_gives_the_next_command(evidence):
    commands = words(section(page(evidence, "finch"), "next"))
    assert "benchdb score runs/a/2026-03-10_finch_rig benchdb ingest" in commands


def test_long_texts_and_lists_are_paged_under_500_kb(evidence):
    run, other = name("swan"), name("wren")
    paths = [address("run", run=run, **more) for more in ({}, {"text": "notes"}, {"q": "<"})]
    paths.append(address("compare", base=f"run:{run}", head=f"run:{other}"))

    assert max(len(evidence.get(path).raise_for_status().content) for path in paths) < 500_000
    last_artifacts = words(section(page(evidence, "swan", artifacts=2), "artifacts"))
    assert "artifacts/34.txt" in last_artifacts
    assert "artifacts/00.txt" not in last_artifacts


def test_two_runs_have_times_and_marked_differences(evidence):
    html = evidence.html(address("compare", base=f"run:{name('kite')}", head=f"run:{name('lark')}"))
    transcripts = section(html, "transcripts")

    assert "Base kite 10 Mar 2026, 09:30:00 UTC Head lark 10 Mar 2026, 14:30:00 UTC" in words(html)
    assert marks(section(html, "pair")) == ["100.0", "0.0", "–", "wrong answer", "3", "4", "2", "3"]
    assert "bash in both command: ls Result in both a.py" in words(transcripts)
    assert marks(transcripts) == ["q", "x"]


def test_two_runs_of_different_versions_come_with_a_warning(site):
    other = "run:made-up/essay/2026-03-12_wren_rig"
    html = site.html(address("compare", base=f"run:{ESSAY_RUN}", head=other))

    assert "their scores do not compare" in words(html)


def test_in_a_browser_a_match_is_in_view_and_all_steps_open(db, browser):
    tab = browser.new_page(viewport={"width": 390, "height": 700})
    with started(PROGRAMS / "benchdb", "serve", "--db", db, "--port", 0) as origin:
        tab.goto(origin + address("search", q="needle phrase"))
        tab.click("#hits a")
        tab.wait_for_load_state()
        seen = "mark => { const {x, y} = mark.getBoundingClientRect();"
        seen += " return document.elementFromPoint(x + 2, y + 2) === mark }"
        assert tab.locator("#step-307 mark").evaluate(seen)

        tab.keyboard.press("n")
        tab.wait_for_url(lambda url: "wren" not in url)
        expect(tab.locator("mark[aria-current]")).to_have_text("phrase")
        tab.keyboard.press("n")
        expect(tab.locator("#matches output")).to_have_text(re.compile(r"^\d of 4 on this page"))
        tab.go_back()

        tab.get_by_role("button", name="Open all").click()
        assert tab.locator("#transcript details:not([open])").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
