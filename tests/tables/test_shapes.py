"""Files of many shapes, read with no mapping. Every expected mean can be worked out by eye."""

import pytest

from benchdb import InputError
from benchdb._core.questions import Question
from tests.tables.support import read


def cases(*verdicts, **more):
    return [{"id": f"c{n}", "passed": bool(one), **more} for n, one in enumerate(verdicts)]


TWO = {"plain passed": 0.5, "careful passed": 1}
SHAPES = {
    "no id": (
        "question,answer,faithfulness,relevance\nWhy?,So.,1,0.5\nHow?,Thus.,0.5,0\n",
        {"faithfulness": 0.75, "relevance": 0.25},
    ),
    "nested metrics": (
        [
            {"id": n, "scores": {"tone": {"score": n, "reason": "Fine."}, "recall": 1}}
            for n in (0, 1)
        ],
        {"tone": 0.5, "recall": 1},
    ),
    "a list of named scores": (
        [{"input": q, "evals": [{"name": "tone", "score": n}]} for n, q in enumerate(["A?", "B?"])],
        {"tone": 0.5},
    ),
    "objects in cells": (
        "question,judged\nWhy?,\"{'recall': 1}\"\nHow?,\"{'recall': 0}\"\n",
        {"judged.recall": 0.5},
    ),
    "a row for each metric": (
        "case,metric,value\na,recall,1\na,tone,4\nb,recall,0\nb,tone,2\n",
        {"recall": 0.5, "tone": 3},
    ),
    "cases as keys, with trials": (
        {"evals": {"adds": [{"pass": True}, {"pass": False}], "sorts": [{"pass": True}] * 2}},
        {"pass": 0.75},
    ),
    "trials beside their rate": (
        [{"task": t, "rate": 0.5, "trials": [{"passed": True}, {"passed": False}]} for t in "ab"],
        {"passed": 0.5},
    ),
    "trials as bare values": (
        [{"task": t, "rate": 0.5, "passes": [True, False]} for t in "ab"],
        {"passed": 0.5},
    ),
    "verdicts as keys": ({"passed": [{"test": "a"}], "failed": [{"test": "b"}]}, {"result": 0.5}),
    "systems as whole columns": (
        "task,baseline,hybrid\na,0,1\nb,1,1\n",
        {"baseline score": 0.5, "hybrid score": 1},
    ),
    "checks are no trials": (
        cases(1, 0, checks=[{"name": "x", "passed": True}] * 3),
        {"passed": 0.5},
    ),
    "sources are no cases": (
        [{"query": q, "recall": 0.5, "retrieved": [{"id": "d", "score": 9}] * 3} for q in "ab"],
        {"recall": 0.5},
    ),
    "failures listed twice": (
        {"results": cases(1, 0), "failures": cases(1, 0)[1:]},
        {"passed": 0.5},
    ),
    "systems as keys": ({"plain": cases(1, 0), "careful": cases(1, 1)}, TWO),
    "systems as blocks": (
        {
            "runs": [
                {"name": "plain", "n": 2, "rows": cases(1, 0)},
                {"name": "careful", "rows": cases(1, 1)},
            ]
        },
        TWO,
    ),
    "systems by name": (
        "experiment,task,passed\nplain,a,1\nplain,b,0\ncareful,a,1\ncareful,b,1\n",
        TWO,
    ),
    "systems by crossing": (
        "wie,was,passed\nplain,a,1\nplain,b,0\ncareful,a,1\ncareful,b,1\n",
        TWO,
    ),
    "systems as prefixes": (
        "q,plain_answer,plain_f1,careful_answer,careful_f1\nA?,x,0,y,1\nB?,x,1,y,1\n",
        {"plain f1": 0.5, "careful f1": 1},
    ),
    "systems as inner keys": (
        [{"id": n, "modes": {"naive": {"hit": n}, "hybrid": {"hit": 1}}} for n in (0, 1)],
        {"naive hit": 0.5, "hybrid hit": 1},
    ),
    "prefixes that are no systems": (
        "id,label_correct,tone_correct,top1_match,top3_match\na,1,0,0,1\nb,1,1,0,1\n",
        {"label_correct": 1, "tone_correct": 0.5, "top1_match": 0, "top3_match": 1},
    ),
    "fields of one answer are no systems": (
        [
            {
                "id": n,
                **{key: {"predicted": "x", "expected": "x", "match": True} for key in ("a", "b")},
            }
            for n in (0, 1)
        ],
        {"a.match": 1, "b.match": 1},
    ),
    "a setting": (
        "model,task,score,temperature\nheron,a,1,0\nheron,a,0,1\nheron,b,1,0\n",
        {"heron temperature=0 score": 1, "heron temperature=1 score": 0},
    ),
    "an outcome is no system": (
        "task,trial,tool,passed\na,1,grep,1\na,2,find,0\nb,1,find,1\nb,2,grep,1\n",
        {"passed": 0.75},
    ),
    "ticks and emoji": ("test,outcome\na,✅ PASS\nb,❌ FAIL (slow)\n", {"outcome": 0.5}),
    "Spanish": (
        "pregunta;respuesta;puntuación\n¿Qué?;Eso;0,5\n¿Cómo?;Así;1\n",
        {"puntuación": 0.75},
    ),
    "no known word": (
        "kysymys,vastaus,osuvuus\nMikä on se?,Se on tämä,0.5\nMissä se on?,Se on tuolla,1\n",
        {"osuvuus": 0.75},
    ),
    "ids that start again": (
        "model,subject,item,score\nheron,law,1,1\nheron,art,1,0\n",
        {"heron score": 0.5},
    ),
    "a count of passes": ("task,passed,total\na,24,30\nb,40,40\n", {"passed": 0.9}),
    "negative values": (
        "model,task,spearman\nheron,a,-0.5\nheron,b,0.1\n",
        {"heron spearman": -0.2},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_gives_two_cards_and_its_means(shape):
    content, means = SHAPES[shape]
    found = read(content)
    assert (found.means, len(found.cards), found.problems) == (means, 2, [])


@pytest.mark.parametrize(
    ("content", "name", "means"),
    [
        ({"recall": 0.5, "by_topic": {"law": {"recall": 1}}, "n": 9}, None, {"recall": 0.5}),
        (
            {"baseline": {"recall": 0.5}, "hybrid": {"recall": 1}},
            None,
            {"baseline recall": 0.5, "hybrid recall": 1},
        ),
        ("model,accuracy\nheron,0.5\nwren,1\n", None, {"heron accuracy": 0.5, "wren accuracy": 1}),
        ("Metric,plain,careful\nRecall,0.5,1\n", None, {"plain Recall": 0.5, "careful Recall": 1}),
        (
            "| Metric | Value |\n|-|-|\n| **Recall** | 9/10 |\n\n"
            "| Field | Accuracy |\n|-|-|\n| name | 1.0 |\n| place | 1.0 |\n",
            "report.md",
            {"Recall": 0.9},
        ),
    ],
)
def test_totals_alone_are_one_card_with_no_size(content, name, means):
    found = read(content, name)
    assert (found.means, found.cards) == (means, ["total"])
    assert {run.samples for run in found.runs} == {None}
    assert "totals with no single cases" in " ".join(found.reading.lines)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("question,answer,difficulty,points\nWhy?,So,3,2\nHow?,Thus,1,1\n", "golden.csv"),
        ([{"question": "Why?", "choices": ["a", "b"], "correct": n} for n in (0, 1)], "quiz.json"),
        (
            [{"id": n, "input": "Why?", "min_score": 0.5, "should_pass": True} for n in (1, 2)],
            "evals.json",
        ),
        (
            "sentence1,sentence2,score\nA cat sat,A dog ran,0.2\nIt rains,It pours,0.9\n",
            "pairs.csv",
        ),
        ("epoch,loss,accuracy\n1,0.9,0.5\n2,0.4,0.8\n", "results.csv"),
        ({"log_history": [{"step": n, "eval_accuracy": n / 9} for n in (1, 2)]}, "state.json"),
        ({"model": "heron", "top_k": 5, "thresholds": {"faithfulness": 0.8}}, "eval.json"),
        ({"name": "app", "private": True, "scripts": {"test": "jest"}}, "package.json"),
        ([{"id": n, "title": "Buy milk", "completed": bool(n)} for n in (0, 1)], "todo.json"),
        ({"passed": 0, "total": 0, "pass_rate": 0, "cases": []}, "results.json"),
    ],
)
def test_a_file_that_holds_no_results_is_never_read_as_results(content, name):
    with pytest.raises(InputError, match=r"holds no verdicts|Is `\w+` a result|If this file holds"):
        read(content, name)


