"""All transcripts here are synthetic, apart from those read from the corpus."""

import json

import pytest

from benchdb._formats.transcripts import parse_transcript, read_transcript


def shape(transcript):
    return [(step.kind, step.tool, step.is_error, step.text) for step in transcript.steps]


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def totals(transcript):
    return transcript.turns, transcript.tokens_in, transcript.tokens_out, transcript.cost_usd


RENDERED = """# Transcript

**user:**
```
Count the files.
**assistant:** quoted, not said
```

**tool call (Bash):**
```
lss
```

**tool result:**
```
Exit code 127
lss: command not found
```

**Assistant**: There are three.
"""
RENDERED_STEPS = [
    ("user", None, False, "Count the files.\n**assistant:** quoted, not said"),
    ("tool_call", "Bash", False, "lss"),
    ("tool_result", "Bash", True, "Exit code 127\nlss: command not found"),
    ("assistant", None, False, "There are three."),
]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_markdown_however_it_was_saved(tmp_path, start, line_end):
    path = tmp_path / "transcript.md"
    path.write_bytes(start + RENDERED.encode().replace(b"\n", line_end))
    transcript = read_transcript(path)
    assert shape(transcript) == RENDERED_STEPS
    assert totals(transcript) == (2, None, None, None)
    assert transcript.final_text == "There are three."


@pytest.mark.parametrize(
    "label", ["**{}:** ", "**{}**: ", "**{}**\n", "## {}\n\n", "### {}:\n", "{}: ", "**{} (1):** "]
)
def test_markdown_label_styles(label):
    text = f"{label.format('USER')}Hello\n\n---\n\n{label.format('Assistant')}Hi"
    assert shape(parse_transcript(text)) == [
        ("user", None, False, "Hello"),
        ("assistant", None, False, "Hi"),
    ]


@pytest.mark.parametrize(
    "stub", ["", "\n", "# Transcript\n\n<!-- Paste it here, as in\n**user:** Hello\n-->\n"]
)
def test_an_untouched_stub_has_no_steps(stub):
    transcript = parse_transcript(stub)
    assert not transcript.steps
    assert transcript.final_text is None


@pytest.mark.parametrize("text", ["It is 4.", "# Answer\n\nIt is 4.", "# 4", '{"answer": 4}'])
def test_plain_text_is_one_answer(text):
    transcript = parse_transcript(text + "\n")
    assert shape(transcript) == [("assistant", None, False, text)]
    assert transcript.turns is None


def test_fences_inside_tool_output_do_not_hide_later_labels():
    text = "**tool result:**\n```\n```sh\nls\n```\nmore\n```\n\n**assistant:** Done"
    assert [step.kind for step in parse_transcript(text).steps] == ["tool_result", "assistant"]


def test_markdown_results_answer_calls_in_order():
    text = "**tool call (A):** 1\n**tool call (B):** 2\n**tool result:** x\n**tool error:** y"
    assert shape(parse_transcript(text))[2:] == [
        ("tool_result", "A", False, "x"),
        ("tool_result", "B", True, "y"),
    ]


def test_a_stray_byte_costs_one_character(tmp_path):
    (tmp_path / "transcript.md").write_bytes(b"**user:** caf\xe9 au lait")
    assert read_transcript(tmp_path / "transcript.md").steps[0].text == "caf\ufffd au lait"


def claude_says(message_id, block, **more):
    usage = {"input_tokens": 3, "cache_read_input_tokens": 100, "output_tokens": 1}
    message = {"id": message_id, "content": [block], "usage": usage}
    return {"message": message, "type": "assistant", **more}


def claude_result(cost=0.25, output=40, output_so_far=40, **more):
    usage = {
        "input_tokens": 6,
        "cache_creation_input_tokens": 50,
        "cache_read_input_tokens": 200,
        "output_tokens": output,
    }
    models = {"model-a": {"outputTokens": output_so_far}}
    fields = {"subtype": "success", "num_turns": 2, "result": "Done.", "modelUsage": models}
    return {"type": "result", "total_cost_usd": cost, "usage": usage, **fields, **more}


