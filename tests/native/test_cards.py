import hashlib

import pytest

from benchdb._cards import find_card, find_cards, parse_card
from benchdb._core.errors import BenchdbError, InputError
from tests.native.support import CARD, META, PROGRAM

ONESHOT = CARD.partition("## Rubric")[0]


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def card_hash(text, name="card.md"):
    return parse_card(text, name).card_hash


def test_a_rubric_card():
    card = parse_card(CARD, "card.md")
    assert (card.id, card.label, card.title, card.kind) == ("plot", "1", "Plot the data", "rubric")
    assert (card.prompt, card.prompt_line) == ("Plot data.csv.", 14)
    assert card.prompt_hash == sha256("Plot data.csv.")
    assert [(row.name, row.max_points, row.line) for row in card.rubric] == [
        ("M1", 10, 21),
        ("J1", 20, 25),
    ]
    assert (card.stated_total, card.stated_total_line) == (30, 17)


def test_the_hash_of_a_card_without_a_rubric_is_its_prompts():
    assert card_hash(ONESHOT.replace("difficulty", "budget")) == sha256("Plot data.csv.")


def test_released_hashes_never_change():
    """Runs and locks in users' repositories hold them."""
    assert card_hash(CARD) == "72210e2866d8a721ba08249ef352e49168af19a856472a8322f944bb972d8ab0"
    assert (
        card_hash(PROGRAM, "card.yml")
        == "e3cdc582a6fee1bc8918fd21d9eae4f4aba2b6dce3bc3310c638b304dab5dbed"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("| M1 | Plots it | 10 |", "|**M1**|Plots   it|10.0|"),
        ("Send this as it is:", "Other prose."),
        ("```text\nPlot data.csv.\n```", "~~~\n\nPlot data.csv.\n~~~"),
        ("## Prompt", "### **PROMPT:**"),
        ("difficulty: easy", "Difficulty: hard\nsuite: other"),
        ("version: 1", "version: 2"),
        ("---\nid", "\n---\nid"),
    ],
)
def test_layout_leaves_the_hash(old, new):
    assert card_hash(CARD.replace(old, new)) == card_hash(CARD)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("data.csv", "data.tsv"),
        ("Plots it", "Plots it twice"),
        ("| 20 |", "| 25 |"),
        ("difficulty: easy", "checks: {M1: {exists: a.png}}"),
        ("difficulty: easy", "scorer: [python, score.py]"),
        ("difficulty: easy", "budget: {run_seconds: 5}"),
    ],
)
def test_prompt_and_rubric_change_the_hash(old, new):
    assert card_hash(CARD.replace(old, new)) != card_hash(CARD)


def test_data_is_hashed_by_its_content():
    flow = CARD.replace("difficulty: easy", "checks: {M1: {within: 0.10, of: '4'}}")
    block = CARD.replace("difficulty: easy", "Checks:\n  M1:\n    of: 4 # why\n    within: 1e-1")
    assert card_hash(flow) == card_hash(block) != card_hash(flow.replace("0.10", "0.2"))


def test_a_prompt_sent_alone_is_another_task():
    alone = parse_card(PROGRAM.replace("task_prompt", "prompt"), "card.yml")
    taught = parse_card(PROGRAM, "card.yml")
    assert (alone.replaces_teaching_prompt, taught.replaces_teaching_prompt) == (True, False)
    assert alone.rubric_hash == taught.rubric_hash
    assert alone.card_hash != taught.card_hash


def test_a_prompt_may_hold_fences_headings_and_tables():
    prompt = "## Prompt\n```\ncode\n```\n| # | Check | Pts |\n|-|-|-|\n| M9 | x | 1 |"
    card = parse_card(CARD.replace("```text\nPlot data.csv.\n```", f"````\n{prompt}\n````"), "c.md")
    assert (card.prompt, len(card.rubric)) == (prompt, 2)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("id: plot\n", "", "`id` is missing"),
        ("---\nid", "id", "no front matter"),
        ("easy\n---", "easy", "never ends"),
        ("## Prompt", "## Request", "no prompt"),
        ("csv.\n```", "csv.", "never ends"),
        ("Plot data.csv.", "<<<<<<< HEAD\nPlot.", "merge-conflict"),
        ("| # | Check | Pts |", "| # | Check | Worth |", "columns are not known"),
    ],
)
def test_a_broken_card_is_reported_and_takes_no_other_along(tree, old, new, words):
    tree.write("cards/plot.md", CARD.replace(old, new))
    tree.write("cards/deep/greet.yml", PROGRAM)
    assert tree.ingest().exit_code == 1
    assert [(p["path"], words in p["message"]) for p in tree.problems()] == [
        ("cards/plot.md", True)
    ]
    assert tree.versions("card") == [("greet",)]


