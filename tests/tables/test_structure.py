"""Files in which a column could be taken for a card, a system or a result that it is not."""

import json
import random
from pathlib import Path

import pytest

from benchdb import InputError
from benchdb._core.questions import Question
from tests.support import write
from tests.tables.support import ingest, query, read, runs

MODELS = ("heron", "wren")


def test_a_row_of_results_is_never_the_header():
    found = read("task,heron,wren\na,pass,pass\nb,fail,pass\n")
    assert (found.cards, found.means) == (["a", "b"], {"heron": 0.5, "wren": 1})
    found = read("Fall,Metrik,Wert\nq,accuracy,0.5\nr,accuracy,1\n", columns={"score": "Wert"})
    assert found.cards == ["q", "r"]


def test_a_trace_holds_no_metrics():
    trace = {"graph": {"nodes": {"root": {"success": True}}}}
    found = read([{"id": name, "recall": 0.5, "trace": trace} for name in "ab"])
    assert found.means == {"recall": 0.5}


def test_the_id_of_a_prompt_is_the_card_where_nothing_else_is():
    rows = [f"p-{n},{'xy'[n % 2]},{model},{n % 2}\n" for n in range(6) for model in MODELS]
    found = read("prompt_id,task_type,model,score\n" + "".join(rows))
    assert (len(found.cards), found.means) == (6, {"heron score": 0.5, "wren score": 0.5})


@pytest.mark.parametrize("truth", ["said", "reference"])
def test_an_output_on_which_systems_often_agree_is_no_card(truth):
    rows = [
        f"{model},heard {n}{model * (n > 1)},line {n},0.{n}\n" for n in range(6) for model in MODELS
    ]
    assert read(f"model,heard,{truth},wer\n" + "".join(rows)).cards == [
        f"line {n}" for n in range(6)
    ]


def test_ids_that_start_again_under_a_number_are_other_cards():
    rows = [
        f"{model},{story},{n},Why {story}{n}?,1\n"
        for model in MODELS
        for story in range(3)
        for n in range(2)
    ]
    found = read("model,story,query_id,query,score\n" + "".join(rows))
    assert (len(found.cards), list(found.metrics)) == (6, ["score"])


@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("sizes", [(10, 10, 1), (10, 3)])
def test_a_setup_with_few_cards_is_pooled_with_no_other(sizes, repeats):
    ways = list(zip(("plain", "careful", "tried"), sizes, (0, 1, 1), strict=False))
    rows = [f"q{n},{way},{mark}\n" for way, size, mark in ways for n in range(size)]
    found = read("task,way,score\n" + "".join(rows * repeats))
    assert found.means == {f"{way} score": mark for way, _, mark in ways}


@pytest.mark.parametrize(("off", "on"), [("false", "true"), (2, 8)])
@pytest.mark.parametrize(("repeats", "gap"), [(1, 0), (1, 1), (3, 0)])
def test_a_flag_or_number_that_each_card_has_each_value_of_is_a_setup(off, on, repeats, gap):
    rows = [f"q{n},{knob},{mark}\n" for n in range(8) for mark, knob in enumerate((off, on))]
    found = read("task,beam,score\n" + "".join((rows * repeats)[gap:]))
    assert found.means == {f"beam={off} score": 0, f"beam={on} score": 1}


def test_a_flag_that_repeats_differ_in_by_chance_stays_a_metric():
    rng = random.Random(0)
    rows = [f"q{n},{rng.random() < 0.5},1\n" for n in range(8) for _ in range(10)]
    assert set(read("task,cited,score\n" + "".join(rows)).means) == {"cited", "score"}


def test_a_label_that_a_few_repeats_differ_in_is_no_setup():
    rows = [f"q{n},{'desk' if k and n < 4 else 'bot'},1\n" for n in range(100) for k in range(2)]
    assert read("task,sent_to,score\n" + "".join(rows)).means == {"score": 1}


def test_a_count_from_one_on_each_card_is_a_question():
    rows = "task,hops,score\n" + "".join(f"q{n},{k},{k - 1}\n" for n in range(4) for k in (1, 2))
    with pytest.raises(Question, match="every `hops`"):
        read(rows)
    assert read(rows, columns={"repeat": "hops"}).means == {"score": 0.5}
    assert read(rows, columns={"setup": "hops"}).means == {"hops=1 score": 0, "hops=2 score": 1}


@pytest.mark.parametrize("column", ["model", "experiment"])
def test_a_name_in_merged_cells_holds_for_its_block(column):
    found = read(f"{column},task,score\nheron,a,1\n,b,0\nwren,a,0\n,b,0\n")
    assert (found.means, found.problems) == ({"heron score": 0.5, "wren score": 0}, [])


@pytest.mark.parametrize(("last", "cards"), [("Pass rate,67%", 3), ("accuracy,pass", 4)])
def test_a_last_row_that_gives_the_mean_is_no_card(last, cards):
    assert len(read(f"task,result\na,pass\nb,fail\nc,pass\n{last}\n").cards) == cards


