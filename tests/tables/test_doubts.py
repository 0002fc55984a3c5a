"""Figures that look like results and are none, and systems that look like one."""

import uuid

import pytest

from benchdb import InputError
from benchdb._core.questions import Question
from tests.tables.support import read

STYLES = ("plain", "hinted")


def test_a_category_under_which_each_case_comes_again_is_compared():
    rows = [f"{n},{style},g{n},{int(style == 'plain')}\n" for n in range(4) for style in STYLES]
    found = read("id,style_category,gold,correct\n" + "".join(rows))
    assert (len(found.cards), found.means) == (4, {"plain correct": 1, "hinted correct": 0})


def test_a_category_with_other_answers_under_one_id_holds_other_cases():
    rows = [f"{n},{style},{style}{n},1\n" for n in range(4) for style in STYLES]
    assert len(read("id,style_category,gold,correct\n" + "".join(rows)).cards) == 8


def test_a_flag_that_most_models_ran_both_ways_is_compared():
    setups = [("heron", True), ("heron", False), ("wren", False)]
    rows = [f"{n},{model},{flag},{int(flag)}\n" for n in range(4) for model, flag in setups]
    assert read("id,model,has_notes,score\n" + "".join(rows)).means == {
        "heron has_notes=True score": 1,
        "heron has_notes=False score": 0,
        "wren has_notes=False score": 0,
    }


def test_an_id_that_is_drawn_for_each_run_is_no_card():
    rows = [{"eval_id": str(uuid.UUID(int=n)), "question": f"Why {n}?", "f1": 0.5} for n in (1, 2)]
    assert read(rows).cards == ["Why 1?", "Why 2?"]


def test_a_long_last_case_is_no_summary_though_it_scores_the_mean():
    last = "What is the average rate at which the pond fills in May"
    assert read(f"text,score\nWhy?,0.25\nHow?,0.75\n{last},0.5\n").cards[-1] == last


def test_a_column_that_numbers_the_rows_is_no_metric():
    assert read([{"id": f"c{n}", "line": n, "f1": 0.5} for n in range(8)]).means == {"f1": 0.5}


@pytest.mark.parametrize(("name", "values"), [("take", (1, 1, 2)), ("pages", (3, 40, 17))])
def test_an_unknown_number_that_is_no_mark_is_asked_about(name, values):
    rows = [{"question": f"Why {n}?", "response": "So.", name: v} for n, v in enumerate(values)]
    with pytest.raises(Question, match=name):
        read(rows)


def test_verdicts_under_an_unknown_name_have_their_odd_word_asked_about():
    rows = [
        {"id": f"c{n}", "juicio": word, "espera_s": n + 0.5}
        for n, word in enumerate(["pass", "fail", "meh"])
    ]
    with pytest.raises(Question, match="meh"):
        read(rows)


@pytest.mark.parametrize(
    ("name", "marks", "mean"),
    [
        ("score", (0.5, 1, -1), 0.75),
        ("score", (2, 5, -1), 3.5),
        ("correct", (0, 1, -1), 0.5),
        ("xyz", (0.5, 1, -1), 0.75),
        ("score", (0, 1, -1), 0),
        ("score", (-0.5, 0.75, -1), -0.25),
        ("reward", (0.75, 1, -1), 0.25),
    ],
)
def test_minus_one_apart_from_all_marks_is_no_score(name, marks, mean):
    found = read([{"id": f"c{n}", "output": "So.", name: mark} for n, mark in enumerate(marks)])
    assert found.means == {name: mean}
    is_left_out = found.runs[-1].status == "error"
    assert is_left_out == any("-1 is taken" in line for line in found.reading.lines)


def test_a_header_of_two_rows_names_each_group():
    found = read(
        ",baseline,,tuned,\nid,f1,recall,f1,recall\na,0.1,0.2,0.3,0.4\nb,0.1,0.2,0.3,0.4\n"
    )
    assert found.means == {
        "baseline f1": 0.1,
        "baseline recall": 0.2,
        "tuned f1": 0.3,
        "tuned recall": 0.4,
    }
    found = read(
        "id,tone,,facts,\n,score,reason,score,reason\na,1,Kind.,3,Thin.\nb,2,Dry.,5,Full.\n"
    )
    assert (found.cards, found.means) == (["a", "b"], {"tone": 1.5, "facts": 4})


