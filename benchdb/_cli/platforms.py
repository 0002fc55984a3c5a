"""What benchdb cannot do on every operating system."""

import sys
from importlib.util import find_spec

from benchdb._core.errors import BenchdbError


def require_posix(command: str) -> None:
    """For commands that rest on process groups, resource limits and file locks.

    Call it before importing them, which fails on Windows.
    """
    if sys.platform == "win32" or not (find_spec("fcntl") and find_spec("resource")):
        raise BenchdbError(
            f"`benchdb {command}` needs Linux or macOS, so on Windows use it in WSL."
        )
