"""One question for each role, and what its reply must be. Code is parsed and never run.

These are the probe's card: a change to a question or a test needs a new VERSION.
"""

import ast
import json
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass

from benchdb._execute.record.replies import extract_code

VERSION = 1
# The reply is cut at a few tokens, so that every model does the same work.
LATENCY_QUESTION = "Count from one to twenty in words."
LATENCY_TOKENS = 16
EMBEDDING_TEXT = "The quick brown fox jumps over the lazy dog."

_WORD = re.compile(r"[(\"'“*_]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)\"'”*_.,;:!?]*")
_SCALE = re.compile(r"(?i)\b(?:0|1|one) ?(?:to|and|-|–) ?(?:10|ten)\b|(?:/|out of) ?(?:10|ten)\b")
_NUMBER = re.compile(r"(?<![\w.-])\d{1,2}(?:\.\d+)?(?![\w%]|\.\d)")


@dataclass(frozen=True, slots=True)
class Role:
    question: str
    wanted: str
    accepts: Callable[[str], bool]


def _is_plan(reply: str) -> bool:
    try:
        steps = json.loads(extract_code(reply, "json", "plan.json"))
    except (ValueError, RecursionError):
        return False
    return isinstance(steps, list) and any(isinstance(s, str) and s.strip() for s in steps)


def _is_function(reply: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(extract_code(reply))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return any(
        isinstance(inner, ast.Return)
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        for inner in ast.walk(node)
    )


def _is_prose(reply: str, least_words: int) -> bool:
    """Mostly words, and not one word over and over, which is how a corrupt model talks."""
    tokens = reply.lower().split()
    words = [token for token in tokens if _WORD.fullmatch(token)]
    is_varied = len(set(words)) >= min(len(words) / 2, 5)
    return len(words) >= least_words and 2 * len(words) >= len(tokens) and is_varied


def _holds_rating(reply: str) -> bool:
    """Repeating the question's scale is no rating."""
    return any(1 <= float(number) <= 10 for number in _NUMBER.findall(_SCALE.sub(" ", reply)))


ROLES = {
    "planning": Role(
        "List three steps to add a unit test. Reply with only a JSON array of strings.",
        "a JSON array with a string",
        _is_plan,
    ),
    "code_generation": Role(
        "Write a Python function that returns the sum of two numbers. Reply with only the code.",
        "code that defines a function with a return",
        _is_function,
    ),
    "critique": Role(
        "In one sentence, name a weakness of this plan: release the change without testing it.",
        "prose",
        lambda reply: _is_prose(reply, 1),
    ),
    "analysis": Role(
        "In two sentences, explain why a cache makes a program faster.",
        "prose of ten words or more",
        lambda reply: _is_prose(reply, 10),
    ),
    "quality": Role(
        "Rate this code from 1 to 10, and reply with only the number: def add(a, b): return a + b",
        "a rating from 1 to 10",
        _holds_rating,
    ),
    "fast": Role(
        "Reply with this one word: pong",
        "the word that was asked for",
        lambda reply: bool(re.search(r"(?i)\bpong\b", reply)),
    ),
}
