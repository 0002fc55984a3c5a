"""A scripted stand-in plays the agent."""

import json
import uuid

import psutil
import pytest
import yaml

from benchdb._core.processes import Finished, Limits
from benchdb._execute.run.agents import cut_short
from benchdb._formats.transcripts import parse_transcript
from tests.running.support import add_card, everything_written, ingested, metas, only_meta, run
from tests.support import benchdb, commit_all, write

CHECKS = {
    "has_answer": {"file": "result.json", "contains": "answer", "gate": True},
    "right": {"file": "result.json", "json": "answer", "equals": 42},
    "plotted": {"exists": "artifacts/*.svg"},
}
ANSWER = "json.dump({'answer': 42}, open('result.json', 'w'))\n"
PLOT = "os.mkdir('artifacts'); open('artifacts/plot.svg', 'w').write('<svg/>')\n"
PROMPT = "Find the answer; $(touch x) {model} `id`."


def add_oneshot(root, **fields):
    front = yaml.safe_dump({"id": "find", "version": 1, "checks": CHECKS, **fields})
    write(root / "cards/find/card.md", f"---\n{front}---\n## Prompt\n\n```\n{PROMPT}\n```\n")


def say(*events):
    return "".join(f"print({json.dumps(event)!r}, flush=True)\n" for event in events)


@pytest.fixture
def start(tree):
    def call(script, *options, card="find", harness=None):
        agent = write(tree.parent / "agent.py", "import json, os, subprocess, sys, time\n" + script)
        settings = {"command": ["python3", str(agent), "{model}", "{prompt}"], **(harness or {})}
        write(tree / "harnesses.yaml", yaml.safe_dump({"stand-in": settings}))
        commit_all(tree)
        write(tree / "uncommitted.txt", "")
        return run(tree, card, "--harness", "stand-in", "--model", "alpha", *options)

    return call


def delivered(root):
    [path] = root.glob("runs/find/*stand-in_*/result.json")
    return json.loads(path.read_text())


def test_success_keeps_transcript_totals_and_artifacts(tree, start):
    add_oneshot(tree)
    usage = {"input_tokens": 5, "cache_read_input_tokens": 95, "output_tokens": 7}
    events = say(
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Found it."}]}},
        {"type": "result", "total_cost_usd": 0.25, "num_turns": 3, "usage": usage},
    )
    assert start(ANSWER + PLOT + events).exit_code == 0
    [row] = ingested(tree)
    assert (row["harness"], row["score"], row["variant"]) == ("stand-in", 100, "")
    assert (row["tokens_in"], row["tokens_out"], row["cost_usd"], row["turns"]) == (100, 7, 0.25, 3)
    assert "Found it." in ingested(tree, "select text from transcripts")[0]["text"]
    assert any(r["name"].endswith("plot.svg") for r in ingested(tree, "select name from artifacts"))


@pytest.mark.parametrize(
    ("script", "score", "kind"),
    [
        (ANSWER, 50, "below_full_marks"),
        (PLOT + "open('result.json', 'w').write('{}')", 0, "gate_failed"),
        (PLOT + "print('Shall I go on?')", 0, "no_result"),
        ("print('Working.'); sys.exit(3)", 0, "no_result"),
        ("open('result.json', 'w').write('{')", 0, "no_result"),
        ("os.symlink(sys.argv[0], 'result.json')", 0, "no_result"),
    ],
)
def test_the_score_is_the_mean_metric_or_zero(tree, start, script, score, kind):
    add_oneshot(tree)
    write(tree / "result.json", '{"answer": 42}')
    assert start(script).exit_code == 0
    assert only_meta(tree)["error_category"] == kind
    assert [(row["status"], row["score"]) for row in ingested(tree)] == [("scored", score)]


@pytest.mark.parametrize("options", [(), ("--no-sandbox",)])
def test_the_budget_ends_every_process_and_scores_zero(tree, start, options):
    add_oneshot(tree, budget={"run_seconds": 1.5})
    marker = uuid.uuid4().hex
    child = f"subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)', '{marker}'])\n"
    assert start(ANSWER + PLOT + child + "time.sleep(60)", *options).exit_code == 0
    assert only_meta(tree)["error_category"] == "timeout"
    assert [(row["status"], row["score"]) for row in ingested(tree)] == [("scored", 0)]
    assert not [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or ())]