def test_the_models_that_a_router_picks_are_tags():
    rows = "a,thrifty,wren,1\nb,thrifty,heron,0\na,lavish,heron,1\nb,lavish,heron,1\n"
    found = read(f"task,strategy,model,score\n{rows}")
    assert found.means == {"thrifty score": 0.5, "lavish score": 1}
    assert ["wren" in run.tags[0] for run in found.runs] == [True, False, False, False]


def test_timed_totals_of_two_commits_on_one_day_are_one_history():
    rows = "heron,2026-03-01T10:00:00,a1b2c3d,0.5\nheron,2026-03-01T11:00:00,e4f5a6b,0.7\n"
    found = read(f"model,date,commit,accuracy\n{rows}").runs
    assert [(run.setup, run.stack["commit"]) for run in found] == [("", "a1b2c3d"), ("", "e4f5a6b")]
    assert found[0].batch != found[1].batch


def test_many_means_beside_their_counts_are_not_taken_for_cases():
    rows = [{"name": f"try-{letter}", "n": 40, "mrr": 0.5} for letter in "abcdefghijklmno"]
    with pytest.raises(Question, match="test cases, or systems"):
        read(rows)


def test_parts_of_a_total_and_goals_are_no_systems():
    found = read("model,wer,cer,north_wer,north_cer,south_wer,south_cer\nheron,.3,.2,.4,.3,.2,.1\n")
    assert (len(found.runs), found.means["heron wer"]) == (1, 0.3)
    report = "|metric|ist|soll|\n|-|-|-|\n|recall|57%|≥70%|\n|uptime|100%|≥60%|\n"
    assert read(report, "report.md").means == {"recall": 57, "uptime": 100}


def test_a_field_that_crashed_runs_hold_at_another_depth_is_one_field():
    ended = [{"case": {"id": name}, "passed": True} for name in "ab"]
    found = read([*ended, {"id": "c", "error": "crashed"}])
    assert [(run.card, run.status) for run in found.runs][1:] == [("b", "scored"), ("c", "error")]


def test_one_known_name_among_the_marks_of_a_rubric_is_not_the_main_metric():
    assert read("id,answer,coherence,warmth\na,So.,5,4\nb,No.,3,5\n").main is None


@pytest.mark.parametrize(
    ("column", "rows"),
    [
        ("confidence", "0.9,\nb,How?,Thus.,0.4,"),
        ("has_image", "false,\nb,How?,No.,false,"),
        ("refused", "false,\nb,How?,No.,true,"),
        ("status", "ok,\nb,How?,,failed,crashed"),
    ],
)
def test_a_file_in_which_nothing_judges_the_answers_is_a_question(column, rows):
    content = f"id,question,response,{column},error\na,Why?,So.,{rows}\n"
    with pytest.raises(Question, match=f"Is `{column}` a result"):
        read(content)
    assert read(content, columns={"score": column}).main == column


def test_a_training_log_with_no_epochs_is_no_result():
    with pytest.raises(InputError, match="holds no verdicts"):
        read("accuracy,loss,val_accuracy,val_loss\n0.5,1.2,0.4,1.3\n0.6,0.9,0.5,1.1\n")


def test_a_rewritten_neighbour_gives_what_a_rebuild_gives():
    def save(name, cards):
        write(Path(name), json.dumps([{"id": card, "passed": True} for card in cards]))

    save("baseline.json", "ab")
    save("rerank.json", "cd")
    ingest()
    assert runs("system") == [("app",)] * 4
    save("rerank.json", "ab")
    ingest()
    assert query("select system from runs where path = 'baseline.json'") == [("baseline",)] * 2


def test_a_file_drawn_from_several_others_is_a_copy():
    for model in MODELS:
        write(Path(f"{model}.csv"), f"model,task,result\n{model},a,pass\n{model},b,fail\n")
    write(Path("failures.csv"), "model,task,result\nheron,b,fail\nwren,b,fail\n")
    assert "It repeats heron.csv" in ingest()
    assert runs("model, score") == [(model, score) for model in MODELS for score in (0, 100)]


def test_a_repeat_whose_rows_other_repeats_have_between_them_is_no_copy():
    for name, (a, b) in {"ann": "11", "bo": "00", "cy": "10"}.items():
        write(Path(f"{name}.csv"), f"model,task,score\nheron,a,{a}\nheron,b,{b}\n")
    ingest()
    assert len(runs()) == 6


def test_rows_with_texts_keep_the_ids_that_annotations_know():
    """The ids are those that the last release gave."""
    path = write(
        Path("r2c/r.csv"),
        "model,task,question,expected,response,status,trial,room,score\n"
        "heron,sort,Sort it,1 2,2 1,ok,1,b,0\nheron,add,Add it,3,3,ok,2,,1\n",
    )
    ingest(path)
    assert runs("run") == [("add/heron/3fc570b41b",), ("sort/heron/171c7956a6",)]
