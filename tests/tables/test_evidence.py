"""A score, a direction or a split into systems needs evidence. The file's totals are some."""

from pathlib import Path

import pytest

from benchdb import InputError
from benchdb._core.questions import Question
from tests.support import write
from tests.tables.support import ingest, read, runs

OUTAGE = [
    {"id": "a", "passed": True},
    {"id": "b", "passed": False, "error": "wrong city"},
    {"id": "c", "passed": False, "error": "HTTP 503"},
    {"id": "d", "passed": True},
]
CASES = [{"question": f"Why {n}?", "f1": n / 2} for n in range(3)]
READINGS = {
    "fields with their own truth": (
        "id,hue_pred,hue_true,hue_ok,size_pred,size_true,size_ok\na,x,x,1,y,z,0\n",
        {"hue_ok": 1, "size_ok": 0},
    ),
    "one name of a system is no split": ("id,rag_ok,tool_ok\na,1,0\n", {"rag_ok": 1, "tool_ok": 0}),
    "a system with an odd name": (
        [{"id": "a", **{k: {"f1": 1, "em": 0, "mrr": 1} for k in ("bm25", "dense", "limit")}}] * 2
        + [{"id": "b", **{k: {"f1": 0, "em": 0, "mrr": 1} for k in ("bm25", "dense", "limit")}}]
        * 2,
        {
            f"{system} {metric}": mean
            for system in ("bm25", "dense", "limit")
            for metric, mean in (("f1", 0.5), ("em", 0), ("mrr", 1))
        },
    ),
    "objects side by side": (
        [{"kind": kind, "east": {"recall": 1}, "west": {"recall": 0}} for kind in "xxy"],
        {"east.recall": 1, "west.recall": 0},
    ),
    "extracts with more rows": (
        {"top": {"by_f1": CASES[1:], "by_speed": CASES[1:]}, "rows": CASES},
        {"f1": 0.5},
    ),
    "failures beside totals": ({"accuracy": 0.9, "failures": CASES[:1] * 2}, {"accuracy": 0.9}),
    "blocks that differ in their usage": (
        [
            {"name": name, "embed_tokens": min(n, 1), "rows": [{"id": "a", "f1": n / 2}] * 2}
            for n, name in enumerate(["oak", "elm", "ash"])
        ],
        {"oak f1": 0, "elm f1": 0.5, "ash f1": 1},
    ),
    "a route that the app picked": (
        "id,strategy,passed\n" + "".join(f"q{n},{'ab'[n % 3 == 0]},{n % 2}\n" for n in range(10)),
        {"passed": 0.5},
    ),
    "one aspect for each case": (
        "id,dimension,score\na,tone,1\nb,tone,0\nc,facts,0.5\n",
        {"score": 0.5},
    ),
    "a flag on rows with no marks": (
        "id,answered,correctness\na,yes,3\nb,no,\n",
        {"answered": 0.5, "correctness": 3},
    ),
    "a flag that only tells errors": (
        "id,answered,f1,error\na,yes,1,\nb,no,,crashed\n",
        {"f1": 1},
    ),
    "a verdict that only errors have": (
        [*CASES, {"question": "How?", "error": "no user", "pass": False}],
        {"f1": 0.5},
    ),
    "the highest of a case's scores": (
        "query,avg_score,max_score\nWhy?,5,15.31\nHow?,7,9\n",
        {"avg_score": 6},
    ),
    "a check against the truth": (
        "id,gold,contains_gold,f1\na,x,yes,0\n",
        {"contains_gold": 1, "f1": 0},
    ),
    "verdicts with their reasons": (
        f"id,result,note\na,PASS - {'so ' * 30},PASS: fine\nb,FAIL: off,FAIL: off\n",
        {"result": 0.5},
    ),
    "prompts that are numbered": (
        "model,prompt_id,coherence\nheron,1,2\nheron,2,4\nwren,1,1\nwren,2,2\n",
        {"heron coherence": 3, "wren coherence": 1.5},
    ),
    "passes beside totals": ({"accuracy": 0.9, "passing": CASES[2:] * 2}, {"accuracy": 0.9}),
    "parts of one app": (
        "agent,id,passed\n" + "".join(f"{'ab'[n > 1]},q{n},{n % 2}\n" for n in range(10)),
        {"passed": 0.5},
    ),
    "counts beside verdicts": (
        {"rows": [{"topic": "a", "passed": True}] * 2, "topics": [{"topic": "a", "passed": 7}]},
        {"passed": 1},
    ),
    "an object within each case": (
        {
            system: [{"place": p, "fit": {"score": mark}, "note": f"{system}{p}"} for p in "abc"]
            for system, mark in (("oak", 1), ("elm", 0))
        },
        {"oak fit": 1, "elm fit": 0},
    ),
    "flags that are named for a limit": (
        "id,correct,within_budget,diff_applied,label_valid,should_refuse,budget\na,1,0,no,yes,no,9\n",
        {"correct": 1, "within_budget": 0, "diff_applied": 0, "label_valid": 1},
    ),
    "one card called all": ("model,card,score\nheron,all,88\n", {"heron score": 88}),
    "statistics beside systems": (
        "metric,plain,careful,Δ,wilcoxon_p\nrecall,0.5,1,0.5,0.01\n",
        {"plain recall": 0.5, "careful recall": 1},
    ),
}


