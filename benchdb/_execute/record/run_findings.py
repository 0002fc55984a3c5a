"""What can be wrong with a tree's recorded runs."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, Scope
from benchdb._core.records import Problem, Run
from benchdb._core.settings import Settings
from benchdb._execute.record.finding_runs import folders_of_runs, walk_runs
from benchdb._execute.record.findings import caught, finding
from benchdb._execute.record.recorded import RecordedRun, Trees
from benchdb._execute.record.score_sheet import differences
from benchdb._execute.record.totals import lacks_judge, no_judge
from benchdb._formats import log, scorecard
from benchdb._formats.native.folder import RunFiles, stray_run
from benchdb._formats.native.sheets import load_score_sheet

_DEFAULT_CAP_KB = 500


def artifact_cap_bytes(settings: Settings) -> int:
    return int(1000 * settings.fields.positive("artifact_cap_kb", _DEFAULT_CAP_KB))


class RunChecker:
    def __init__(self, root: str, settings: Settings) -> None:
        self._scope = Scope(root, settings)
        self._trees = Trees(Path(root))
        self._cap_bytes = math.inf
        # A faulty cap is a finding of the settings.
        with suppress(InputError):
            self._cap_bytes = artifact_cap_bytes(settings)
        self.count = 0

    def findings(self) -> Iterator[Problem]:
        for folder, is_run in walk_runs(folders_of_runs(self._scope.source), self._scope):
            if not is_run:
                yield from filter(None, [stray_run(folder)])
                yield from self._of_other_files(folder)
                continue
            self.count += 1
            yield from caught(self._of_run(self._trees.open(folder.path)))

    def _of_other_files(self, folder: Folder) -> Iterator[Problem]:
        """A weighted review needs no meta.yaml, and nor does a log."""
        for reader in (scorecard.FORMAT, log.FORMAT):
            for unit in reader.find(folder):
                try:
                    for record in reader.read(unit):
                        self.count += isinstance(record, Run)
                        yield from [record] if isinstance(record, Problem) else ()
                except InputError as error:
                    self.count += 1
                    yield Problem.of(error)

    def _of_run(self, recorded: RecordedRun) -> Iterator[Problem]:
        files = recorded.files
        yield from self._over_cap(files)
        run, problems = recorded.read()
        yield from problems
        if run.status != "scored":
            return
        meta = recorded.meta
        had_conversation = not (files.is_weighted or run.is_oracle or meta.text("kind") == "probe")
        is_too_large = any(problem.path in files.transcripts for problem in problems)
        if had_conversation and not run.steps and not is_too_large:
            message = (
                "is scored but has no transcript. "
                "Save the conversation beside it, as transcript.md or transcript.jsonl."
            )
            yield finding(files.meta, meta.line("status"), message)
        if files.score_md and lacks_judge(run):
            yield no_judge(meta)
        if files.score_md and (card := recorded.card):
            rows = load_score_sheet(files.score_md).rows
            yield from differences(files.score_md, rows, card)

    def _over_cap(self, files: RunFiles) -> Iterator[Problem]:
        sizes = {path: os.path.getsize(path) for path in files.artifacts}
        total = sum(sizes.values())
        if total > self._cap_bytes:
            message = (
                f"is the largest of this run's artifacts, which take {-(-total // 1000)} KB "
                f"against a cap of {self._cap_bytes / 1000:g} KB. "
                "Shrink or delete some, or raise `artifact_cap_kb` in benchdb.yml."
            )
            yield finding(max(sizes, key=sizes.__getitem__), None, message)
