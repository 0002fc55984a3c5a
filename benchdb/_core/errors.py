"""Mistakes that a user can mend. Each message gives the cause and the remedy."""

import os


class BenchdbError(Exception):
    """A call that cannot be carried out."""


class InputError(BenchdbError):
    """A file that cannot be read as it is."""

    def __init__(self, path: str | os.PathLike[str], message: str, line: int | None = None) -> None:
        super().__init__(path, message, line)
        self.path = os.fspath(path)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.message}"


class NothingToIngest(InputError):
    """A source that holds no card and no result."""


class CommandFailed(BenchdbError):
    """The call was right, but a program that it started failed."""
