"""Spreads the reading of many units over forked processes, and keeps their order."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from benchdb._core.errors import BenchdbError

_Result = TypeVar("_Result")
_WORTH_FORKING = 400
_CHUNK = 32
# Enough to keep the readers busy while the writer inserts, and few enough to bound the memory.
_CHUNKS_UNDER_WAY = 16
# More readers than this only wait for the one writer.
_MOST_WORKERS = 4
_task: Callable[[slice], list[Any]]


def in_order(task: Callable[[slice], list[_Result]], count: int) -> Iterator[_Result]:
    """The task's results for slices of range(count). Workers inherit it, so it need not pickle."""
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    workers = min(len(os.sched_getaffinity(0)), _MOST_WORKERS) if can_fork else 1
    # Forking beside another thread could copy a lock that nobody will release.
    if count < _WORTH_FORKING or workers < 2 or threading.active_count() > 1:
        for index in range(count):
            yield from task(slice(index, index + 1))
        return
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (task,))
    pending: deque[Future[list[_Result]]] = deque()
    try:
        for start in range(0, count, _CHUNK):
            pending.append(pool.submit(_work, slice(start, start + _CHUNK)))
            if len(pending) > _CHUNKS_UNDER_WAY:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool as error:
        raise BenchdbError(
            "a reading process was killed, most likely for lack of memory. Nothing was changed."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(task: Callable[[slice], list[Any]]) -> None:
    global _task
    _task = task
    # The collector would otherwise touch, and so copy, every page inherited from the parent.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(part: slice) -> list[Any]:
    return _task(part)
