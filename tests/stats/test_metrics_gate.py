"""Every metric is compared in its own unit, and any of them can fail the gate."""

import json
import random
import shlex
from pathlib import Path

import pytest
from junitparser import JUnitXml

import benchdb as package
from tests.stats.support import compared, gate, ingested
from tests.support import benchdb, rows, write

SIDES = "old.csv", "new.csv"
CARDS = range(12)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(name, cards=CARDS, **columns):
    """A column is a function of the card's number, or one value for all."""
    cells = [[f"q{n:03}", *(c(n) if callable(c) else c for c in columns.values())] for n in cards]
    lines = [["task", *columns], *cells]
    return write(Path(name), "".join(",".join(map(str, line)) + "\n" for line in lines))


def near(level, step=0.001):
    return lambda number: round(level + step * number, 6)


def by_metric(found):
    return {one["metric"]: one for one in found["metrics"]}


def test_a_fall_in_a_second_metric_fails_and_is_given_in_its_own_unit():
    table("old.csv", score=near(0.8), faithfulness=near(0.9))
    table("new.csv", score=near(0.8), faithfulness=near(0.1))
    found = compared(*SIDES)
    fallen = by_metric(found)["faithfulness"]
    assert (found["verdict"], by_metric(found)["score"]["verdict"]) == ("regression", "no-change")
    assert (fallen["verdict"], fallen["delta"]) == ("regression", pytest.approx(-0.8))
    assert fallen["ci_low"] <= -0.8 <= fallen["ci_high"] < 0
    assert {fall["metric"] for fall in found["falls"]} == {"faithfulness"}
    result = benchdb("compare", *SIDES, "--gate")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[2].startswith("faithfulness fell from 0.90")
    assert gate(*SIDES, "--metric", "score") == (0, 0)
    assert "Choose from" in benchdb("compare", *SIDES, "--metric", "faith").stderr


@pytest.mark.parametrize(
    ("name", "old", "new", "verdict"),
    [
        ("wer", 0.06, 0.4, "regression"),
        ("perplexity", 310, 12, "improvement"),
        ("spearman", 0.4, -0.3, "regression"),
        ("perplexity", 310, 311, "no-change"),
    ],
)
def test_no_scale_is_needed(name, old, new, verdict):
    table("old.csv", **{name: near(old)})
    table("new.csv", **{name: near(new)})
    [found] = compared(*SIDES)["metrics"]
    assert (found["verdict"], found["delta"]) == (verdict, pytest.approx(new - old))


@pytest.mark.parametrize(("new", "status"), [(0.7, 1), (0.1, 1), (0.4, 0)])
def test_a_clear_move_of_unknown_direction_cannot_pass(new, status):
    table("old.csv", accuracy=near(0.8), toxicity=near(0.4))
    table("new.csv", accuracy=near(0.8), toxicity=near(new))
    assert compared(*SIDES)["verdict"] == ("inconclusive" if status else "no-change")
    assert gate(*SIDES)[0] == status
    write(Path("benchdb.yml"), "metrics: {toxicity: {better: lower}}")
    assert gate(*SIDES)[0] == (new > 0.4)


@pytest.mark.parametrize(("old", "new"), [(65, 0.9), (0.9, 65), (65, 4.2)])
def test_two_files_on_different_scales_settle_nothing(old, new):
    table("old.csv", accuracy=near(old))
    table("new.csv", accuracy=near(new))
    result = benchdb("compare", *SIDES, "--gate")
    assert (result.exit_code, result.stdout.split(",")[0]) == (1, "INCONCLUSIVE")
    assert "scale is in question" in result.stderr
    write(Path("benchdb.yml"), "metrics: {accuracy: {maximum: 100}}")
    assert compared(*SIDES)["verdict"] == ("regression" if new < old else "improvement")


@pytest.mark.parametrize(
    ("setting", "status"),
    [
        ("faithfulness: {tolerance: 0.2}", 0),
        ("faithfulness: {tolerance: 0.2, floor: 0.85}", 1),
        ("faithfulness: {tolerance: 0.2, floor: 0.8}", 0),
        ("faithfulness: {tolerance: 0.2}, duration_s: {ceiling: 1.5}", 1),
        ("", 1),
    ],
)
def test_tolerance_floor_and_ceiling(setting, status):
    table("old.csv", faithfulness=near(0.9), duration_s=near(2))
    table("new.csv", faithfulness=near(0.8), duration_s=near(2))
    write(Path("benchdb.yml"), f"metrics: {{{setting}}}")
    assert gate(*SIDES)[0] == status


