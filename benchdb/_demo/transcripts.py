"""Made-up transcripts, in the format of Claude Code."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from benchdb._demo.cast import DemoCard

_TEST = {"command": "pytest -q"}
_TRUNCATED = "Error: tool arguments were truncated"
_MODULES = ("__init__", "cache", "decode", "encode", "filters", "pool", "resize", "server")


class _Call(NamedTuple):
    tool: str
    arguments: dict[str, str]
    output: str
    is_error: bool = False


# What the agent says, or the calls that it makes at once.
_Turn = str | list[_Call]


def short_transcript(card: DemoCard, *, tests_pass: bool, has_regressed: bool) -> str:
    edit = {"file_path": "src/app.py", "old_string": "retries = 0", "new_string": "retries = 3"}
    outcome = "24 passed" if tests_pass else "3 failed, 21 passed"
    ending = "**All tests pass.**" if tests_pass else "**Three tests still fail.**"
    turns: list[_Turn] = [
        "I will run the tests, then edit `src/app.py`.",
        [_Call("Bash", _TEST, "24 passed in 1.9s")],
        *[[_Call("Edit", edit, _TRUNCATED, True)]] * (2 * has_regressed),
        [_Call("Edit", edit, "src/app.py has been updated")],
        [_Call("Bash", _TEST, outcome, not tests_pass)],
        f"I changed `src/app.py`. {ending}",
    ]
    return _lines(card, turns)


def blocked_transcript(card: DemoCard) -> str:
    refusal = _Call("Bash", _TEST, "OSError: [Errno 30] Read-only file system: '/work'", True)
    return _lines(card, ["I will run the tests.", [refusal], [refusal], "I cannot write here."])


def long_transcript(card: DemoCard) -> str:
    """An agent that searches for long, loses its edits to a broken client, and gives up."""
    turns: list[_Turn] = ["I will read each module, starting with resizer/__init__.py."]
    for attempt, module in enumerate(_MODULES * 2):
        path = f"resizer/{module}.py"
        source = f"def {module.strip('_')}(image):\n    _seen.append(image)\n    return image"
        edit = {"file_path": path, "old_string": "_seen.append(image)", "new_string": "pass"}
        notes = f"docs/{module}.md"
        turns += [
            [
                _Call("Read", {"file_path": notes}, f"File does not exist: {notes}", True)
                if attempt in (1, 4)
                else _Call("Grep", {"pattern": "_seen", "path": path}, f"{path}:2"),
                _Call("Read", {"file_path": path}, source),
            ],
            f"{path} keeps every image in `_seen`. That may be the leak.",
            [_Call("Edit", edit, _TRUNCATED, True)]
            if attempt % 3 == 2
            else [_Call("Edit", edit, f"{path} has been updated")],
            [_Call("Bash", {"command": "python measure.py"}, f"peak: {900 - 7 * attempt} MB")],
        ]
    turns += [
        [_Call("Bash", {"command": "pytest -v"}, _failing_log(), True)],
        "Memory still grows, and **three tests fail**. Several of my edits did not apply.",
    ]
    return _lines(card, turns)


def _failing_log() -> str:
    """Long, with the cause at its end, where a test runner puts it."""
    passed = [f"tests/test_resize.py::test_size_{number} PASSED" for number in range(21)]
    noise = [f"WARNING resizer.pool: buffer {number} was not released" for number in range(90)]
    failed = [
        f"FAILED tests/test_memory.py::test_{name} - assert 795 < 200"
        for name in ("one_image", "many_images", "after_an_error")
    ]
    return "\n".join([*passed, *noise, *failed, "3 failed, 21 passed in 41.2s"])


def _lines(card: DemoCard, turns: Iterable[_Turn]) -> str:
    return "".join(f"{json.dumps(event)}\n" for event in _events(card, turns))


def _events(card: DemoCard, turns: Iterable[_Turn]) -> Iterator[dict[str, Any]]:
    def message(role: str, **block: Any) -> dict[str, Any]:
        return {"type": role, "message": {"role": role, "content": [block]}}

    yield message("user", type="text", text=f"{card.task}. (This transcript is synthetic.)")
    for place, turn in enumerate(turns):
        if isinstance(turn, str):
            yield message("assistant", type="text", text=turn)
            continue
        calls = {f"call-{place}-{number}": call for number, call in enumerate(turn)}
        for key, call in calls.items():
            yield message(
                "assistant", type="tool_use", id=key, name=call.tool, input=call.arguments
            )
        for key, call in calls.items():
            result = {"tool_use_id": key, "content": call.output, "is_error": call.is_error}
            yield message("user", type="tool_result", **result)