def test_prose_after_the_expected_answer_is_no_card():
    rows = [{"i": n, "gold": "x", "raw": f"{n} and so on " * 9, "correct": True} for n in (1, 2)]
    assert read(rows).cards == ["1", "2"]


def test_the_score_of_one_inner_object_is_no_evaluation():
    with pytest.raises(InputError):
        read({"best_route": {"score": 0.4, "stops": 7}, "depth": 3})
    assert read({"tone": {"score": 0.4}, "cases": 20}).means == {"tone": 0.4}


def test_parts_with_the_same_metrics_are_no_systems():
    parts = {"colour": {"ndcg": 0.5, "mrr": 0.25}, "shape": {"ndcg": 0.75, "mrr": 0.5}}
    found = read({"summary": parts})
    assert [run.setup for run in found.runs] == [""]
    assert found.means["shape.ndcg"] == 0.75


def test_fields_of_one_answer_under_one_instruction():
    header = "photo,prompt,gt_hue,pred_hue,correct_hue,gt_size,pred_size,correct_size\n"
    found = read(header + "a.png,Look.,red,red,y,big,wee,n\nb.png,Look.,tan,red,n,wee,big,n\n")
    assert found.cards == ["a.png", "b.png"]
    assert found.means == {"correct_hue": 0.5, "correct_size": 0}


def test_cases_are_read_before_the_checks_of_a_set_up():
    cases = [{"question": f"Why {n}?", "page_hit": n % 2} for n in range(2)]
    checks = [{"name": name, "ok": True} for name in ("disk", "lexer", "fonts")]
    assert read({"setup": {"probes": checks}, "results": cases}).means == {"page_hit": 0.5}


def test_a_success_that_is_never_false_is_not_main_beside_a_score():
    rows = [{"id": f"c{n}", "success": True, "tone_score": {"total": 60 + n}} for n in range(3)]
    found = read(rows)
    assert (found.main, found.means["tone_score.total"]) == (None, 61)


def test_a_leaderboard_keeps_its_indices_and_its_systems_with_gaps():
    found = read("model,Tide Index,Far Score,Speed (tok/s)\nheron,50.5,0.7,30\nwren,40.5,,20\n")
    assert found.means["wren Tide Index"] == 40.5
    assert found.metrics["Speed (tok/s)"].unit is None


def test_rows_of_metrics_belong_to_the_case_that_crosses_them():
    rows = [
        {"metric": metric, "value": n / 2, "job": {"title": f"c{n}"}}
        for metric in ("recall", "tone")
        for n in range(3)
    ]
    found = read(rows)
    assert (found.cards, found.means) == (["c0", "c1", "c2"], {"recall": 0.5, "tone": 0.5})


def test_a_read_that_timed_out_is_an_error():
    rows = [{"id": "a", "correct": False, "error": "The read operation timed out"}]
    assert read([*rows, {"id": "b", "correct": True}]).means == {"correct": 1}


def test_a_row_with_one_answer_is_of_one_system():
    found = read("id,response,call_success,rag_success\na,So.,pass,pass\nb,No so.,pass,fail\n")
    assert found.means == {"call_success": 1, "rag_success": 0.5}


def test_a_figure_of_unsure_meaning_is_not_main():
    assert read("model,style,hallucination\nheron,0.5,4%\nwren,0.8,7%\n").main is None
    found = read("score,explanation,score,explanation\n0,Fine.,1,True to it.\n1,Made up.,1,Apt.\n")
    assert (found.main, found.cards) == (None, ["row 1", "row 2"])


def test_many_rows_of_means_with_a_system_among_them_are_asked_about():
    labels = ["baseline", *(f"{a}_{b}" for a in ("wide", "deep", "slim") for b in "abcde")]
    with pytest.raises(Question, match="systems to compare"):
        read("name,acc\n" + "".join(f"{label},0.5\n" for label in labels))