def test_a_floor_holds_before_there_is_a_baseline():
    table("new.csv", faithfulness=near(0.5))
    assert gate("baseline:main", "new.csv")[0] == 0
    write(Path("benchdb.yml"), "metrics: {faithfulness: {floor: 0.8}}")
    assert (
        "below its floor of 0.8" in benchdb("compare", "baseline:main", "new.csv", "--gate").stderr
    )


def test_time_is_tested_and_not_merely_held_to_a_threshold():
    table("old.csv", accuracy=near(0.8), duration_s=near(1))
    table("new.csv", accuracy=near(0.8), duration_s=lambda n: 9.5 if n == 3 else near(1)(n))
    assert compared(*SIDES)["warnings"] == []
    table("new.csv", accuracy=near(0.8), duration_s=near(1.5))
    found = compared(*SIDES)
    assert (found["verdict"], found["failures"]) == ("no-change", [])
    assert found["warnings"][0].startswith("Time rose from 1.01 s to 1.51 s")


def test_a_rise_of_a_fraction_of_a_millisecond_warns_only_if_asked_about():
    table("old.csv", accuracy=near(0.8), duration_s=lambda n: (100 + n % 3) / 1e6)
    table("new.csv", accuracy=near(0.8), duration_s=lambda n: (200 + n % 3) / 1e6)
    assert compared(*SIDES)["warnings"] == []
    assert "Time rose" in benchdb("compare", *SIDES, "--fail-on", "duration").stderr


def test_a_large_rise_in_time_that_cannot_be_tested_still_warns_and_can_fail():
    table("old.csv", range(2), accuracy=near(0.8), duration_s=near(1))
    table("new.csv", range(2), accuracy=near(0.8), duration_s=near(90))
    assert compared(*SIDES)["measures"][0]["is_flagged"]
    assert (gate(*SIDES)[0], gate(*SIDES, "--fail-on=duration")[0]) == (0, 1)


def test_a_metric_that_went_blank_or_away_fails_unless_it_was_retired():
    table("old.csv", accuracy=near(0.8), faithfulness=near(0.9))
    table("new.csv", accuracy=near(0.8), faithfulness=lambda n: "" if n < 4 else near(0.9)(n))
    assert "faithfulness for only 8 of the base's 12" in compared(*SIDES)["failures"][0]
    assert gate(*SIDES, "--accept-edits")[0] == 1
    table("new.csv", accuracy=near(0.8))
    assert (gate(*SIDES)[0], gate(*SIDES, "--accept-edits")[0]) == (1, 0)


@pytest.mark.parametrize(
    ("cards", "blank", "status"), [(20, 9, 1), (20, 20, 1), (2, 0, 1), (20, 3, 1), (20, 2, 0)]
)
def test_nine_tenths_of_the_base_must_be_tested(cards, blank, status):
    table("old.csv", range(20), passed="true")
    table("new.csv", range(cards), passed=lambda n: "" if n < blank else "true")
    result = benchdb("compare", *SIDES, "--gate")
    assert result.exit_code == status
    assert not status or "of the base's 20 cards could be tested" in result.stderr
    assert not status or result.stdout.startswith("INCONCLUSIVE")


def test_a_mistyped_baseline_is_a_wrong_call():
    table("old.csv", passed="true")
    first = benchdb("compare", "baseline:mian", "old.csv", "--gate")
    assert (first.exit_code, "No baseline is saved yet" in first.stdout) == (0, True)
    benchdb("baseline", "save", "main", "old.csv")
    result = benchdb("compare", "baseline:mian", "old.csv", "--gate")
    assert (result.exit_code, "Choose from: main" in result.stderr) == (2, True)


@pytest.mark.parametrize("flaky", [0, 20])
def test_four_of_a_hundred_cards_that_always_passed_now_always_fail(flaky):
    runs = [card for card in range(100) for _ in range(3)]
    for name, broken in zip(SIDES, (0, 4), strict=True):
        steady = iter([True, True, False] * 100)
        table(name, runs, passed=lambda n: n >= broken and (n < 100 - flaky or next(steady)))  # noqa: B023
    found = compared(*SIDES)
    assert (found["verdict"], found["delta"]) == ("regression", pytest.approx(-4))
    assert found["reason"].startswith("4 cards that always passed now always fail: q000, q001")


