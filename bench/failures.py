"""Times the causes of runs that all failed, each with a different text."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import benchdb
from bench.figures import report_ratio
from bench.processes import forget
from bench.wide import card_name, model_name, write_rows
from benchdb._store import parts, writer

_SEED = 1
_MODELS = 20
_MESSAGES = (
    "AssertionError: assert '{a} {b}' == '{c}'",
    "Error: type error in src/{a}.x (decl {n}): undefined variable: show at src/a.x:{n}:3",
    'Traceback (most recent call last):\n  File "/tmp/{a}/m.py", line {n}, in f\n    x()\n'
    "ValueError: row {n} has no price",
    "Expected {n} items but the {a} list had {n}0",
)


def failing_rows(count: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(_SEED)
    words = ["".join(rng.choices("abcdefghij", k=6)) for _ in range(50_000)]
    for number in range(count):
        a, b, c = rng.choices(words, k=3)
        yield {
            "model": model_name(number % _MODELS),
            "card": card_name(number // _MODELS),
            "passed": False,
            "error": _MESSAGES[number % len(_MESSAGES)].format(a=a, b=b, c=c, n=number),
            "answer": f"It is {number}",
        }


def causes(folder: Path, count: int = 100_000) -> None:
    """In this process, which reads a single file without workers."""
    table = folder / "failing" / "failing.jsonl"
    write_rows(table, failing_rows(count))
    forget(table.parent)
    spent: list[float] = []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.perf_counter()
            found = function(*arguments)
            spent.append(time.perf_counter() - start)
            return found

        return call

    with ExitStack() as patches:
        for module, name in ((parts, "fault_of"), (writer, "apply_causes")):
            patches.enter_context(patch.object(module, name, timed(getattr(module, name))))
        start = time.perf_counter()
        benchdb.ingest(table, db=table.with_name("results.db"))
        rest = time.perf_counter() - start - sum(spent)
    if len(spent) <= count:
        raise RuntimeError("some causes were found where the timer could not see")
    report_ratio(f"Causes of {count:,} failures, against the rest", [sum(spent)], [rest], 0.1)