@pytest.mark.parametrize(
    "script",
    [
        "sys.exit('unknown option --model')",
        say({"type": "turn.failed", "error": {"message": "401 Unauthorized"}}) + "sys.exit(1)",
    ],
)
def test_an_agent_that_never_reached_its_model_is_an_error(tree, start, script):
    add_oneshot(tree)
    assert start(script).exit_code == 1
    assert (only_meta(tree)["status"], only_meta(tree)["score"]) == ("error", None)


RETRY = {"type": "system", "subtype": "api_retry", "error_status": 529, "error": "overloaded"}
CALL = {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Bash"}]}}
TURN = {"type": "turn.started"}
RECONNECT = {"type": "error", "message": "Reconnecting... waiting for network"}
COMMAND = {"id": "item_1", "type": "command_execution", "command": "sleep 60"}
BEGUN, ENDED = ({"type": f"item.{kind}", "item": COMMAND} for kind in ("started", "completed"))
TOO_LONG = {
    "type": "result",
    "subtype": "success",
    "is_error": True,
    "result": "Prompt is too long",
}


@pytest.mark.parametrize(
    ("events", "status"),
    [
        ([RETRY], "error"),
        ([CALL, RETRY], "error"),
        ([RETRY, CALL], "scored"),
        ([CALL, TOO_LONG], "scored"),
        ([TURN, RECONNECT], "error"),
        ([TURN, BEGUN, RECONNECT, ENDED], "error"),
        ([TURN, RECONNECT, BEGUN], "scored"),
    ],
)
def test_a_budget_that_ends_while_the_api_is_down_is_an_error(events, status):
    """The events are as Claude Code 2.1 and Codex 0.177 print them."""
    told = parse_transcript("\n".join(map(json.dumps, events)))
    killed = Finished(exit_code=-9, stdout="", stderr="", seconds=9, overrun="timeout")
    limits = Limits(seconds=9, memory_mb=9, output_kb=9)
    assert cut_short(killed, told, limits, has_files=True).status == status


INIT = {"type": "system", "subtype": "init"}
RESULT = {"type": "user", "message": {"content": [{"type": "tool_result"}]}}


@pytest.mark.parametrize(
    ("events", "silent_seconds", "status"),
    [
        ([INIT], 8, "error"),
        ([CALL, RESULT], 8, "error"),
        ([CALL, RESULT], 0.5, "scored"),
        ([INIT, CALL], 8, "scored"),
        ([TURN], 8, "error"),
        ([TURN, BEGUN, ENDED], 8, "error"),
        ([TURN, BEGUN], 8, "scored"),
        ([{"thinking": True}], 8, "scored"),
    ],
)
def test_a_silent_api_is_an_error_and_a_silent_tool_is_not(events, silent_seconds, status):
    told = parse_transcript("\n".join(map(json.dumps, events)))
    ending = {"seconds": 9, "overrun": "timeout", "silent_seconds": silent_seconds}
    killed = Finished(exit_code=-9, stdout="", stderr="", **ending)
    limits = Limits(seconds=9, memory_mb=9, output_kb=9)
    assert cut_short(killed, told, limits, has_files=False).status == status


@pytest.mark.parametrize(("slow", "status"), [("tool", "error"), ("API", "scored")])
def test_a_late_hang_is_an_error_unless_the_api_was_always_that_slow(slow, status):
    start, call, result = (json.dumps(event) + "\n" for event in (INIT, CALL, RESULT))
    pause = 700, len(start + call if slow == "tool" else start)
    ending = {"seconds": 900, "overrun": "timeout", "silent_seconds": 200, "pauses": [pause]}
    killed = Finished(exit_code=-9, stdout=start + call + result, stderr="", **ending)
    limits = Limits(seconds=900, memory_mb=9, output_kb=9)
    assert cut_short(killed, parse_transcript(killed.stdout), limits, False).status == status


def test_an_agent_in_the_projects_node_modules_finds_its_packages(tree, start):
    add_oneshot(tree)
    write(tree / ".gitignore", "node_modules\n")
    write(tree / "node_modules/data/answer.json", '{"answer": 42}')
    script = 'cp "$(dirname "$(readlink -f "$0")")/../../data/answer.json" result.json'
    write(tree / "node_modules/made-up/bin/cli", f"#!/bin/sh\n{script}\n").chmod(0o755)
    (tree / "node_modules/.bin").mkdir()
    (tree / "node_modules/.bin/made-up-agent").symlink_to("../made-up/bin/cli")
    start("", harness={"command": ["made-up-agent"]})
    assert only_meta(tree)["score"] == 50


def test_a_container_that_inherits_nothing_still_gets_the_key(tree, start, monkeypatch):
    """bubblewrap stands in for a container engine."""
    monkeypatch.setenv("LISTED_KEY", "made-up 'key' $0123456789")
    system = [f"--ro-bind-try {name} {name}" for name in ("/usr", "/bin", "/lib", "/lib64")]
    engine = f"bwrap --clearenv {' '.join(system)} --bind {{folder}} /benchdb --chdir /benchdb/work"
    write(tree / "benchdb.yml", yaml.safe_dump({"sandbox": {"command": engine}}))
    add_oneshot(tree)
    script = 'echo "[\\"$LISTED_KEY\\", $MODE$(cat ../variables)]" > result.json'
    start(
        "", harness={"command": ["sh", "-c", script], "env": "LISTED_KEY", "set_env": {"MODE": 1}}
    )
    assert delivered(tree) == ["[redacted]", 1]


def test_the_agent_gets_the_prompt_verbatim_and_no_answers(tree, start):
    add_oneshot(
        tree,
        solution="../../reference/result.json",
        datasets=["data"],
        checks={"a": CHECKS["right"]},
    )
    write(tree / "reference/result.json", '{"answer": 42}')
    write(tree / "benchdb.yml", "hidden: [notes/*.key]\n")
    shown = ["cards/find/data/input.csv", "notes/plain.txt", "src/code.py"]
    hidden = ["runs/old/note.txt", "results.db", "RESULTS.md", "truth/x", "notes/a.key"]
    for name in shown + hidden + ["baselines/main.jsonl", "cards/find/expected.txt"]:
        write(tree / name, "")
    start(
        "files = [os.path.join(d, f)[2:] for d, _, fs in os.walk('.') for f in fs]\n"
        "log = subprocess.run(['git', 'log', '--all'], capture_output=True, text=True).stdout\n"
        f"sees = os.path.exists({str(tree)!r})\n"
        "json.dump(dict(files=files, log=log, sees=sees, argv=sys.argv), open('result.json', 'w'))"
    )
    result = delivered(tree)
    files = {name for name in result["files"] if not name.startswith(".git/")}
    assert files == {*shown, "benchdb.yml", "harnesses.yaml"}
    assert (result["log"], result["sees"]) == ("", False)
    printed = benchdb("prompt", "find", "--agent", "--root", tree).stdout
    assert result["argv"][1:] == ["alpha", printed.removesuffix("\n")]
    assert printed.startswith(PROMPT)


def test_another_checkout_can_be_the_workspace(tree, start):
    add_oneshot(tree)
    other = write(tree.parent / "other" / "answer.json", '{"answer": 42}').parent
    commit = commit_all(other)
    start("os.rename('answer.json', 'result.json')", "--workspace", other)
    assert (only_meta(tree)["score"], only_meta(tree)["stack"]["workspace"]) == (50, commit[:7])


def test_only_listed_variables_pass_and_none_is_written(tree, start, monkeypatch):
    add_oneshot(tree)
    monkeypatch.setenv("LISTED_KEY", "made-up-key-0123456789")
    monkeypatch.setenv("OTHER_KEY", "made-up-other")
    script = (
        "print(os.environ); print(os.environ, file=sys.stderr)\n"
        "json.dump({'answer': os.environ['LISTED_KEY']}, open('result.json', 'w'))"
    )
    result = start(script, harness={"env": ["LISTED_KEY"]})
    assert delivered(tree) == {"answer": "[redacted]"}
    assert "made-up-" not in everything_written(tree) + result.output


def test_artifacts_over_the_cap_are_named_and_left_out(tree, start):
    add_oneshot(tree)
    start(ANSWER + PLOT + "open('artifacts/big.bin', 'w').write('x' * 600_000)")
    assert only_meta(tree)["artifacts_left_out"] == ["artifacts/big.bin"]
    assert [path.name for path in tree.glob("runs/*/*/artifacts/*")] == ["plot.svg"]


@pytest.mark.parametrize(
    ("printed", "score"),
    [
        ("{'metrics': [{'name': 'near', 'value': answer / 168}, {'name': 'b', 'value': 1}]}", 62.5),
        ("{'gates': [{'name': 'g', 'passed': False}], 'metrics': [{'name': 'm', 'value': 1}]}", 0),
        ("{'metrics': [{'name': 'percent', 'value': answer}]}", None),
        ("{'gates': [{'name': 'g', 'passed': 'no'}]}", None),
        ("1 / 0", None),
    ],
)
def test_a_scorer_gives_gates_and_metrics(tree, start, printed, score):
    add_oneshot(tree, checks=None, scorer=["python3", "score.py"])
    scorer = "import json\nanswer = json.load(open('result.json'))['answer']\nprint('log')\n"
    write(tree / "cards/find/score.py", f"{scorer}print(json.dumps({printed}))")
    assert start(ANSWER).exit_code == (score is None)
    assert [row["score"] for row in ingested(tree)] == [score]


def test_a_solution_command_gates_the_agent(tree, start):
    add_oneshot(tree, solution=["python3", "solve.py"])
    write(tree / "cards/find/solve.py", "import json, os\n" + ANSWER)
    result = start(ANSWER + PLOT)
    assert (result.exit_code, metas(tree)) == (1, [])
    assert "its reference solution scores 50" in result.stdout
    write(tree / "cards/find/solve.py", "import json, os\n" + ANSWER + PLOT)
    assert run(tree, "find", "--oracle").exit_code == 0


def test_an_agent_can_answer_a_yaml_card(tree, start):
    add_card(tree, solution="print(42)\n")
    start("open('main.py', 'w').write('print(6 * 7)')", card="answer")
    assert (only_meta(tree)["score"], only_meta(tree)["variant"]) == (100, "python")


@pytest.mark.parametrize(
    ("harness", "message"),
    [
        ({"command": ["no-such-agent"]}, "no-such-agent is not on PATH"),
        ({"command": "agent | tee log"}, "needs a shell"),
        ({"env": ["UNSET_MADE_UP_KEY"]}, "UNSET_MADE_UP_KEY is not set"),
    ],
)
def test_a_harness_that_cannot_start_is_refused(tree, start, harness, message):
    add_oneshot(tree)
    result = start("", harness=harness)
    assert (result.exit_code, message in result.stderr, metas(tree)) == (2, True, [])


def test_a_check_that_runs_out_of_time_is_an_error(tree, start, monkeypatch):
    monkeypatch.setattr("benchdb._execute.record.check_kinds._MATCH_SECONDS", 0.2)
    add_oneshot(tree, checks={"slow": {"file": "result.json", "matches": "(a+)+b"}})
    assert start("json.dump({'a' * 60: 1}, open('result.json', 'w'))").exit_code == 1
    assert (only_meta(tree)["status"], only_meta(tree)["error_category"]) == (
        "error",
        "scorer_error",
    )


@pytest.mark.parametrize("own", [None, "stand-in: {command: [cat]}\n"])
def test_a_known_agent_needs_no_entry_in_harnesses_yaml(tree, monkeypatch, own):
    add_card(tree)
    if own:
        write(tree / "harnesses.yaml", own)
    commit_all(tree)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key-0123456789")
    result = run(tree, "answer", "--harness", "claude-code", "--model", "alpha", "--dry-run")
    assert result.exit_code == 0, result.stderr
    assert "claude-code" in result.stdout
    result = run(tree, "answer", "--harness", "claude", "--model", "alpha", "--dry-run")
    assert result.exit_code == 2
    assert "Choose from: claude-code, codex" in result.stderr