@pytest.mark.parametrize(
    ("days", "verdict"), [((0, 0, 0), "regression"), ((8, -7, 6), "inconclusive")]
)
def test_good_and_bad_days_come_from_the_databases_earlier_batches(tmp_path, days, verdict):
    noise = random.Random(1)
    for day, level in enumerate((*days, 0, -8), 1):
        score = lambda _: round(70 + level + noise.gauss(0, 3), 2)  # noqa: B023, E731
        table(f"results/{day}.csv", range(30), batch=f"b{day}", date=f"2026-01-0{day}", score=score)
    db = ingested(tmp_path / "results")
    benchdb("baseline", "save", "main", "batch:b4", "--db", db)
    for base in ("batch:b4", "baseline:main"):
        assert compared(base, "batch:b5", "--db", db)["verdict"] == verdict


def test_no_change_never_heads_a_visible_fall_and_nothing_is_said_to_have_fallen():
    table("old.csv", range(25), passed=lambda n: n >= 4, outcome="Timed out")
    table("new.csv", range(25), passed=lambda n: n < 19, outcome="Timed out")
    text = benchdb("compare", *SIDES).stdout
    assert text.startswith("NO CLEAR CHANGE")
    assert "fell from 84.0% to 76.0%, which could be chance." in text
    table("old.csv", score=near(0.8), outcome="Timed out")
    table("new.csv", score=near(0.81, -0.001), outcome="Timed out")
    assert "Why cards fell" not in benchdb("compare", *SIDES).stdout


@pytest.mark.parametrize(("swing", "words"), [(0.3, "could be chance"), (0.02, "too little to")])
def test_a_move_is_too_little_to_matter_only_if_its_whole_interval_is(swing, words):
    table("old.csv", score=near(0.6))
    table("new.csv", score=lambda n: near(0.598 + swing * (-1) ** n)(n))
    assert words in compared(*SIDES)["reason"]


def log(name, broken=(), expected="yes", **batch):
    with package.batch("bot", name=name, **batch) as own:
        for card in CARDS:
            for language in ("en", "ja"):
                is_right = language not in broken
                own.log(
                    card=f"q{card}",
                    prompt=f"Is {card} a number?",
                    expected=expected,
                    answer="yes" if is_right else "I would rather not say",
                    reason=None if is_right else "NameError: name 'show' is not defined",
                    tags=[f"language:{language}"],
                    metrics={"passed": is_right, "faithfulness": 0.9},
                )


def test_sides_and_slices_by_any_field(tmp_path):
    log("a", stack={"prompt": "v2", "max_tokens": 256})
    log("b", broken=["ja"], stack={"prompt": "v3", "max_tokens": 16})
    ingested(tmp_path)
    benchdb("baseline", "save", "main", "prompt=v2")
    for base in ("prompt=v2", "baseline:main"):
        found = compared(base, "prompt=v3", "--by", "language")
        assert [(tag["tag"], tag["delta"]) for tag in found["tags"]] == [("ja", -100), ("en", 0)]
        assert "lies in language ja" in found["reason"]
        assert "max_tokens 256 → 16, prompt v2 → v3" in found["reason"]
        assert gate(base, "prompt=v3", "--where", "language=en")[0] == 0
        assert gate(base, "prompt=v3", "--tag", "language:ja")[0] == 1
        for wrong in ("--where=language=fr", "--where=tongue=en", "--by=tongue"):
            assert benchdb("compare", base, "prompt=v3", wrong).exit_code == 2
    assert "Choose from: v2, v3" in benchdb("compare", "prompt=v2", "prompt=v4").stderr


def test_setups_are_systems_and_pair_on_their_other_parts(tmp_path):
    for prompt, temperature in (("v2", 0), ("v2", 1), ("v3", 0), ("v3", 1)):
        broken = ["en", "ja"] * (prompt == "v3") * temperature
        log("one", broken, setup={"prompt": prompt, "temperature": temperature})
    ingested(tmp_path)
    groups = compared("prompt=v2", "prompt=v3")["groups"]
    assert [(g["setup"], g["delta"]) for g in groups] == [
        ("temperature=1", -100),
        ("temperature=0", 0),
    ]
    found = compared("system:prompt=v2, temperature=1", "system:prompt=v3, temperature=1")
    assert (found["test"], found["delta"]) == ("sign-flip", -100)
    for side, prompt in (("base", "v2"), ("head", "v3")):
        query = (
            f"select ci_low, ci_high from overall where setup = 'prompt={prompt}, temperature=1'"
        )
        [ranked] = rows(tmp_path / "results.db", query)
        assert {key: found[side][key] for key in ranked} == pytest.approx(ranked, abs=1e-3)


