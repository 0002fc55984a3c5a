"""Names a call's batch, and finds the runs that it holds already."""

import datetime as dt
import fcntl
import json
import os
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchdb._cards.hashes import fingerprint
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.reading.fields import load_yaml
from benchdb._execute.record.folders import metas_of
from benchdb._execute.record.recorded import Trees
from benchdb._execute.run.agenda import Agenda
from benchdb._execute.run.summary import RunSummary, score_of

_NOTES = Path(".benchdb-cache", "unfinished")
_ENTRY_KEYS = ("model", "harness", "profile", "suite", "benchmark", "card_hash", "variant", "setup")


@dataclass(frozen=True, slots=True)
class Batch:
    name: str
    may_have_runs: bool
    # While this file exists, the same call takes the batch up again.
    note: Path


def new_batch_name(prefix: str) -> str:
    return f"{prefix}-{dt.datetime.now(dt.UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}"


def find_batch(agenda: Agenda) -> Batch:
    """The batch that was asked for, else the one that this same call left unfinished."""
    call = [agenda.request.batch, sorted((entry.who, entry.what) for entry in agenda.entries)]
    note = agenda.root / _NOTES / fingerprint(json.dumps(call))
    if agenda.is_oracle:
        return Batch(agenda.request.batch or new_batch_name("oracle"), False, note)
    name = agenda.request.batch or (note.read_text(encoding="utf-8") if note.is_file() else None)
    return Batch(name or new_batch_name("run"), bool(name), note)


@contextmanager
def locked(batch: Batch) -> Iterator[None]:
    """The lock goes with the process, however that ends."""
    batch.note.parent.mkdir(parents=True, exist_ok=True)
    (batch.note.parent / ".gitignore").write_text("*\n", encoding="utf-8")
    with batch.note.open("a", encoding="utf-8") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = "The same call is running already. Wait for it, or pass another --batch."
            raise BenchdbError(message) from None
        file.truncate(0)
        file.write(batch.name)
        file.flush()
        yield


def finished_runs(agenda: Agenda, batch: Batch) -> list[list[RunSummary]]:
    """For each entry, its runs in the batch. A pending run is finished, and an error is not."""
    found = defaultdict(list)
    trees = Trees(agenda.root)
    backends = {entry.who for entry in agenda.entries} if batch.may_have_runs else set()
    paths = {path for who in backends for path in metas_of(agenda.runs, *who[:2])}
    for path in sorted(paths):
        with suppress(InputError):
            meta = load_yaml(path)
            if meta.text("batch") != batch.name:
                continue
            run, _ = trees.open(path.parent).read()
            if run.status != "error":
                reason = meta.text("reason")
                summary = RunSummary(
                    path=os.path.relpath(path.parent, agenda.root),
                    status=run.status,
                    score=score_of(run),
                    failure=reason and meta.text("error_category"),
                    reason=reason,
                    cost_usd=run.cost_usd,
                    is_new=False,
                )
                key = (*map(meta.text, _ENTRY_KEYS), run.stack.get("system_prompt"))
                found[tuple(part or "" for part in key)].append(summary)
    return [found[(*entry.who, *entry.what)] for entry in agenda.entries]
