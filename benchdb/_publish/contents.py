"""What a published copy holds."""

from dataclasses import dataclass
from pathlib import Path

from benchdb._results.published import write_published_copy


@dataclass(frozen=True, slots=True)
class Contents:
    db: Path
    transcripts: bool
    artifacts: bool

    def write_database(self, target: Path) -> None:
        write_published_copy(
            self.db, target, transcripts=self.transcripts, artifacts=self.artifacts
        )