FAILED_READ = {
    "type": "tool_result",
    "tool_use_id": "t1",
    "is_error": True,
    "content": [{"type": "text", "text": "No such file"}, {"type": "image", "source": {}}],
}
CLAUDE_EVENTS = [
    {"type": "rate_limit_event"},
    {"type": "system", "subtype": "init", "model": "model-a", "claude_code_version": "9.9"},
    claude_says("m1", {"type": "thinking", "thinking": "Look first."}),
    claude_says("m1", {"type": "tool_use", "id": "t1", "name": "Read", "input": {"b": 1, "a": 2}}),
    {"type": "user", "message": {"content": [FAILED_READ]}},
    claude_says("m2", {"type": "text", "text": "Done."}),
]


def test_claude_code_stream():
    events = lines(*CLAUDE_EVENTS, claude_result(), {"type": "system", "subtype": "task_summary"})
    transcript = parse_transcript("Warning: no terminal\n" + events)
    assert shape(transcript) == [
        ("thinking", None, False, "Look first."),
        ("tool_call", "Read", False, '{"a": 2, "b": 1}'),
        ("tool_result", "Read", True, "No such file\n[image]"),
        ("assistant", None, False, "Done."),
    ]
    assert totals(transcript) == (2, 256, 40, 0.25)
    assert (transcript.final_text, transcript.error) == ("Done.", None)
    assert (transcript.model, transcript.harness_version) == ("model-a", "9.9")


def test_a_killed_claude_code_run_counts_each_response_once_and_leaves_the_rest_unknown():
    aside = claude_says("m3", {"type": "text", "text": "Aside"}, parent_tool_use_id="t1")
    transcript = parse_transcript(lines(*CLAUDE_EVENTS, aside) + '{"type": "assis')
    assert totals(transcript) == (2, 206, None, None)
    assert transcript.final_text == "Done."


@pytest.mark.parametrize(
    ("second", "cost"),
    [(claude_result(0.75, 60, output_so_far=100), 0.75), (claude_result(0.75, 60, 60), 1.0)],
    ids=["same process", "new process"],
)
def test_claude_code_cost_over_several_results(second, cost):
    assert totals(parse_transcript(lines(claude_result(), second))) == (4, 512, 100, cost)


def test_a_claude_code_error_is_no_answer():
    refusal = claude_says("m1", {"type": "text", "text": "API Error: 529"}, error="server_error")
    result = claude_result(is_error=True, result="API Error: 529")
    transcript = parse_transcript(lines(refusal, result))
    assert shape(transcript) == [("error", None, True, "API Error: 529")]
    assert (transcript.final_text, transcript.error) == (None, "API Error: 529")


def test_claude_code_json_output():
    transcript = parse_transcript(json.dumps(claude_result(), indent=2))
    assert (transcript.final_text, transcript.cost_usd) == ("Done.", 0.25)


def item(event, number, kind, **fields):
    return {"type": f"item.{event}", "item": {"id": f"item_{number}", "type": kind, **fields}}


