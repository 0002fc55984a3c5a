"""What a published copy holds."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchdb._analysis.opening import open_results
from benchdb._analysis.published import write_published_copy


@dataclass(frozen=True, slots=True)
class Contents:
    db: Path
    transcripts: bool
    artifacts: bool

    def left_out(self) -> list[str]:
        """Of transcripts and artifacts, those that the database has and the copy lacks."""
        with closing(open_results(self.db)) as connection:
            return [
                part
                for part in ("transcripts", "artifacts")
                if not getattr(self, part)
                and connection.execute(f"select 1 from {part} limit 1").fetchone()
            ]

    def write_database(self, target: Path) -> None:
        write_published_copy(
            self.db, target, transcripts=self.transcripts, artifacts=self.artifacts
        )