def test_causes_and_answers_before_and_after_and_what_a_baseline_keeps(tmp_path):
    log("a")
    log("b", broken=["en", "ja"])
    ingested(tmp_path)
    text = benchdb("compare", "batch:a", "batch:b", "--format=markdown").stdout
    assert "24 new failures: NameError: name 'show' is not defined" in text
    assert "turned from pass to fail: 12" in text
    assert "  - Before: yes\n  - After: I would rather not say" in text
    benchdb("baseline", "save", "broken", "batch:b")
    assert "rather not" not in (tmp_path / "baselines/broken.jsonl").read_text()
    assert (
        "24 failures went away: NameError"
        in benchdb("compare", "baseline:broken", "batch:a").stdout
    )
    benchdb("baseline", "save", "main", "batch:a", "--with-answers")
    gated = benchdb("compare", "baseline:main", "batch:b", "--gate")
    assert (gated.exit_code, "Before: yes" in gated.stdout) == (1, True)


def test_an_edited_expected_answer_is_not_blamed_on_the_model(tmp_path):
    log("a")
    log("b", broken=["en", "ja"], expected="certainly")
    ingested(tmp_path)
    found = compared("batch:a", "batch:b")
    assert (found["verdict"], found["falls"], found["causes"]) == ("no-baseline", [], [])
    assert "Edited: q0, q1" in found["failures"][0]
    assert gate("batch:a", "batch:b", "--accept-edits") == (0, 1)


def test_a_tree_is_saved_and_judged_as_it_is_now():
    log("a", broken=["ja"], stack={"prompt": "v1"})
    log("b", stack={"prompt": "v2"})
    assert "Saved 24 runs" in benchdb("baseline", "save", "main", ".").stdout
    assert "holds no runs but" in compared("baseline:main", ".")["failures"][0]
    log("c", broken=["ja"], stack={"prompt": "v3"})
    assert compared("baseline:main", ".")["delta"] == -50
    log("d", stack={"prompt": "v4"})
    found = compared("baseline:main", ".")
    assert (found["delta"], found["head"]["runs"], found["failures"]) == (0, 24, [])


def test_an_unfinished_batch_passes_no_gate_and_makes_no_baseline(tmp_path):
    log("a")
    log("b")
    benchdb("baseline", "save", "main", ".")
    assert (
        "no runs but those of baseline:main"
        in benchdb("compare", "baseline:main", ".", "--gate").stderr
    )
    [path] = [one for one in tmp_path.glob("runs/**/*.jsonl") if '"b"' in one.read_text()]
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    ingested(tmp_path)
    assert "did not finish (batch b)" in benchdb("compare", "batch:a", "batch:b", "--gate").stderr
    assert gate("batch:b", "batch:a")[0] == 1
    assert benchdb("baseline", "save", "main", "batch:b").exit_code == 2


def test_a_killed_process_fails_the_gate_although_a_later_one_finished_its_batch(tmp_path):
    def process(name, cards):
        before = set(tmp_path.glob("runs/**/*.jsonl"))
        with package.batch("bot", name=name) as own:
            for card in cards:
                own.log(card=f"q{card}", metrics={"passed": True})
        return (set(tmp_path.glob("runs/**/*.jsonl")) - before).pop()

    process("a", CARDS)
    killed = process("b", CARDS[:6])
    killed.write_text("".join(killed.read_text().splitlines(keepends=True)[:-1]))
    process("b", CARDS[6:])
    ingested(tmp_path)
    assert "did not finish" in benchdb("compare", "batch:a", "batch:b", "--gate").stderr


@pytest.mark.parametrize("column", ["passed", "score"])
def test_a_baseline_of_format_1_pairs_with_todays_tables(tmp_path, column):
    lines = [{"format_version": 1, "baseline_of": "old.csv"}]
    models = ("alder", "birch")
    lines += [
        {"setup": n, "variant": "", "model": m, "harness": "unknown"} for n, m in enumerate(models)
    ]
    for card in CARDS:
        runs = [{"run": f"old/q{card}/{n}", "setup": n, "score": 100.0} for n in (0, 1)]
        lines.append({"suite": "old", "card": f"q{card:03}", "clues": {}, "runs": runs})
    write(tmp_path / "baselines/main.jsonl", "\n".join(map(json.dumps, lines)))
    model = iter(models * 12)
    results = {"expected": lambda n: f"answer {n}", column: lambda n: int(n >= 6)}
    table("new.csv", sorted([*CARDS] * 2), model=lambda _: next(model), **results)
    found = compared("baseline:main", "new.csv")
    assert (found["verdict"], found["delta"], found["unpaired"]) == ("regression", -50, [])
    assert [one["delta"] for one in found["metrics"]] == [-0.5]
    model = iter(models * 12)
    setups = {"model": "alder", "experiment": lambda _: next(model) + "-prompt"}
    table("split.csv", sorted([*CARDS] * 2), **setups, passed=1)
    failures = compared("baseline:main", "split.csv", "--accept-edits")["failures"]
    assert "saved by an earlier release" in failures[0]
    assert benchdb("baseline", "save", "main", "new.csv", "--keep=3").exit_code == 0


