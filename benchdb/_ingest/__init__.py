"""Makes a database mirror its sources."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.git import git
from benchdb._core.records import Problem
from benchdb._formats.tables.mapping import TableMapping, new_mapping
from benchdb._ingest.choices import Choices
from benchdb._ingest.job import IngestSummary, Job, PathLike
from benchdb._ingest.redaction import redacted
from benchdb._store.database import open_for_reading, writing
from benchdb._store.values import storable

__all__ = ["IngestSummary", "forget", "ingest", "reread_annotations"]


class _TakenBack(Exception):
    """Leaves a transaction, so that nothing of it is written."""


def ingest(
    sources: PathLike | Iterable[PathLike] = (),
    *,
    db: PathLike = "results.db",
    suite: str | None = None,
    rebuild: bool = False,
    progress: bool = False,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    values: Mapping[str, object] | None = None,
    words: Mapping[str, object] | None = None,
    files: str | Iterable[str] = (),
    metrics: str | Iterable[str] = (),
    history: bool = True,
    summaries: bool = True,
    dry_run: bool = False,
) -> IngestSummary:
    """Makes db mirror each source: a folder or a file, by default the current folder.

    What cannot be read is listed in the summary's problems, and removes nothing. A wrong call
    raises BenchdbError and changes nothing. With rebuild, every source that db knows and that
    still exists is read again. With progress, a terminal shows a bar. Without history, only what
    the files hold now is read. With dry_run, they are all read and nothing is written. Without
    summaries, the runs are stored and most views stay empty, which suits a scratch database.

    For tables, columns names the column of a field, values gives a field one value, words turns
    words into scores, and files picks a folder's tables by pattern. metrics are as for --metric.
    db adds these, and the suite, to what it remembers of each source.
    """
    if suite is not None and not suite.strip():
        raise BenchdbError("the suite's name is empty. Give a name, or leave it out.")
    mapping = new_mapping(files=_listed(files), columns=columns, values=values, words=words)
    choices = Choices(
        suite and storable(redacted(suite.strip())),
        None if mapping == TableMapping() else redacted(mapping),
        _listed(metrics),
    )
    named = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    for source in named:
        if not (os.path.isdir(source) or os.path.isfile(source)):
            raise InputError(source, "there is no such folder or file. Check the path.")
        if storable(real := os.path.realpath(source)) != real:
            raise InputError(storable(real), "this path is not UTF-8. Rename it.")
    return _carry_out(
        lambda job: job.ingest(named, choices, rebuild=rebuild),
        db,
        rebuild=rebuild,
        progress=progress,
        history=history,
        summaries=summaries,
        dry_run=dry_run,
    )


def forget(sources: Sequence[PathLike], *, db: PathLike) -> IngestSummary:
    """Takes sources out of db with all their history, whether or not they still exist."""
    open_for_reading(db).close()
    return _carry_out(lambda job: job.forget(sources, db), db)


def reread_annotations(db: PathLike) -> IngestSummary:
    """Applies the annotations, reviews and settings as they are now, and reads no source."""
    return forget([], db=db)


def _carry_out(
    work: Callable[[Job], IngestSummary],
    db: PathLike,
    *,
    rebuild: bool = False,
    progress: bool = False,
    history: bool = True,
    summaries: bool = True,
    dry_run: bool = False,
) -> IngestSummary:
    upgrade: list[str] = []
    is_new = history and not dry_run and not os.path.exists(db)
    with suppress(_TakenBack):
        with writing(Path(db), rebuild=rebuild, warn=upgrade.append) as connection:
            job = Job(
                connection,
                Path(os.path.realpath(db)),
                _bar if progress else _no_bar,
                is_forced=rebuild or dry_run,
                has_history=history,
                has_summaries=summaries,
            )
            summary = work(job)
            if dry_run:
                raise _TakenBack
        if history:
            job.save_cache()
    if is_new and _could_be_committed(Path(db)):
        line = f"Add {os.fspath(db)} to .gitignore: it grows too large for git."
        summary = dataclasses.replace(summary, reading=(*summary.reading, line))
    more = (Problem(path=os.fspath(db), severity="warning", message=one) for one in upgrade)
    return dataclasses.replace(summary, problems=(*more, *summary.problems))


def _could_be_committed(db: Path) -> bool:
    untracked = ("--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--", db.name)
    return bool(git(db.parent, *untracked))


def _listed(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _no_bar(steps: Iterator[None], total: int) -> Iterable[None]:
    return steps


def _bar(steps: Iterator[None], total: int) -> Iterable[None]:
    from tqdm import tqdm

    # Without its monitor thread, beside which the readers could not be forked.
    tqdm.monitor_interval = 0
    return tqdm(steps, "Reading", total, leave=False, unit=" results", disable=None)