@pytest.mark.parametrize(
    ("content", "question", "outcomes"),
    [
        (
            "name,recall,mrr\nsmall,0.5,0.5\nlarge,1,1\n",
            "Are small, large test cases, or systems",
            [
                {"recall": 0.75, "mrr": 0.75},
                {"small recall": 0.5, "small mrr": 0.5, "large recall": 1, "large mrr": 1},
            ],
        ),
        (
            "Rank,Model,Size (B),sort,merge,Avg.\n1,heron,7,50,70,60\n",
            "what are `sort`, `merge`",
            [{"heron score": 60}, {"heron sort": 50, "heron merge": 70}],
        ),
        (
            "task,heron,wren\na,0.5,0\nb,1,1\n",
            "what are `heron`, `wren`",
            [{"heron score": 0.75, "wren score": 0.5}, {"heron": 0.75, "wren": 0.5}],
        ),
        (
            "task,result\na,pass\nb,Partial\nc,fail\nd,pass\n",
            "What is 'partial' worth",
            [{"result": mean} for mean in (0.5, 0.625, 0.75, 0.6667)],
        ),
    ],
)
def test_each_answer_to_a_question_works(content, question, outcomes):
    with pytest.raises(Question, match=question) as asked:
        read(content)
    given = []
    for answer in asked.value.answers:
        flag, pair = answer.flags
        part = {"--column": "columns", "--word": "words"}[flag]
        given.append(read(content, **{part: dict([pair.split("=")])}).means)
    assert given == outcomes


