"""Claude Code and Codex themselves, started by the shipped harnesses.yaml, on a mock API."""

import shutil
from importlib.resources import files

import pytest
import yaml

from benchdb._formats.transcripts import read_transcript
from tests.running.agent_apis import SERVED, anthropic, responses
from tests.running.servers import status
from tests.running.support import add_card, everything_written, only_meta, run
from tests.support import commit_all, write

BUILT_IN = files("benchdb._execute.run") / "harnesses.yaml"
KEY = "made-up-key-0123456789"
PATCH = (
    "apply_patch <<'END'\n*** Begin Patch\n*** Add File: main.py\n+print(42)\n*** End Patch\nEND"
)


@pytest.fixture
def start(tree, serve, monkeypatch):
    def call(name, *script, **card):
        harness = yaml.safe_load(BUILT_IN.read_text())[name]
        if shutil.which(harness["command"][0]) is None:
            pytest.skip(f"{name} is not installed; .ci/run says how")
        server = serve(*script)
        address = f"http://127.0.0.1:{server.port}"
        # Any other traffic would come here too, and be refused.
        settings = {"HTTPS_PROXY": address, "HTTP_PROXY": address, "NO_PROXY": "127.0.0.1"}
        if name == "codex":
            harness["command"].insert(2, f"--config=openai_base_url={address}/v1")
        else:
            settings["ANTHROPIC_BASE_URL"] = address
        harness["set_env"] = {**harness.get("set_env", {}), **settings}
        monkeypatch.setenv(harness["env"][0], KEY)
        add_card(tree, **card)
        write(tree / "harnesses.yaml", yaml.safe_dump({name: harness}))
        commit_all(tree)
        result = run(tree, "answer", "--harness", name, "--model", "sonnet")
        assert result.exit_code in (0, 1), result.stderr
        assert server.tunnels == []
        assert KEY not in everything_written(tree)
        return only_meta(tree), server

    return call


def totals(meta):
    return [meta["run"][f"tokens_{kind}"] for kind in ("in", "cached", "out")]


def call_ids(root):
    steps = read_transcript(next(root.glob("runs/*/*/transcript.jsonl"))).steps
    return [(step.kind, step.call_id) for step in steps if step.kind.startswith("tool")]


def test_claude_code_is_recorded_with_its_subagent_and_the_model_that_answered(tree, start):
    errand = {"description": "Look", "prompt": "Look around.", "run_in_background": False}
    turns = [("Bash", {"command": "echo 'print(42)' > main.py"}), ("Agent", errand), "No.", "Done."]
    meta, server = start("claude-code", *map(anthropic, turns))
    assert (meta["score"], meta["model"], meta["stack"]["served_model"]) == (100, "sonnet", SERVED)
    assert meta["stack"]["claude-code"][0].isdigit()
    assert (len(server.chats), totals(meta)) == (4, [400, 240, 80])
    assert call_ids(tree)[:2] == [("tool_call", "toolu_1"), ("tool_result", "toolu_1")]


def test_codex_can_patch_and_cannot_search_the_web(tree, start):
    # Within a longer command, Codex leaves the patch to the helper program that it makes.
    turns = [("exec_command", {"cmd": f"command -v apply_patch || exit\n{PATCH}"}), "Done."]
    meta, server = start("codex", *map(responses, turns))
    assert (meta["score"], totals(meta)) == (100, [200, 120, 40])
    assert meta["stack"]["codex"][0].isdigit()
    assert "web_search" not in [tool["type"] for tool in server.chats[0].body["tools"]]
    [(_, called), (_, answered)] = call_ids(tree)
    assert called == answered is not None


@pytest.mark.parametrize(
    ("name", "draft"),
    [
        ("claude-code", anthropic(("Bash", {"command": "echo 'print(0)' > main.py"}))),
        ("codex", responses(("exec_command", {"cmd": "echo 'print(0)' > main.py"}))),
    ],
)
def test_an_api_that_fails_half_way_is_an_error(start, name, draft):
    refusal = status(400, '{"error": {"message": "Your credit balance is too low"}}')
    meta, _ = start(name, draft, refusal)
    assert (meta["status"], "balance is too low" in meta["reason"]) == ("error", True)
