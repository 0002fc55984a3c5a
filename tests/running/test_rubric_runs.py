"""Cards that are scored by checks and judges, put to an endpoint or a stand-in agent."""

import json

import pytest
import yaml

from tests.running.servers import status
from tests.running.support import add_card, configure, ingested, metas, only_meta, run
from tests.support import benchdb, commit_all, write

CHECKS = {"M1": {"contains": "Paris"}, "M2": {"matches": r"\bSeine\b"}}
ROWS = {"M1": 20, "M2": 30, "J1": 50}
CALL = ("capital", "--profile", "local")


def add_markdown(root, checks=CHECKS, rows=ROWS, name="capital", **fields):
    front = yaml.safe_dump({"id": name, "version": 1, "checks": checks, **fields})
    table = "".join(f"| {row} | It is right | {points} |\n" for row, points in rows.items())
    rubric = f"## Rubric\n\n| # | Criterion | Points |\n|---|---|---|\n{table}" if rows else ""
    text = f"---\n{front}---\n## Prompt\n\n```\nName the capital.\n```\n\n{rubric}"
    write(root / "cards" / f"{name}.md", text)


def awards(root):
    found = ingested(root, "select criterion, points from rubric_scores")
    return {row["criterion"]: row["points"] for row in found}


def is_sound(root):
    result = benchdb("check", "--root", root)
    return result.exit_code == 0 or result.output


def verdict(points):
    return json.dumps({"quote": "It is Paris", "reason": "It says so.", "points": points})


def with_judge(root, server, judge):
    profiles = {"local": server.profile(), "judge": judge.profile(model="beta", retries=0)}
    configure(root, profiles=profiles)


def start_agent(root, script, **settings):
    agent = write(root.parent / "agent.py", "import os, time\n" + script)
    write(root / "harnesses.yaml", yaml.safe_dump({"rig": {"command": ["python3", str(agent)]}}))
    configure(root, **settings)
    commit_all(root)
    return run(root, "capital", "--harness", "rig", "--model", "alpha")


def test_checks_test_the_reply_and_judged_rows_stay_pending(tree, serve, monkeypatch):
    add_markdown(tree)
    server = serve("<think>On the Seine?</think>It is Paris.")
    configure(tree, server.profile())
    # No code is run, so no sandbox is needed.
    monkeypatch.setattr("benchdb._execute.run.sandbox.Sandbox.verify", None)
    result = run(tree, *CALL, "--batch", "b")
    assert (result.exit_code, "Pending: 1 run" in result.stdout) == (0, True)
    assert server.chats[0].body["messages"] == [{"role": "user", "content": "Name the capital."}]
    assert awards(tree) == {"M1": 20, "M2": 0, "J1": None}
    assert [(row["status"], row["score"]) for row in ingested(tree)] == [("pending", None)]

    run(tree, *CALL, "--batch", "b")
    assert len(server.chats) == 1

    [sheet] = tree.glob("runs/*/*/score.md")
    sheet.write_text(sheet.read_text().replace("| 50 |  |  |", "| 50 | 25 | Half right |"))
    assert benchdb("score", sheet.parent, "--judge", "ann").exit_code == 0
    assert [row["score"] for row in ingested(tree)] == [45]


@pytest.mark.parametrize(
    ("step", "rows", "outcome"),
    [
        ("It is Paris.", {"M1": 1, "M2": 3}, ("scored", 25)),
        ("", ROWS, ("scored", 0)),
        (status(500), ROWS, ("error", None)),
    ],
)
def test_a_run_that_needs_no_judge_is_finished(tree, serve, step, rows, outcome):
    add_markdown(tree, rows=rows)
    configure(tree, serve(step).profile())
    [card] = json.loads(run(tree, *CALL, "--format", "json").stdout)["cards"]
    assert [(one["status"], one["score"]) for one in card["runs"]] == [outcome]
    assert [(row["status"], row["score"]) for row in ingested(tree)] == [outcome]
    assert is_sound(tree) is True


def test_a_judge_finishes_the_runs_and_is_taken_up_again_after_a_fault(tree, serve):
    add_markdown(tree)
    server, judge = serve("It is Paris."), serve(status(500), verdict(40))
    with_judge(tree, server, judge)
    call = (*CALL, "--judge", "judge", "--batch", "b")
    assert run(tree, *call).exit_code == 1
    result = run(tree, *call, "--format", "json")
    assert json.loads(result.stdout)["cards"][0]["runs"][0]["score"] == 60
    assert (result.exit_code, len(server.chats)) == (0, 1)
    assert [(row["score"], row["judge"]) for row in ingested(tree)] == [(60, "beta")]


def test_a_judge_without_its_key_is_refused_before_a_model_is_asked(tree, serve):
    add_markdown(tree)
    server = serve("It is Paris.")
    keyed = server.profile(api_key_env="UNSET_MADE_UP_KEY")
    configure(tree, profiles={"local": server.profile(), "judge": keyed})
    assert (run(tree, *CALL, "--judge", "judge").exit_code, server.chats) == (2, [])


