"""Harbor's job and trial folders. Each trial is a unit, and so are a job's own figures."""

from collections.abc import Iterator

from benchdb._core.folders import Folder
from benchdb._core.records import Record
from benchdb._formats.discovery import Unit
from benchdb._formats.harbor import layout
from benchdb._formats.harbor.job import read_job
from benchdb._formats.harbor.trial import read_trial


class HarborFormat:
    name = "harbor"

    def find(self, folder: Folder) -> Iterator[Unit]:
        kind = layout.kind_of(folder)
        if kind == "trial":
            yield layout.trial_unit(folder)
        elif kind == "job":
            yield layout.job_unit(folder)

    def read(self, unit: Unit) -> Iterator[Record]:
        is_job = unit.path == unit.files[0]
        return read_job(unit) if is_job else read_trial(unit)


FORMAT = HarborFormat()
