import json
from random import Random

import pytest

from benchdb._formats.transcripts import parse_transcript
from tests.imports.fuzzing import read_all, with_odd_bytes, with_odd_values
from tests.imports.support import figure, log, members, sample, trial, write_archive, write_job
from tests.support import write

SEED = 1
ROUNDS = 100
USAGE = {"input_tokens": 9, "output_tokens": 2, "total_tokens": 11, "total_cost": 0.1}
CALL = {"id": "1", "tool_call_id": "1", "function": "f", "function_name": "f", "arguments": {}}
BLOCKS = [
    {"type": "tool_use", "id": "1", "name": "f", "input": {"a": 1}},
    {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "x"}]},
    {"type": "reasoning", "reasoning": "x"},
]
ITEM = {"id": "1", "type": "mcp_tool_call", "tool": "f", "result": {"content": []}, "error": None}
TRAJECTORY_STEP = {
    "source": "agent",
    "message": "x",
    "tool_calls": [CALL],
    "observation": {"results": [{"source_call_id": "1", "content": "x"}]},
    "metrics": {"prompt_tokens": 1, "cost_usd": 0.1},
}
TRANSCRIPTS = [
    [
        {"type": "assistant", "message": {"id": "1", "content": BLOCKS, "usage": USAGE}},
        {"type": "result", "subtype": "success", "usage": USAGE, "total_cost_usd": 1},
    ],
    [
        {"type": "thread.started", "thread_id": "1"},
        {"type": "item.completed", "item": ITEM},
        {"type": "turn.completed", "usage": USAGE},
        {"type": "turn.failed", "error": {"message": "x"}},
    ],
    [{"schema_version": "ATIF-v1.6", "steps": [TRAJECTORY_STEP]}],
    [{"role": "assistant", "content": BLOCKS, "tool_calls": [CALL]}, {"role": "tool", "error": {}}],
]
MARKDOWN = (
    b"# T\n<!-- x -->\n**user:**\n```\na\n```\n\n## Tool call (f)\nb\n**tool_result**: c\n---\n"
)


def rich_log():
    scores = {"match": {"value": 1, "explanation": "x"}, "rubric": {"value": {"style": "C"}}}
    first = sample(
        1,
        None,
        scores=scores,
        choices=["a", "b"],
        model_usage={"acme/model-a": USAGE},
        attachments={"x": "long"},
        started_at="2026-03-01T10:00:01Z",
        completed_at="2026-03-01T10:00:02Z",
    )
    return log(
        [first, sample(2, 0.5, error={"message": "x"}, limit={"type": "token"})],
        figures=[figure(0.75, params={"a": 1}), figure(1, name="style", scorer="rubric")],
        headline={"scorer": "match", "metric": "accuracy"},
        task_args={"shots": [1], "env": {"A": "long-value"}},
        model_roles={"grader": {"model": "acme/model-j"}},
        packages={"inspect_ai": "0.3.200"},
    )


def test_odd_values_in_a_log(tmp_path):
    random, runs = Random(SEED), 0
    for _ in range(ROUNDS):
        write(tmp_path / "log.json", json.dumps(with_odd_values(rich_log(), random)))
        runs += read_all(tmp_path)
    assert runs > ROUNDS


@pytest.mark.parametrize("method", ["deflate", "zstd"])
def test_odd_bytes_in_an_archive(tmp_path, method):
    path = write_archive(tmp_path / "log.eval", members(rich_log()), method)
    sound, random, runs = path.read_bytes(), Random(SEED), 0
    for _ in range(ROUNDS):
        path.write_bytes(with_odd_bytes(sound, random))
        runs += read_all(tmp_path)
    assert runs < ROUNDS


def test_odd_values_in_a_job(tmp_path):
    timing = {"started_at": "2026-03-01T10:00:00Z", "finished_at": "2026-03-01T10:00:09Z"}
    step = {
        "step_name": "one",
        "agent_result": {"n_input_tokens": 1, "cost_usd": 0.1},
        "agent_execution": timing,
        "verifier_result": {"rewards": {"reward": 1}},
    }
    agent = {"kwargs": {"effort": "low"}, "skills": ["a"], "mcp_servers": [{"name": "b"}]}
    first = trial("a", 1, exception="KeyError", step_results=[step], config={"agent": agent})
    trials = [first, trial("b", {"reward": 0, "style": 1}, model="model-b")]
    folders = write_job(tmp_path, trials, metrics={"model-a": [{"mean": 1}]})
    sound = {path: path.read_text() for path in (f / "result.json" for f in [tmp_path, *folders])}
    random, runs = Random(SEED), 0
    for _ in range(ROUNDS):
        path = random.choice(list(sound))
        write(path, json.dumps(with_odd_values(json.loads(sound[path]), random)))
        runs += read_all(tmp_path)
        write(path, sound[path])
    assert runs > ROUNDS


def test_any_text_is_a_transcript():
    random = Random(SEED)
    for _ in range(ROUNDS):
        damaged = [with_odd_values(events, random) for events in TRANSCRIPTS]
        texts = ["\n".join(map(json.dumps, events)) for events in damaged]
        for text in (*texts, with_odd_bytes(MARKDOWN, random).decode(errors="replace")):
            steps = parse_transcript(text).steps
            "".join(step.text for step in steps).encode()
            assert all(step.tool for step in steps if step.kind.startswith("tool"))