def test_codex_events():
    lookup = {"server": "docs", "tool": "find", "arguments": {"q": "x"}}
    transcript = parse_transcript(
        lines(
            {"type": "thread.started", "thread_id": "a"},
            item("completed", 0, "reasoning", text="Plan"),
            item("started", 1, "command_execution", command="make"),
            item("completed", 1, "command_execution", command="make", exit_code=2),
            item(
                "completed", 2, "mcp_tool_call", **lookup, status="failed", error={"message": "?"}
            ),
            item("completed", 3, "agent_message", text="It fails."),
            {"type": "turn.completed", "usage": {"input_tokens": 90, "cached_input_tokens": 50}},
            {"type": "thread.started", "thread_id": "a"},
            item("started", 1, "command_execution", command="sleep 99"),
            {"type": "turn.completed", "usage": {"input_tokens": 200, "output_tokens": 30}},
        )
    )
    assert shape(transcript) == [
        ("thinking", None, False, "Plan"),
        ("tool_call", "command_execution", False, "make"),
        ("tool_result", "command_execution", True, ""),
        ("tool_call", "docs.find", False, '{"q": "x"}'),
        ("tool_result", "docs.find", True, "?"),
        ("assistant", None, False, "It fails."),
        ("tool_call", "command_execution", False, "sleep 99"),
    ]
    assert totals(transcript) == (3, 200, 30, None)


def test_a_real_codex_run_that_ends_in_an_error(corpus):
    folder = corpus / "autolens/runs/bootstrap-smoke/2026-09-26_gpt-5.6-sol_codex_2"
    events = read_transcript(folder / "transcript.jsonl")
    assert [step.kind for step in events.steps] == ["assistant", "error"]
    assert totals(events) == (1, 17229, 197, None)
    assert "usage limit" in events.error
    assert read_transcript(folder / "transcript.md").final_text == events.final_text


def test_atif_trajectory():
    calls = [
        {"tool_call_id": "1", "function_name": "read", "arguments": {"path": "a"}},
        {"tool_call_id": "2", "function_name": "shell", "arguments": {}},
    ]
    results = [
        {"source_call_id": "1", "content": "missing", "extra": {"tool_result_is_error": True}},
        {"content": [{"type": "text", "text": "$"}]},
    ]
    steps = [
        {"source": "agent", "message": "Earlier", "is_copied_context": True},
        {"source": "user", "message": "Go"},
        {
            "source": "agent",
            "message": "",
            "tool_calls": calls,
            "observation": {"results": results},
            "metrics": {"prompt_tokens": 10, "completion_tokens": 2, "cost_usd": 0.5},
        },
        {"source": "agent", "message": "Done", "metrics": {"prompt_tokens": 20}},
    ]
    stated = {"total_completion_tokens": 7}
    trajectory = {"schema_version": "ATIF-v1.6", "steps": steps, "final_metrics": stated}
    transcript = parse_transcript(json.dumps(trajectory, indent=2))
    assert shape(transcript) == [
        ("user", None, False, "Go"),
        ("tool_call", "read", False, '{"path": "a"}'),
        ("tool_call", "shell", False, "{}"),
        ("tool_result", "read", True, "missing"),
        ("tool_result", "shell", False, "$"),
        ("assistant", None, False, "Done"),
    ]
    assert totals(transcript) == (2, 30, 7, 0.5)


@pytest.mark.parametrize("exit_code", [0, 2])
@pytest.mark.parametrize("is_bundled", [True, False])
def test_atif_from_codex_marks_failures_by_exit_code(exit_code, is_bundled):
    command = {"exit_code": exit_code}
    bundled = {"tool_call_details": {"1": {"metadata": command}}}
    step = {
        "source": "agent",
        "tool_calls": [{"tool_call_id": "1", "function_name": "shell"}],
        "observation": {"results": [{"source_call_id": "1", "content": "Output"}]},
        "extra": bundled if is_bundled else {"tool_metadata": command},
    }
    transcript = parse_transcript(json.dumps({"schema_version": "ATIF-v1.7", "steps": [step]}))
    assert transcript.steps[-1].is_error is (exit_code != 0)


