"""What happens to a unit's records between its reader and the store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from benchdb._core.questions import Question, Reading
from benchdb._core.records import Problem, Record
from benchdb._formats.discovery import Format, Unit
from benchdb._ingest.evaluations import Outline, Stamp
from benchdb._ingest.reading import read_unit
from benchdb._ingest.redaction import redacted
from benchdb._ingest.walk import Found
from benchdb._store.writer import UnitContent


@dataclass(slots=True)
class Remarks:
    """What reading a file showed, besides its records."""

    outline: Outline = field(default_factory=Outline)
    readings: list[Reading] = field(default_factory=list)
    question: Question | None = None


@dataclass(frozen=True)
class _Prepared:
    """Stands as the format of a unit, and dates and outlines that format's records."""

    name: str
    format: Format
    records: Iterable[Record] | None
    stamp: Stamp | None
    remarks: Remarks | None

    def read(self, unit: Unit) -> Iterator[Record]:
        try:
            for record in self.format.read(unit) if self.records is None else self.records:
                if isinstance(record, Reading):
                    yield from self._noted(redacted(record), unit)
                    continue
                if self.remarks:
                    self.remarks.outline.add(record)
                if stamped := self.stamp.on(record) if self.stamp else record:
                    yield stamped
        except Question as question:
            if self.remarks:
                self.remarks.question = question
            raise

    def _noted(self, reading: Reading, unit: Unit) -> Iterator[Problem]:
        if self.remarks:
            self.remarks.readings.append(reading)
        for sentence in reading.disagreements:
            yield Problem(path=unit.path, severity="warning", message=sentence)


def prepared(
    found: Found,
    records: Iterable[Record] | None = None,
    stamp: Stamp | None = None,
    remarks: Remarks | None = None,
) -> UnitContent:
    """records are the unit's, where they were read already."""
    reader = _Prepared(found.format.name, found.format, records, stamp, remarks)
    return read_unit(found._replace(format=reader))  # type: ignore[arg-type]
