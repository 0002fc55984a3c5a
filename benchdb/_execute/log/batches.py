"""benchdb.batch: appends each result to a file of its own under runs/."""

import datetime as dt
import hashlib
import json
import os
import sys
import threading
import warnings
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from benchdb._core.credentials import is_credential, without_credentials
from benchdb._core.git import git
from benchdb._core.settings import find_settings, load_settings
from benchdb._execute.record.environment import read_environment
from benchdb._execute.record.folders import folder_name, runs_folder, unique_mark
from benchdb._execute.run.secrets import redact
from benchdb._formats.log_lines import FORMAT_VERSION, MARK, checked_row, checked_start

# POSIX appends in one step, for threads and processes alike. Windows seeks, and then writes.
_APPENDING = threading.Lock() if os.name == "nt" else nullcontext()
# Shorter values, such as POSTGRES_PASSWORD=postgres, are also ordinary words.
_SHORTEST_SECRET = 16


@dataclass
class Batch:
    """An open log. It holds no file open, so threads and worker processes may share it."""

    name: str
    path: Path
    # The tree in which `benchdb ingest` finds it.
    root: Path
    _secrets: list[str] = field(repr=False)
    _is_closed: bool = False

    def log(self, card: str | int, **fields: Any) -> None:
        """Records one run of a card. A bad value raises ValueError, and writes nothing.

        The fields are metrics, prompt, answer, expected, contexts, reason, error, tags, cluster,
        transcript, cost_usd, duration_s, tokens_in, tokens_cached, tokens_out, version and
        details; and model, harness, setup and variant, where they differ from the batch's.
        """
        if self._is_closed:
            raise ValueError(f"The batch {self.name} is closed. Log inside its `with` block.")
        row = checked_row({"card": card, **fields})
        self._append(row | {"card": safe_name(row["card"])})

    def close(self) -> None:
        """Marks the batch as finished. A `with` block does so unless an exception ends it."""
        if not self._is_closed:
            self._append({MARK: "end"})
            self._is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()

    def _append(self, line: Mapping[str, Any], mode: str = "a+b") -> None:
        text = redact(json.dumps(_without_keys(line), ensure_ascii=False), self._secrets)
        data = text.encode(errors="replace") + b"\n"
        with _APPENDING, open(self.path, mode, buffering=0) as file:
            if size := file.tell():
                file.seek(size - 1)
                # Half a row from a writer that was killed must not take this one with it.
                data = data if file.read(1) == b"\n" else b"\n" + data
            elif MARK not in line:
                os.unlink(self.path)
                raise FileNotFoundError(f"{self.path} was deleted. Start a new batch.")
            if file.write(data) != len(data):
                raise OSError(f"{self.path} took only part of a row. Free some disk space.")


def batch(
    suite: str | None = None,
    *,
    name: str | None = None,
    model: str | None = None,
    harness: str | None = None,
    setup: str | Mapping[str, object] | None = None,
    variant: str | Mapping[str, object] | None = None,
    stack: Mapping[str, object] | None = None,
    root: str | os.PathLike[str] | None = None,
) -> Batch:
    """Starts a batch of a suite's results. Calls that give the same name make one batch.

    root is the tree to write in: by default the nearest with a benchdb.yml, else this folder.
    """
    now = dt.datetime.now(dt.UTC)
    own = {
        "id": f"{now:%Y-%m-%d}_{unique_mark()}",
        "started_at": now,
        "suite": suite,
        "batch": name,
    }
    system = {"model": model, "harness": harness, "setup": setup, "variant": variant}
    mark = {MARK: "start", "format_version": FORMAT_VERSION}
    start = checked_start({**mark, **own, **system, "stack": stack})
    settings = load_settings(root) if root else find_settings(".")
    tree = settings.root or Path(root or ".").absolute()
    environment = read_environment(tree, settings)
    for warning in environment.stack_warnings:
        warnings.warn(warning, stacklevel=2)
    commit = {"commit": environment.commit} if environment.commit else {}
    start["stack"] = {**commit, **environment.stack, **start.get("stack", {})}
    # Otherwise a gate would take two tries at a change for repeats of one, and pool them.
    if edits := environment.edits + _untracked_sources(tree):
        start["stack"]["uncommitted"] = hashlib.sha256(edits).hexdigest()[:8]
    folder = runs_folder(tree, settings) / folder_name(start.get("suite") or "logs")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{start['id']}.jsonl"
    opened = Batch(start.get("batch") or start["id"], path, tree, _secrets())
    opened._append(start, "xb")
    return opened


def safe_name(name: str) -> str:
    """Names that differ only in a key stay apart."""
    safe = without_credentials(name)
    return name if safe == name else f"{safe}~{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _without_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_keys(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_keys, value))
    return without_credentials(value) if isinstance(value, str) else value


def _untracked_sources(tree: Path) -> bytes:
    """Of the tree's modules that this process has loaded. Outside git, that is all of them."""
    files = {str(getattr(one, "__dict__", {}).get("__file__")) for one in [*sys.modules.values()]}
    own = [one for one in files if one.startswith(f"{tree}{os.sep}") and "-packages" not in one]
    listed = git(tree, "ls-files", "-z", "--", "*.py") if own else None
    tracked = {str(tree / name) for name in os.fsdecode(listed or b"").split("\0")}
    sources = b""
    for path in sorted(set(own) - tracked):
        with suppress(OSError):
            sources += Path(path).read_bytes()
    return sources


def _secrets() -> list[str]:
    """The keys in this process's variables, since a log is made to be committed."""
    return [
        value
        for name, value in os.environ.items()
        if len(value) >= _SHORTEST_SECRET and is_credential(name, value)
        if not os.path.exists(value)
    ]
