"""What the report leads with, and how it is narrowed. All results are synthetic."""

import json

import pytest

import benchdb as api
from benchdb._output.standings import cheapest_choice, verdict
from tests.ranks.support import day, ingested, results
from tests.support import benchdb, rows, write


def report(db, *options):
    result = benchdb("report", "--db", db, *options)
    assert result.exit_code == 0, result.output
    return result.stdout


def evaluation(root, name, refunds, **more):
    """One app on 20 cards. Only the faithfulness of its answers on refunds varies."""
    lines = [
        {"card": f"q{n}", "topic": "refunds" if n < 10 else "hours", "relevancy": 0.8 + n / 1000}
        | {"faithfulness": (refunds if n < 10 else 0.9) + n / 1000, **more}
        for n in range(20)
    ]
    write(root / "evals" / f"{name}.jsonl", "\n".join(map(json.dumps, lines)))
    api.ingest(root / "evals", db=root / "results.db")
    return root / "results.db"


def test_one_system_leads_with_what_moved_since_the_last_batch(tmp_path):
    evaluation(tmp_path, "b", 0.9, date=day(1), prompt_version="v2")
    db = evaluation(tmp_path, "a", 0.3, date=day(2), prompt_version="v3")
    text = report(db)
    assert text.splitlines()[3].startswith("faithfulness fell from 0.9")
    assert "prompt_version v2 → v3" in text
    assert "refunds 0.904 0.304" in " ".join(report(db, "--by", "topic").split())
    ((found,),) = [one["verdicts"] for one in json.loads(report(db, "--format", "json"))["suites"]]
    moves = {move["metric"]: move["verdict"] for move in found["moves"]}
    assert moves == {"faithfulness": "regression", "relevancy": "no-change"}
    assert "fell" not in report(db, "--where", "topic=hours")


def test_one_batch_gives_the_means_and_the_weakest_slice(tmp_path):
    db = evaluation(tmp_path, "a", 0.3)
    assert "refunds" in report(db).partition("Weakest slices")[2]
    options = ("--by", "topic", "--metric", "faithfulness", "--format", "json")
    (suite,) = json.loads(report(db, *options))["suites"]
    assert {row["slice"]: row["mean"] for row in suite["slices"]} == {
        "hours": 0.9145,
        "refunds": 0.3045,
    }


def test_batches_with_no_order_are_not_pooled(tmp_path):
    evaluation(tmp_path, "old", 0.9, batch="old")
    text = report(evaluation(tmp_path, "new", 0.3, batch="new"))
    assert "in old and 0.6" in text
    assert "0.76" not in text


def test_report_and_compare_give_one_interval(tmp_path):
    scores = [[90, 20, 75, 100, 60, 45, 80, 30], [70, 25, 40, 100, 10, 45, 60, 0]]
    db = ingested(tmp_path, results("heron", scores[0]), results("wren", scores[1]))
    compared = json.loads(
        benchdb("compare", "model:heron", "model:wren", "--db", db, "--format", "json").stdout
    )
    for side, row in zip(
        ("base", "head"), rows(db, "select mean, ci_low, ci_high from overall"), strict=True
    ):
        assert {name: compared[side][name] for name in row} == pytest.approx(row)


def test_a_terminal_gets_two_screens_that_start_with_the_latest_variant(tmp_path):
    parts = [
        results(f"m{model}", [model, 50], variant=f"v{variant:02}", days=[1 + variant])
        for variant in range(18)
        for model in range(16)
    ]
    db = ingested(tmp_path, *parts)
    lines = report(db).splitlines()
    assert lines[0] == f"Suite lab, variant v17, as of {day(18)}"
    assert (len(lines) < 100, "Card c00" in "".join(lines)) == (True, False)
    assert report(db, "--all").count("m0 (rig)") == 18
    assert "Card c00" in report(db, "--cards", "--variant", "v03")


@pytest.mark.parametrize(
    ("heron", "wren", "answer"),
    [
        ([90] * 12, [30] * 12, "heron has a clear lead."),
        ([100, 100], [0, 100], "heron is ahead of wren, but 2 cards are too few to be sure."),
        ([80] * 30, [79] * 30, "heron is ahead, but wren is about as good."),
        ([100, 0], [0, 100], "heron and wren are level, at 50.0."),
    ],
)
def test_a_verdict_is_one_plain_sentence(tmp_path, heron, wren, answer):
    db = ingested(tmp_path, results("heron", heron), results("wren", wren))
    assert verdict(rows(db, "select * from overall")).answer == answer


def test_a_drop_of_an_earlier_night_leads_the_report_while_it_stands(tmp_path):
    for night in range(1, 7):
        db = evaluation(tmp_path, day(night), 0.9 if night <= 3 else 0.3)

    answer = report(db).splitlines()[3]

    assert answer.startswith("faithfulness fell")
    assert answer.endswith(f"on {day(4)}, and has not recovered.")


def test_systems_that_keep_running_are_ranked_without_one_that_stopped(tmp_path):
    db = ingested(
        tmp_path,
        results("heron", [90] * 12),
        results("wren", [60] * 12, days=[100, 110, 120]),
        results("kite", [10] * 12, days=[100, 110, 120]),
    )
    found = rows(db, "select * from overall")
    assert [(row["model"], row["rank"], row["mean"]) for row in found] == [
        ("wren", 1, 60),
        ("kite", 2, 10),
        ("heron", None, 90),
    ]
    assert verdict(found).answer == "wren has a clear lead."
    assert f"That leaves out heron, which last ran on {day(1)}." in report(db)
    plan = json.loads(benchdb("plan", "--db", db, "--format", "json").stdout)
    assert (plan["leader"], plan["settled"], plan["runs"]) == ("wren", True, [])


def test_a_leader_that_has_not_run_for_long_is_said_not_to_have(tmp_path):
    db = ingested(
        tmp_path,
        results("heron", [90] * 8, cost_usd=2),
        results("wren", [10] * 8, days=[90], cost_usd=1),
    )
    found = rows(db, "select * from overall")
    assert verdict(found).reason.endswith(f"heron last ran on {day(1)}.")
    assert (
        cheapest_choice(found)
        == "Every system that is cheaper than heron, at $2.00 a run, is worse."
    )
