"""Changes in any metric, system or tag, and how they are told. All runs are synthetic."""

import random

import pytest

from tests.failures.support import case, ingested, log
from tests.support import benchdb, rows


def told(db):
    return benchdb("changes", "--db", db).stdout


def test_a_fall_in_the_second_metric_names_the_prompt_and_keeps_the_main_figure(tmp_path):
    for day, prompt, value in ((1, "v2", 0.9), (2, "v3", 0.1)):
        cases = [case(f"q{n}", {"passed": n > 1, "faithfulness": value}) for n in range(20)]
        log(tmp_path, day, cases, stack={"prompt": prompt})
    db = ingested(tmp_path)
    sentence = "faithfulness fell from 0.900 to 0.100 on 2026-01-02 (day-2)."
    assert f"{sentence} This still stands.\n  Suspects: prompt v2 → v3" in told(db)
    assert sentence in benchdb("digest", "--since", "2026-01-02", "--db", db).stdout
    assert rows(db, "select runs, since from overall") == [{"runs": 40, "since": None}]


@pytest.mark.parametrize(
    ("metric", "values", "is_worse", "sentence"),
    [
        ("wer", (0.1, 0.4), 1, "wer rose from 0.100 to 0.400"),
        ("perplexity", (31.0, 12.0), 0, "perplexity fell from 31.0 to 12.0"),
        ("toxicity", (0.1, 0.4), None, "toxicity rose from 0.100 to 0.400"),
        ("correlation", (0.4, -0.2), 1, "correlation fell from 0.400 to -0.200"),
    ],
)
def test_a_change_is_told_in_the_metrics_own_unit(tmp_path, metric, values, is_worse, sentence):
    for day, value in enumerate(values, 1):
        log(tmp_path, day, [case(f"q{n}", {metric: value}) for n in range(20)])
    db = ingested(tmp_path)
    assert sentence in told(db)
    assert rows(db, "select is_worse, is_standing from changes") == [
        {"is_worse": is_worse, "is_standing": int(bool(is_worse))}
    ]


def test_time_changes_only_past_its_tolerance_and_joins_a_fall_of_that_day(tmp_path):
    for day, passed, seconds in ((1, True, 2.0), (2, True, 2.1), (3, False, 9.0)):
        answer = "Oslo" if passed else ""
        cases = [case(f"q{n}", passed, duration_s=seconds, answer=answer) for n in range(20)]
        log(tmp_path, day, cases)
    text = told(ingested(tmp_path))
    assert text.count("\n- ") == 1
    assert "The pass rate fell from 100.0% to 0.0% on 2026-01-03" in text
    assert "Also: Time rose from 2.10 s to 9.00 s" in text
    assert "20 new failures: empty answer" in text
    assert "20 cards turned from pass to fail" in text
    assert "q0: empty answer. Before: “Oslo” After: none" in text


@pytest.mark.parametrize("is_of_runs", [False, True])
def test_a_drop_in_one_tag_is_one_change_that_names_it(tmp_path, is_of_runs):
    chance = random.Random(5)
    for day in range(1, 7):
        cases = []
        for n in range(80):
            language = "ja" if n % (2 if is_of_runs else 4) == 0 else "en"
            passed = chance.random() < (0.3 if language == "ja" and day > 3 else 0.9)
            tags = [f"language:{language}", f"third:{n // 2 % 3}"]
            cases.append(case(f"q{n // 2 if is_of_runs else n}", passed, tags=tags))
        log(tmp_path, day, cases)
    db = ingested(tmp_path)
    assert rows(db, "select distinct tag, date from changes") == [
        {"tag": "language:ja", "date": "2026-01-04"}
    ]
    assert told(db).count("\n- ") == 1
    assert "The pass rate fell on tag language:ja from" in told(db)


def test_a_drop_in_every_tag_names_none(tmp_path):
    for day in (1, 2):
        log(tmp_path, day, [case(f"q{n}", day == 1, tags=[f"t{n % 2}"]) for n in range(40)])
    assert rows(ingested(tmp_path), "select tag, card from changes") == [
        {"tag": None, "card": None}
    ]


def test_two_setups_of_one_model_are_two_series(tmp_path):
    for day in (1, 2):
        cases = [
            case(f"q{n}", day == 1 or setup == "terse", setup=setup)
            for n in range(20)
            for setup in ("terse", "chatty")
        ]
        log(tmp_path, day, cases, model="heron")
    assert "heron (chatty) fell from 100.0% to 0.0%" in told(ingested(tmp_path))
