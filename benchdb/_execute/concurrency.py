"""Works through a list of runs, several at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from tqdm import tqdm

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


async def work_through(
    items: Sequence[_Item], work: Callable[[_Item], Awaitable[_Result]], at_once: int
) -> list[_Result]:
    """The results in the items' order. After a failure, all other work has ended too."""
    remaining, results = enumerate(items), {}

    async def worker() -> None:
        for index, item in remaining:
            results[index] = await work(item)
            bar.update()

    with tqdm(total=len(items), unit="run", disable=None, leave=False) as bar:
        workers = [asyncio.create_task(worker()) for _ in range(at_once)]
        try:
            await asyncio.gather(*workers)
        except Exception:
            for each in workers:
                each.cancel()
            raise
        finally:
            await asyncio.wait(workers)
    return [results[index] for index in range(len(items))]