@pytest.mark.parametrize("shape", READINGS)
def test_a_file_keeps_its_true_means(shape):
    content, means = READINGS[shape]
    assert read(content).means == means


@pytest.mark.parametrize(
    "content",
    [
        "question,baseline_top,baseline_shy,rerank_top,rerank_shy\nWhy?,0.8,0,0.4,1\n",
        "split_by,method,n,avg_f1\nword,a,50,0.5\nline,a,50,0.25\nword,b,50,1\nline,b,50,1\n",
        "category,n,accuracy\nlaw,90,0.5\nart,10,1\n",
        [{"query": q, "found": [{"title": "x", "semantic_score": 0.7}] * 2} for q in "ab"],
        [{"id": n, "question": "Why?", "answer": "So.", "has_match": False} for n in "ab"],
        {"n_passed_filters": 729, "n_read": 1271},
    ],
)
def test_a_file_that_shows_no_one_reading_is_not_stored(content):
    with pytest.raises(InputError):
        read(content)


def test_totals_that_count_an_outage_are_asked_about():
    content = {"pass_rate": 0.5, "results": OUTAGE}
    with pytest.raises(Question, match="2 rows, which the file's totals count") as asked:
        read(content)
    chosen = (dict([one.flags[1].split("=")]) for one in asked.value.answers)
    assert [read(content, values=one).means["passed"] for one in chosen] == [1, 0.5]


@pytest.mark.parametrize(("totals", "mean"), [({}, 0.6667), ({"pass_rate": 1}, 1)])
def test_an_unknown_error_is_a_failure_unless_the_totals_leave_it_out(totals, mean):
    found = read({**totals, "results": OUTAGE})
    assert (found.means, found.reading.disagreements) == ({"passed": mean}, [])


def test_a_model_with_nothing_but_errors_beside_an_outage_is_asked_about():
    with pytest.raises(Question, match="left out, or failures"):
        read("model,id,passed,error\nheron,a,1,\nheron,b,0,HTTP 503\nwren,a,0,400 no such plan\n")


def test_a_tick_under_what_is_unwanted_points_no_way():
    found = read("id,hallucinated,cited\na,✅,✅\nb,❌,✅\n")
    assert [found.metrics[name].better for name in ("hallucinated", "cited")] == [None, "higher"]


def test_sections_that_go_on_under_much_the_same_header_are_one_table():
    first = "## One\n|id|question|pass|\n|-|-|-|\n|a|Why?|yes|\n\n"
    second = "## Two\n|id|question|source|pass|\n|-|-|-|-|\n|b|How?|x|no|\n"
    assert read(first + second, "report.md").means == {"pass": 0.5}


def test_two_leaderboards_are_not_pooled():
    write(Path("edit.csv"), "model,accuracy\nheron,0.9\nwren,0.8\n")
    write(Path("refactor.csv"), "model,accuracy\nheron,0.1\nowl,0.2\n")
    ingest()
    assert runs("variant, model")[1:3] == [("edit", "wren"), ("refactor", "heron")]
