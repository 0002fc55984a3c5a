"""Names a call's batch, and finds the runs that it holds already."""

import datetime as dt
import fcntl
import json
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.reading.fields import Fields, load_yaml
from benchdb._record.folders import slug
from benchdb._run.completions import fingerprint
from benchdb._run.plan import Plan
from benchdb._run.tasks import Task

_NOTES = Path(".benchdb-cache", "unfinished")


@dataclass(frozen=True, slots=True)
class Batch:
    name: str
    may_have_runs: bool
    # While this file exists, the same call takes the batch up again.
    note: Path

    def finish(self) -> None:
        self.note.unlink(missing_ok=True)


def new_batch_name(prefix: str) -> str:
    return f"{prefix}-{dt.datetime.now(dt.UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}"


def find_batch(plan: Plan) -> Batch:
    """The batch that was asked for, else the one that this same call left unfinished."""
    call = [plan.model, plan.harness, plan.profile, plan.request.batch]
    tasks = sorted(_task_key(plan, task) for task in plan.tasks)
    note = plan.sandbox.root / _NOTES / fingerprint(json.dumps([call, tasks]))
    earlier = note.read_text(encoding="utf-8") if plan.entrant and note.is_file() else None
    name = plan.request.batch or earlier
    return Batch(name or new_batch_name("run" if plan.entrant else "oracle"), bool(name), note)


@contextmanager
def holding(batch: Batch) -> Iterator[None]:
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


def scored_runs(plan: Plan, batch: Batch) -> list[list[tuple[Path, Fields]]]:
    """For each task, its finished runs in the batch. An error is no finished run."""
    found = defaultdict(list)
    pattern = f"*/*_{slug(plan.model)}_{slug(plan.harness)}*/meta.yaml"
    wanted = [batch.name, plan.model, plan.harness, plan.profile]
    for path in sorted(plan.runs.glob(pattern)) if batch.may_have_runs and plan.entrant else ():
        try:
            meta = load_yaml(path)
            names = [meta.text(key) for key in ("batch", "model", "harness", "profile")]
            if names == wanted and meta.number("score") is not None:
                keys = ("suite", "benchmark", "card_hash", "variant")
                found[tuple(meta.text(key) or "" for key in keys)].append((path.parent, meta))
        except InputError:
            continue
    return [found[_task_key(plan, task)] for task in plan.tasks]


def _task_key(plan: Plan, task: Task) -> tuple[str, ...]:
    return task.card.suite or "", task.card.id, task.card.card_hash, plan.variant(task)