def test_a_card_saved_as_utf16_is_read(tree):
    tree.write("cards/plot.md", "").write_text(CARD, encoding="utf-16")
    (card,), errors = find_cards(tree.root)
    assert (card.id, errors) == ("plot", [])


def test_documents_among_the_cards_are_ignored(tree):
    tree.write("benchmarks/prompts/plot.md", CARD)
    tree.write("benchmarks/greet.yaml", PROGRAM)
    tree.write("benchmarks/harnesses.yaml", "loom:\n  prompt: x\n")
    tree.write("benchmarks/prompts/README.md", CARD)
    tree.write("prompts/python.md", "---\nid: python\nversion: 3\n---\n# Write Python\n")
    assert tree.ingest().exit_code == 0
    assert tree.versions("suite, card") == [("lab", "greet"), ("lab", "plot")]
    assert [card.id for card in find_cards(tree.root)[0]] == ["greet", "plot"]


def test_of_two_files_with_one_id_the_later_version_is_current(tree):
    for label in ("9", "10"):
        tree.write(f"cards/v{label}.md", CARD.replace("version: 1", f"version: {label}"))
    tree.ingest()
    assert tree.versions("card_version, is_current") == [("10", 1), ("9", 0)]
    assert tree.problems()[0]["path"] == "cards/v9.md"


def lock(*entries):
    lines = [
        f"  - {{version: {label}, prompt_sha256: {sha256(text)}}}\n" for label, text in entries
    ]
    return "plot:\n" + "".join(lines)


def test_the_lock_gives_earlier_versions(tree):
    tree.write("prompts/plot/card.md", ONESHOT.replace("version: 1", "version: 2"))
    tree.write("VERSIONS.lock", lock(("v1", "Old."), ("2", "Plot data.csv.")))
    tree.add_run(meta=META + "score: 50", sheet=None)
    assert tree.run("card_version, card_hash") == ("1", sha256("Old."))
    assert tree.versions() == [("1", None, 0), ("2", "Plot data.csv.", 1)]
    assert tree.problems() == []


def test_a_locked_prompt_is_no_second_version_of_a_rubric_card(tree):
    tree.write("cards/plot.md", CARD)
    tree.write("VERSIONS.lock", lock(("1", "Plot data.csv.")))
    tree.ingest()
    assert tree.versions() == [("1", "Plot data.csv.", 1)]


def test_a_card_that_left_its_lock(tree):
    tree.write("cards/plot.md", ONESHOT)
    tree.write("VERSIONS.lock", lock(("1", "Old.")))
    tree.ingest()
    assert "as frozen in VERSIONS.lock" in tree.problems()[0]["message"]


def test_a_broken_lock_leaves_the_cards(tree):
    tree.write("cards/plot.md", CARD)
    tree.write("VERSIONS.lock", "plot:\n  - version: 1\n    prompt_sha256: abc\n")
    assert tree.ingest().exit_code == 1
    assert [(p["path"], p["line"]) for p in tree.problems()] == [("VERSIONS.lock", 3)]
    assert tree.versions("card") == [("plot",)]


def test_finding_a_card_by_name(tree):
    for suite in ("charts", "maps"):
        tree.write(f"cards/{suite}.md", CARD.replace("difficulty: easy", f"suite: {suite}"))
    assert find_card(tree.root, "maps/plot").suite == "maps"
    assert find_card(tree.root, "cards/charts.md").suite == "charts"
    with pytest.raises(BenchdbError, match="Several cards"):
        find_card(tree.root, "plot")
    with pytest.raises(BenchdbError, match="Choose one of: plot"):
        find_card(tree.root, "plto")


def test_a_later_format_is_refused():
    with pytest.raises(InputError, match="Upgrade benchdb"):
        parse_card(PROGRAM + "format_version: 2", "card.yml")


def test_prompt_hashes_match_those_that_autolens_published(corpus):
    cards, errors = find_cards(corpus / "autolens")
    oneshot = [card for card in cards if card.kind == "oneshot"]
    assert (len(cards), len(oneshot), errors) == (10, 5, [])
    assert all(card.card_hash == card.fields.text("prompt_sha256") for card in oneshot)
