"""Harbor's job and trial folders. Each trial is a unit, and so are a job's own figures."""

import re
from collections.abc import Iterator

from benchdb._core.folders import Folder
from benchdb._core.records import Record
from benchdb._formats.discovery import Unit, Unread
from benchdb._formats.harbor import layout
from benchdb._formats.harbor.job import read_job
from benchdb._formats.harbor.trial import read_trial
from benchdb._formats.side_files import side_files

# Wrappers keep copies such as result.original.json.
_BESIDE_A_JOB = re.compile(r"(?:config|lock)(?:\.\w+)?\.json|result\.\w+\.json")


class HarborFormat:
    name = "harbor"

    def find(self, folder: Folder) -> Iterator[Unit]:
        kind = layout.kind_of(folder)
        if kind == "trial":
            yield layout.trial_unit(folder)
        elif kind == "job":
            yield layout.job_unit(folder)
            yield from side_files(folder, filter(_BESIDE_A_JOB.fullmatch, folder.files))
        elif layout.is_unfinished_trial(folder):
            # Its job warns of it.
            yield Unread(folder.path, (), folder.scope)

    def read(self, unit: Unit) -> Iterator[Record]:
        is_job = unit.path == unit.files[0]
        return read_job(unit) if is_job else read_trial(unit)


FORMAT = HarborFormat()
