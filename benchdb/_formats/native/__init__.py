"""Run folders: meta.yaml with score.md, score.json or a scorecard."""

from collections.abc import Iterator

from benchdb._cards.project import project_of
from benchdb._core.folders import Folder
from benchdb._core.records import Record
from benchdb._formats.discovery import Unit
from benchdb._formats.native.folder import RunFiles, is_run_folder, unit_files
from benchdb._formats.native.run import read_run


class NativeFormat:
    name = "native"

    def find(self, folder: Folder) -> tuple[Unit, ...]:
        if not is_run_folder(folder):
            return ()
        context = project_of(folder.scope, folder.path).digest
        return (Unit(folder.path, unit_files(folder), folder.scope, context),)

    def read(self, unit: Unit) -> Iterator[Record]:
        return read_run(RunFiles.of(unit.path, unit.files), unit.scope)


FORMAT = NativeFormat()
