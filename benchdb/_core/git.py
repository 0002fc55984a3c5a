"""Calls git for reading, without letting a repository's own settings run a program."""

import os
import re
import subprocess
from collections.abc import Iterable

# Recording and ingest write these, so a change to them says nothing about what is benchmarked.
OUTPUTS = (":(top,exclude,glob)**/runs/**", ":(top,exclude)*.db", ":(top,exclude)*RESULTS.md")
_INERT = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
# BENCHDB_EMPTY lets a caller blank a setting by --config-env, whatever characters its name has.
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "BENCHDB_EMPTY": ""}
# These would point git at the repository whose hook is running, whatever the folder.
_SET_BY_HOOKS = frozenset(
    {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
)


def git(folder: str | os.PathLike[str], *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or None where it fails, as it does outside a checkout."""
    inherited = {name: value for name, value in os.environ.items() if name not in _SET_BY_HOOKS}
    try:
        finished = subprocess.run(
            ["git", *_INERT, "-C", os.fspath(folder), *arguments],
            input=stdin,
            capture_output=True,
            env=inherited | _ENVIRONMENT,
            check=False,
        )
    except FileNotFoundError:
        return None
    return finished.stdout if finished.returncode == 0 else None


def read_blobs(folder: str, blobs: Iterable[str], limit: int) -> dict[str, bytes]:
    """The content of each blob that exists and has at most limit bytes."""
    listing = git(folder, "cat-file", "--batch-check", stdin="\n".join(blobs).encode()) or b""
    found = re.findall(r"(\w+) blob (\d+)", listing.decode())
    sizes = {blob: int(size) for blob, size in found if int(size) <= limit}
    if not sizes or not (
        out := git(folder, "cat-file", "--batch", stdin="\n".join(sizes).encode())
    ):
        return {}
    contents, end = {}, 0
    for blob, size in sizes.items():
        start = out.index(b"\n", end) + 1
        contents[blob] = out[start : start + size]
        end = start + size + 1
    return contents