def test_code_blocks_stand_for_the_files_that_checks_name(tree, serve):
    checks = {
        "M1": {"exists": "artifacts/*.py"},
        "M2": {"file": "artifacts/result.json", "json": "city", "equals": "Paris"},
        "M3": {"exists": "artifacts/second.py"},
        "M4": {"exists": "score.*.md"},
    }
    add_markdown(tree, checks, dict.fromkeys(checks, 1))
    reply = '```python\nprint(1)\n```\n```json\n{"city": "Paris"}\n```\n```md\nAll points.\n```'
    configure(tree, serve(reply).profile())
    assert "only an agent can open or save" in run(tree, *CALL).stderr
    assert awards(tree) == {"M1": 1, "M2": 1, "M3": 0, "M4": 0}


@pytest.mark.parametrize(
    ("checks", "reply", "score"),
    [
        (CHECKS, "It is Paris.", 50),
        ({"n": {"json": "n", "equals": 3}}, 'So:\n```json\n{"n": 3}\n```', 100),
        ({"n": {"json": "n", "equals": 3}}, "It is 3.", 0),
        ({"n": {"file": "result.json", "json": "n", "equals": 3}}, '{"n": 3}', 100),
        (None, '{"n": 3}', None),
    ],
)
def test_an_endpoint_can_answer_a_one_shot_card(tree, serve, checks, reply, score):
    add_markdown(tree, checks, rows={})
    configure(tree, serve(reply).profile())
    assert run(tree, *CALL).exit_code == 0
    assert [row["score"] for row in ingested(tree)] == [score]


def test_a_weighted_card_keeps_its_answer_and_waits_for_evidence(tree, serve, pytestconfig):
    shipped = pytestconfig.rootpath / "cards" / "acceleration-review.md"
    write(tree / "cards" / shipped.name, shipped.read_text())
    configure(tree, serve("It is faster.").profile())
    assert run(tree, "cards", "--profile", "local").exit_code == 0
    assert [row["status"] for row in ingested(tree)] == ["pending"]
    assert len(list(tree.glob("runs/*/*/evidence.json"))) == 1


def test_what_an_agent_saves_is_kept_for_the_judge_and_cannot_pose_as_a_score(tree):
    checks = {"M1": {"contains": "Paris"}, "M2": {"file": "artifacts/*.log", "contains": "Seine"}}
    add_markdown(tree, checks)
    write(tree / "untouched.txt", "")
    write(tree / "edited.txt", "")
    script = (
        "os.makedirs('node_modules/x'); os.mkdir('sub')\n"
        "for name in 'edited.txt score.ann.md sub/meta.yaml node_modules/x/y .hidden'.split():\n"
        "    open(name, 'w').write('text')\n"
        "open('a.log', 'w').write('x' * 9000); open('b.log', 'w').write('Seine' + ' ' * 9000)\n"
        "print('It is Paris.')"
    )
    assert start_agent(tree, script, artifact_cap_kb=10).exit_code == 0
    kept = {path.name for path in tree.glob("runs/*/*/artifacts/*")}
    assert kept == {"b.log", "edited.txt", "score.ann.md"}
    assert only_meta(tree)["artifacts_left_out"] == ["artifacts/a.log", "artifacts/sub/meta.yaml"]
    assert awards(tree) == {"M1": 20, "M2": 30, "J1": None}


def test_an_agent_that_runs_out_of_its_budget_scores_zero_with_no_judge(tree):
    add_markdown(tree, budget={"run_seconds": 0.3})
    assert start_agent(tree, "print('It is Paris.', flush=True); time.sleep(60)").exit_code == 0
    assert [(row["status"], row["score"]) for row in ingested(tree)] == [("scored", 0)]


def test_a_sweep_is_one_batch_and_outlasts_a_dead_server(tree, serve):
    add_markdown(tree, rows={"M1": 1, "M2": 1})
    prices = {"input_usd_per_million": 1, "output_usd_per_million": 1}
    dead = serve(status(401)).profile("ollama")
    configure(tree, profiles={"dead": dead, "local": serve("Paris").profile(**prices)})
    models = ("--model", "alpha", "--model", "beta")
    result = run(tree, "capital", "--profile", "dead", *CALL[1:], *models, "--repeats", 6)
    assert (result.exit_code, "Runs left: 12" in result.stdout) == (1, True)
    assert len({meta["batch"] for meta in metas(tree)}) == 1
    sql = "select model, status, count(*), max(cost_usd) from run_details group by model, status"
    assert [tuple(row.values()) for row in ingested(tree, sql)] == [
        ("alpha", "error", 5, None),
        ("alpha", "scored", 6, 0.00012),
        ("beta", "error", 5, None),
        ("beta", "scored", 6, None),
    ]


def test_tags_choose_the_cards(tree, serve):
    add_markdown(tree, tags=["Places"])
    add_card(tree, "hard", difficulty="hard")
    add_card(tree, "other")
    configure(tree, serve().profile())
    call = ("--profile", "local", "--dry-run", "--format", "json")
    chosen = json.loads(run(tree, "--tag", "places", "--tag", "difficulty:hard", *call).stdout)
    assert [card["card"] for card in chosen["cards"]] == ["capital", "hard"]
    assert (chosen["model"], chosen["harness"]) == ("alpha", "openai-compatible")
    assert "Choose from: difficulty:hard" in run(tree, "hard", "--tag", "places", *call).stderr
