"""What cards and runs say beside their scores: tags, prose, cached tokens and answers."""

import json

import pytest

from tests.native.support import CARD, META


@pytest.mark.parametrize("typed", ["[charts, io]", "charts, io", "\n  - charts\n  - io"])
def test_tags_difficulty_and_mode_become_tags_and_move_no_hash(tree, typed):
    tree.write("cards/plot.md", CARD)
    tree.ingest()
    before = tree.versions("card_hash")
    traits = f"difficulty: Hard\nmode: teacher\ncluster: sales\ntags: {typed}"
    tree.write("cards/plot.md", CARD.replace("difficulty: easy", traits) + "\nMore words.\n")
    tree.ingest()
    tags = [tag for (tag,) in tree.rows("select tag from card_tags order by tag")]
    assert tags == ["charts", "difficulty:hard", "io", "mode:teacher"]
    assert tree.rows("select cluster from cards") == [("sales",)]
    assert tree.versions("card_hash") == before


def test_a_card_whose_tags_are_a_mapping_still_opens(tree):
    tree.write("cards/plot.md", CARD.replace("difficulty: easy", "tags: {area: charts}"))
    assert tree.ingest().exit_code == 0
    assert tree.rows("select tag from card_tags") == []


def test_prose_is_the_card_without_title_prompt_and_rubric(tree):
    tree.write("cards/plot.md", CARD + "\n## Changes\n\nVersion 1 is the first.\n")
    tree.ingest()
    [(details,)] = tree.versions("card_versions.details")
    assert json.loads(details)["prose"] == (
        "## Prompt\n\nSend this as it is:\n\n## Changes\n\nVersion 1 is the first."
    )


@pytest.mark.parametrize(
    "usage",
    [
        "{tokens_in: 100, tokens_cached: 60}",
        "{tokens: {input: 30, cache_creation: 10, cache_read: 60}}",
        "{tokens: {input_tokens: 100, cached_input_tokens: 60}}",
    ],
)
def test_cached_tokens_and_answers_reach_the_run(tree, usage):
    tree.add_run(meta=f"{META}run: {usage}\nexpected: 42\nanswer: 4.20\n")
    tree.ingest()
    columns = "tokens_in, tokens_cached, expected, answer"
    assert tree.rows(f"select {columns} from runs join run_texts using (run)") == [
        (100, 60, "42", "4.20")
    ]
