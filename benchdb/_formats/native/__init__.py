"""Run folders: meta.yaml with score.md, score.json or a scorecard."""

import os
from collections.abc import Iterable

from benchdb._cards.project import project_of
from benchdb._core.folders import Folder, list_folder
from benchdb._core.records import Record
from benchdb._formats.card_units import CardUnit
from benchdb._formats.discovery import Unit
from benchdb._formats.native.folder import RunFiles, is_run_folder, stray_run, unit_files
from benchdb._formats.native.run import read_run
from benchdb._formats.side_files import side_files

# Where the tool that these folders come from sums them up.
_REPORT = "RESULTS.md"


class NativeFormat:
    name = "native"

    def find(self, folder: Folder) -> tuple[Unit, ...]:
        if is_run_folder(folder):
            project = project_of(folder.scope, folder.path)
            card = folder.path.rsplit(os.sep, 2)[-2]
            files, context = unit_files(folder), project.digest_of(card)
            return (CardUnit(folder.path, files, folder.scope, context, card, project.digest),)
        if problem := stray_run(folder):
            # It claims one file, so that whatever lies beside and below it is still read.
            return (Unit(problem.path, (problem.path,), folder.scope, problem.message),)
        if _REPORT in folder.files and b"benchmark.py report" in folder.head(_REPORT):
            return tuple(side_files(folder, [_REPORT]))
        return ()

    def read(self, unit: Unit) -> Iterable[Record]:
        if unit.files == (unit.path,):
            problem = stray_run(list_folder(os.path.dirname(unit.path), unit.scope))
            return [problem] if problem else []
        return read_run(RunFiles.of(unit.path, unit.files), unit.scope)


FORMAT = NativeFormat()