def test_inspect_messages():
    thoughts = [
        {"type": "reasoning", "reasoning": "c2VjcmV0", "redacted": True, "summary": "Try it"},
        {"type": "text", "text": "attachment://long"},
    ]
    call = {"id": "1", "function": "bash", "arguments": {"cmd": "attachment://command"}}
    messages = [
        {"role": "assistant", "content": "An example", "source": "input"},
        {"role": "assistant", "content": thoughts, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "", "error": {"message": "Timed out"}},
    ]
    attachments = {"long": "A long reply", "command": "ls"}
    transcript = parse_transcript(json.dumps({"messages": messages, "attachments": attachments}))
    assert shape(transcript)[1:] == [
        ("thinking", None, False, "Try it"),
        ("assistant", None, False, "A long reply"),
        ("tool_call", "bash", False, '{"cmd": "ls"}'),
        ("tool_result", "bash", True, "Timed out"),
    ]
    assert transcript.turns == 1


def test_chat_messages_one_a_line():
    call = {"function": {"name": "add", "arguments": '{"a": 1}'}}
    transcript = parse_transcript(
        lines(
            {"role": "user", "content": "Half an emoji: \ud83d"},
            {"role": "assistant", "content": None, "reasoning": "Add", "tool_calls": [call]},
            {"role": "tool", "name": "add", "content": "b is missing", "is_error": True},
            {"role": "error", "content": "HTTP 500"},
        )
    )
    assert shape(transcript) == [
        ("user", None, False, "Half an emoji: \ufffd"),
        ("thinking", None, False, "Add"),
        ("tool_call", "add", False, '{"a": 1}'),
        ("tool_result", "add", True, "b is missing"),
        ("error", None, True, "HTTP 500"),
    ]


def in_every_form(output):
    call = {"tool_call_id": "1", "function_name": "f"}
    step = {
        "source": "agent",
        "tool_calls": [call],
        "observation": {"results": [{"content": output}]},
    }
    use = {"type": "tool_use", "id": "1", "name": "f", "input": {}}
    block = {"type": "tool_result", "tool_use_id": "1", "content": output}
    yield json.dumps({"schema_version": "ATIF-v1.6", "steps": [step]})
    yield json.dumps([{"role": "tool", "name": "f", "content": output}])
    yield json.dumps(
        [{"role": "assistant", "content": [use]}, {"role": "user", "content": [block]}]
    )
    yield f"**tool call (f):** x\n\n**tool result:** {output}"


@pytest.mark.parametrize(
    ("output", "has_failed"),
    [
        ("Error: gift card balance is not enough", True),
        ('{"error": "no such order"}', True),
        ("ValueError: no seats", True),
        ("$ jq .\nbash: jq: command not found\n$", True),
        ("$ python a.py\nTraceback (most recent call last):\n  File", True),
        ("Process exited with code 2", True),
        ("Process exited with code 0", False),
        ('{"error": null, "seats": 3}', False),
        ("Error handling is described below.", False),
        ("$ grep -c error log\n0 errors", False),
    ],
)
def test_an_unmarked_failure_is_known_by_its_text(output, has_failed):
    for text in in_every_form(output):
        result = parse_transcript(text).steps[-1]
        assert (result.kind, result.tool, result.is_error) == ("tool_result", "f", has_failed), text


def test_a_transcripts_own_mark_overrules_the_text():
    shown = [{"role": "tool", "content": "Error: as the log has it", "is_error": False}]
    assert parse_transcript(json.dumps(shown)).steps[0].is_error is False


def test_tau_benchs_failed_calls(corpus):
    (path,) = (corpus / "tables/tau-bench").rglob("*.json")
    talks = (parse_transcript(json.dumps(row["traj"])) for row in json.loads(path.read_text()))
    assert sum(step.is_error for talk in talks for step in talk.steps) == 73


def test_the_thinking_in_messages_of_anthropics_api_is_no_part_of_the_reply():
    parts = [{"type": "text", "text": "Four."}, {"type": "thinking", "thinking": "Two and two."}]
    transcript = parse_transcript(json.dumps([{"role": "assistant", "content": parts}]))
    steps = [(step.kind, step.text) for step in transcript.steps]
    assert steps == [("assistant", "Four."), ("thinking", "Two and two.")]
    assert transcript.final_text == "Four."
