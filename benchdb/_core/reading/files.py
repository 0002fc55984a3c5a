"""Bytes, text and JSON from files. Whatever goes wrong is an InputError."""

import json
import math
import os
import re
import stat
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.reading.limits import KB, MAX_JSON_BYTES, MAX_TYPED_BYTES, MB

FilePath = str | os.PathLike[str]

# Opening a pipe that has no writer would otherwise wait for ever.
OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile(r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)")


def read_bytes(path: FilePath, limit: int = MAX_TYPED_BYTES) -> bytes:
    """The content of a regular file of at most limit bytes."""
    try:
        with open(
            path, "rb", buffering=0, opener=lambda name, _: os.open(name, OPEN_FLAGS)
        ) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise InputError(path, "is not a regular file. Put a file in its place.")
            if status.st_size > limit:
                raise too_large(path, limit)
            return file.readall()
    except OSError as error:
        message = f"cannot be read: {error.strerror}. Check its path and permissions."
        raise InputError(path, message) from error


def too_large(path: FilePath, limit: int) -> InputError:
    size = f"{limit / MB:g} MB" if limit >= MB else f"{limit / KB:g} KB"
    return InputError(path, f"is larger than the limit of {size}. Shorten or split it.")


def decode(data: bytes, path: FilePath) -> str:
    """UTF-8, UTF-16 or Windows-1252 as text, without a byte-order mark and with Unix line ends."""
    # The library takes longer over a meta.yaml than parsing it does.
    text = data.decode() if data.isascii() else _in_first_encoding(data, path)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _in_first_encoding(data: bytes, path: FilePath) -> str:
    from charset_normalizer import from_bytes

    # Any text is plausible, so the first of these encodings that fits is taken.
    found = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=math.inf,
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise InputError(path, "is not text in a known encoding. Save it as UTF-8.")
    return str(found)


def read_text(path: FilePath, limit: int = MAX_TYPED_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def refuse_conflict_markers(text: str, path: FilePath, first_line: int = 1) -> None:
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (marker := _CONFLICT_MARKER.search(text)):
        message = "has a merge-conflict marker. Keep one side and delete the marker lines."
        raise InputError(path, message, first_line + text.count("\n", 0, marker.start()))


def read_json(path: FilePath, limit: int = MAX_JSON_BYTES) -> Any:
    return parse_json(read_bytes(path, limit), path)


def parse_json(data: bytes | str, path: FilePath, **hooks: Any) -> Any:
    """Plain JSON values. Hooks go to json.loads."""
    text = data if isinstance(data, str) else decode(data, path)
    if _SURROGATE_ESCAPE.search(text):
        # Tools that shorten output cut emoji in half, and SQLite cannot store the half.
        text = _LONE_SURROGATE.sub(lambda match: r"\ufffd" if match[1] else match[0], text)
    try:
        return json.loads(text, **hooks)
    except json.JSONDecodeError as error:
        refuse_conflict_markers(text, path)
        raise _json_error(error, path) from error
    except RecursionError as error:
        raise InputError(path, "is nested too deeply to read. Flatten it.") from error
    except ValueError as error:
        raise InputError(path, "holds a number with thousands of digits. Shorten it.") from error


def read_json_lines(path: FilePath) -> list[Any]:
    text = read_text(path, MAX_JSON_BYTES)
    values = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            values += [parse_json(line, path)] if line.strip() else []
        except InputError as error:
            raise InputError(path, error.message, number) from error
    return values


def _json_error(error: json.JSONDecodeError, path: FilePath) -> InputError:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    line = error.lineno
    if not before and not after:
        cause = "it is empty. Restore the file."
    elif "trailing comma" in error.msg or (before.endswith(",") and after.startswith(("}", "]"))):
        cause = "a comma follows the last item. Delete it."
        line = line if after.startswith(",") else before.count("\n") + 1
    elif after.startswith(("//", "/*", "#")):
        cause = "JSON has no comments. Delete this one."
    elif after.startswith("```"):
        cause = "it has a Markdown fence around it. Delete the fence."
    else:
        place = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        cause = f"{place}. Mend that place, or restore the file."
    return InputError(path, f"is not valid JSON: {cause}", line)