def test_junit_has_a_case_for_each_metric_and_fallen_card():
    table("old.csv", accuracy=near(0.8), faithfulness=near(0.9))
    table(
        "new.csv",
        accuracy=near(0.8),
        faithfulness=lambda n: 0.1 if n < 9 else near(0.9)(n),
        outcome="<\1>",
    )
    result = benchdb("compare", *SIDES, "--format=junit", "--gate")
    [suite] = JUnitXml.fromstring(result.stdout_bytes)
    passed = {case.name: case.is_passed for case in suite}
    fallen = {f"q{number:03}": False for number in range(9)}
    assert passed == {"accuracy": True, "faithfulness": False, "evidence": True, **fallen}
    assert (result.exit_code, suite.tests, suite.failures) == (1, 12, 10)


def test_home_made_files_are_one_suite_whatever_their_names(tmp_path):
    for name, right in (("a/march.json", 12), ("b/run 2 (final).json", 3)):
        cases = [{"question": f"What is {n} + 1?", "correct": n < right} for n in CARDS]
        write(tmp_path / name, json.dumps({"results": cases}))
    found = compared("a/march.json", "b/run 2 (final).json")
    assert (found["verdict"], found["delta"]) == ("regression", -75)
    assert not list(tmp_path.rglob("*.db"))


def test_a_question_about_a_file_is_answered_with_the_commands_own_options():
    for name in SIDES:
        table(name, passed="true", date=lambda n: f"3/{2 + n % 3}/2026")
    asked = benchdb("compare", *SIDES)
    assert (asked.exit_code, "benchdb ingest" in asked.stderr) == (2, False)
    answer = shlex.split(asked.stderr.splitlines()[-1].rpartition(": ")[2])
    assert compared(*SIDES, *answer)["verdict"] == "no-change"


@pytest.mark.parametrize("by", [(), ("--by", "lang"), ("--by", "category")])
@pytest.mark.parametrize("mended", [0, 20])
def test_a_small_tag_that_fell_fails_whichever_field_is_shown(by, mended):
    fields = {"lang": lambda n: "ja" if n < 20 else "en", "category": lambda n: f"c{n // 2}"}
    table("old.csv", range(500), **fields, passed=lambda n: n < 500 - mended)
    table("new.csv", range(500), **fields, passed=lambda n: n >= 20)
    found = compared(*SIDES, *by)
    assert (found["verdict"], found["delta"]) == ("regression", (mended - 20) / 5)
    [failure] = found["failures"]
    assert failure.startswith("The pass rate fell from 100.0% to 0.0% for ")
    assert failure.endswith("ja.")
    clear = [tag["p"] for tag in found["tags"] if tag["is_significant"]]
    assert clear == [pytest.approx(0.5**20)] * ("category" not in by)


@pytest.mark.parametrize(("size", "verdict"), [(7, "no-change"), (8, "regression")])
def test_tags_share_a_hundredth_among_those_that_could_reach_it(size, verdict):
    """Two tags get 1 in 200 each, which lies between 7 and 8 falls in a row."""
    fields = {"lang": lambda n: "ja" if n < size else "en" if n < 200 else f"l{n // 3}"}
    table("old.csv", range(300), **fields, passed=True)
    table("new.csv", range(300), **fields, passed=lambda n: n >= size)
    assert compared(*SIDES)["verdict"] == verdict


@pytest.mark.parametrize("field", ["suite", "model", "variant"])
@pytest.mark.parametrize(("kept", "status"), [(0, 1), (2, 1), (3, 0)])
def test_a_small_suite_system_or_variant_cannot_go_untested(field, kept, status):
    for name, size in zip(SIDES, (6, kept), strict=True):
        with package.batch("big", name=name, model="alder") as batch:
            for card in range(100):
                batch.log(card=card, metrics={"passed": True})
        with package.batch(
            **{"suite": "big", "model": "alder", field: "small"}, name=name
        ) as batch:
            for card in range(size):
                batch.log(card=card, metrics={"passed": True})
        if name == SIDES[0]:
            benchdb("baseline", "save", "main", ".")
    result = benchdb("compare", "baseline:main", ".", "--gate")
    assert (result.exit_code, "small" in result.stderr) == (status, bool(status))
    if not kept:
        assert gate("baseline:main", ".", "--accept-edits")[0] == 0
        assert gate("baseline:main", ".", "--card", "50")[0] == 0
