import pytest

from benchdb._execute.probe.roles import ROLES
from benchdb._execute.record.replies import extract_code


@pytest.mark.parametrize(
    "reply",
    [
        "print(42)",
        "```\nprint(42)\n```",
        "Sure:\r\n```Python\r\nprint(42)\r\n```\r\nDone.",
        "Here you go: ```python\nprint(42)```",
        "~~~py\nprint(42)\n~~~",
        "```python\nprint(42)\n",
        "1. Save this:\n   ```python\n   print(42)\n   ```",
        "```bash\npip install nothing-at-all\n```\n```python\nprint(42)\n```",
        "```text\nthe expected output\n```\n```\nprint(42)\n```",
        "```python\nprint(42)\n```\nCall it so:\n```python\nf()\n```",
        "<think>Try\n```python\nprint(41 + 0)\n```\n</think>\nprint(42)",
    ],
)
def test_the_code_is_found(reply):
    assert extract_code(reply) == "print(42)\n"


def test_a_fence_within_a_string_is_code():
    code = 'print("```")\nprint("~~~")\n'
    assert extract_code(f"```python\n{code}```") == extract_code(code) == code


def test_thinking_that_the_template_opened_is_no_code():
    reply = "Perhaps:\n```python\nprint(41, 'a draft')\n```\n</think>\n\n```python\nprint(42)\n```"
    assert extract_code(reply) == "print(42)\n"


def test_unfinished_thinking_is_no_code():
    assert extract_code("<think>print(42)") == ""


@pytest.mark.parametrize(
    ("role", "passing", "failing"),
    [
        ("planning", ['["a"]', '```json\n["a", 1]\n```'], ["[]", "[1]", '{"a": "b"}', "1. a"]),
        ("code_generation", ["def f(): return 1"], ["def f(): pass", "def f(: return", "return 1"]),
        ("critique", ["Risky."], ["", "{}", "the " * 30]),
        ("analysis", ["One two three four five six seven eight nine ten."], ["Too short by far."]),
        ("quality", ["7", "8/10", "I give it 9.5."], ["0/10", "11", "100", "From 1 to 10: good"]),
        ("fast", ["Pong."], ["ping", "sponge"]),
    ],
)
def test_each_role_tells_an_answer_from_garbage(role, passing, failing):
    assert [reply for reply in passing + failing if ROLES[role].accepts(reply)] == passing
