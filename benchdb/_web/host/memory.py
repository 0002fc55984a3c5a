"""Keeps the few answers that are slow to work out, until the database's file changes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")
_MOST_ANSWERS = 64
_answers: OrderedDict[Hashable, Any] = OrderedDict()
# A comparison holds its runs, which on a wide suite take 40 MB.
_MOST_LARGE_ANSWERS = 2
_large_answers: OrderedDict[Hashable, Any] = OrderedDict()
_lock = threading.Lock()


def state_of(connection: Any) -> Hashable:
    """Equal only while the content is. Call it within a transaction, which holds off writers."""
    connection.execute("select 1 from sqlite_master limit 1").fetchall()
    path = connection.execute("pragma database_list").fetchone()[2]
    files = [file for file in (Path(path), Path(f"{path}-wal")) if file.exists()]
    return path, *(
        (s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, files)
    )


def remembered(key: Hashable, work: Callable[[], Result], *, is_large: bool = False) -> Result:
    answers, most = (_large_answers, _MOST_LARGE_ANSWERS) if is_large else (_answers, _MOST_ANSWERS)
    with _lock:
        if key in answers:
            answers.move_to_end(key)
            return answers[key]  # type: ignore[no-any-return]
    answer = work()
    with _lock:
        answers[key] = answer
        if len(answers) > most:
            answers.popitem(last=False)
    return answer
