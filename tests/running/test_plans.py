import json

import pytest
import yaml
from click.testing import CliRunner

from benchdb._cli import main
from tests.running.support import add_card, configure, metas, run
from tests.running.test_rubric_runs import add_markdown
from tests.support import benchdb, commit_all, write

WANTED = {"card": "answer", "model": "alpha", "harness": "openai-compatible", "variant": "python"}


def follow(root, *runs, options=()):
    plan = write(root.parent / "plan.json", json.dumps({"settled": False, "runs": runs}))
    return run(root, "--plan", plan, *options)


def test_following_plans_settles_who_leads_on_part_of_the_grid(tree, serve):
    models = ("alpha", "beta", "gamma")
    server = serve(
        lambda request: request.stream("Paris" if request.body["model"] == "beta" else "?")
    )
    cards = [f"card{number:02}" for number in range(30)]
    for name in cards:
        add_markdown(tree, {"M1": {"contains": "Paris"}}, {"M1": 1}, name)
    configure(tree, server.profile())
    sweep = [part for model in models for part in ("--model", model)]
    run(tree, *cards[:2], "--profile", "local", *sweep)

    db = tree.parent / "results.db"
    for _ in range(10):
        benchdb("ingest", tree, "--db", db)
        printed = benchdb("plan", "--db", db, "--runs", 12, "--format", "json").stdout
        plan, before = json.loads(printed), len(server.chats)
        result = CliRunner().invoke(main, ["run", "--plan", "-", "--root", str(tree)], printed)
        assert (result.exit_code, len(server.chats) - before) == (0, len(plan["runs"]))
        if plan["settled"]:
            break
    assert (plan["settled"], plan["leader"]) == (True, "beta")
    assert result.stdout == "There is nothing to run.\n"
    assert 2 * len(models) < len(server.chats) < len(cards) * len(models)


def test_a_plan_keeps_its_variants_and_names_what_it_skips(tree, serve):
    add_card(tree)
    configure(tree, serve("print(0)", "print(42)").profile(), model_aliases={"alpha": "Alpha One"})
    repaired = {**WANTED, "model": "Alpha One", "variant": "python+terse+repair"}
    unfit = [{"model": "beta"}, {"harness": "rig"}, {"suite": "other"}, {"card_version": "0"}]
    result = follow(tree, repaired, *({**WANTED, **change} for change in unfit), repaired)
    assert (result.exit_code, result.stderr.count("Skipped 1 run")) == (0, len(unfit))
    made = [(meta["model"], meta["variant"], meta["repair_used"]) for meta in metas(tree)]
    assert made == [("alpha", repaired["variant"], used) for used in (True, False)]


def test_the_profile_that_made_a_variant_makes_it_again(tree, serve):
    add_card(tree)
    server = serve("print(42)")
    configure(tree, profiles={"cold": server.profile(), "hot": server.profile(temperature=2)})
    hot = {**WANTED, "variant": "python+hot"}
    refused = follow(tree, hot)
    assert (refused.exit_code, "--profile one of: cold, hot" in refused.stderr) == (2, True)
    follow(tree, hot, options=("--profile", "hot"))
    follow(tree, hot)
    assert [request.body["temperature"] for request in server.chats] == [2, 2]


def test_a_plan_can_call_for_an_agent(tree):
    add_card(tree)
    command = ["sh", "-c", "echo 'print(42)' > main.py"]
    write(tree / "harnesses.yaml", yaml.safe_dump({"rig": {"command": command}}))
    commit_all(tree)
    follow(tree, {**WANTED, "harness": "rig"})
    assert [(meta["harness"], meta["score"]) for meta in metas(tree)] == [("rig", 100)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("card  model  reason", (), "is no plan"),
        ('{"runs": [{"card": "answer"}]}', (), "`model` is missing"),
        ('{"format_version": 2, "runs": []}', (), "format"),
        ('{"runs": []}', ("--repeats", 2), "Leave out --repeats"),
        ('{"runs": []}', ("answer",), "Leave out CARD"),
    ],
)
def test_a_wrong_plan_is_refused(tree, text, options, message):
    result = run(tree, "--plan", write(tree / "plan.json", text), *options)
    assert (result.exit_code, message in result.stderr) == (2, True)
