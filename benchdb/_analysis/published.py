"""Copies the database for publishing, with no trace of what is left out."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from benchdb._analysis.opening import open_results
from benchdb._store.database import explained_failures

# A spare is a whole second copy of a run, and serves only a later ingest.
_DROP_SPARES = "delete from _spares;"
_DROP_ARTIFACTS = "delete from artifacts;"
# A run's remaining fields go too: other tools keep replies and program output among them.
_DROP_TRANSCRIPTS = """
delete from _texts where kind = 'transcript';
delete from _tool_use;
delete from _faults;
update runs set details = null;
"""
# A model judge must quote the run for each award, and its review retells the transcript.
_DROP_QUOTATIONS = """
create temp table quoting as select run from stack_versions where name = 'judge_model';
update rubric_scores set evidence = null where kind = 'judged' and run in quoting;
delete from _texts where kind = 'evidence' and run in quoting;
update judgement_awards set evidence = null;
update judgements set details = null;
delete from artifacts where name = 'review.md';
"""
# A delete only marks a text's words as gone, also when an earlier ingest made it.
_REBUILD_INDEX = "insert into _texts_fts (_texts_fts) values ('rebuild');"


def write_published_copy(db: Path, target: Path, *, transcripts: bool, artifacts: bool) -> None:
    """The target must not exist. The source is only read."""
    with (
        closing(open_results(db)) as source,
        tempfile.TemporaryDirectory(prefix="benchdb-") as scratch,
        closing(sqlite3.connect(Path(scratch, "copy.db"))) as copy,
    ):
        with explained_failures(db):
            source.backup(copy)
        with explained_failures(target):
            copy.execute("pragma journal_mode = off")
            copy.executescript(_DROP_SPARES)
            if not transcripts:
                copy.executescript(_DROP_TRANSCRIPTS + _DROP_QUOTATIONS)
            if not artifacts:
                copy.executescript(_DROP_ARTIFACTS)
            copy.executescript(_REBUILD_INDEX)
            # This writes live rows into fresh pages, so deleted bytes cannot come along.
            copy.execute("vacuum into ?", (str(target),))