def test_a_file_is_held_against_its_own_totals():
    agreeing = read({"summary": {"pass_rate": "66.7%"}, "results": cases(1, 1, 0)}).reading
    assert (agreeing.agreements, agreeing.disagreements) == (
        ["The file's own totals agree on passed."],
        [],
    )
    (sentence,) = read({"accuracy": 0.9, "results": cases(1, 1, 0)}).reading.disagreements
    assert "`accuracy` as 0.9, but its 3 values of passed have a mean of 0.6667" in sentence


def test_what_stands_around_the_records_belongs_to_the_batch():
    around = {"model": "heron", "timestamp": "2026-03-01T10:00:00Z", "commit": "abc1234"}
    run = read({**around, "config": {"top_k": 5}, "results": cases(1, 0, category="law")}).runs[0]
    assert (run.model, run.batch, run.setup) == ("heron", "2026-03-01T10:00:00", "")
    assert (run.stack, run.tags) == ({"commit": "abc1234", "top_k": "5"}, ["category:law"])


def test_a_version_is_a_setup_only_where_it_varies_within_a_batch():
    rows = "task,prompt_version,date,passed\na,v1,2026-03-01,1\na,v2,2026-03-0%d,0\n"
    assert [(run.setup, run.stack) for run in read(rows % 2).runs] == [
        ("", {"prompt_version": "v1"}),
        ("", {"prompt_version": "v2"}),
    ]
    assert read(rows % 1).means == {"v1 passed": 1, "v2 passed": 0}


def test_a_number_that_every_card_has_each_value_of_is_a_setup():
    rows = "".join(f"q{card},{depth},{int(depth > 3)}\n" for card in range(4) for depth in (3, 10))
    assert read(f"task,depth,score\n{rows}").means == {"depth=3 score": 0, "depth=10 score": 1}
    by_depth = {"3": {"recall": 0.5}, "10": {"recall": 1}}
    assert read({"retrieval": by_depth}).means == {
        "retrieval.3.recall": 0.5,
        "retrieval.10.recall": 1,
    }


def test_cases_as_keys_of_bare_verdicts():
    found = read({"results": {"adds": True, "sorts": False, "merges": True, "joins": True}})
    assert (found.means, found.cards[0]) == ({"passed": 0.75}, "adds")


def test_a_ragas_table_keeps_its_texts_and_its_gaps():
    found = read(
        ",user_input,retrieved_contexts,response,reference,faithfulness,answer_relevancy\n"
        '0,Why?,"[\'One.\', ""It\'s two.""]",So.,Because.,1.0,0.5\n'
        "1,How?,['Three.'],Thus.,Slowly.,,0.25\n"
    )
    first, second = found.runs
    assert (first.card, first.prompt, first.answer, first.expected) == (
        "Why?",
        "Why?",
        "So.",
        "Because.",
    )
    assert first.contexts == ["One.", "It's two."]
    assert (second.status, second.metrics) == (
        "scored",
        {"faithfulness": None, "answer_relevancy": 0.25},
    )
    assert found.main is None
