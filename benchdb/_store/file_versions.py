"""Keeps which versions each result file went through. Their content is never kept here."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Version:
    # The start of the id that git gives this content.
    content: str
    # In seconds since 1970: of the commit, else of the file's last change.
    time: float
    commit: str | None = None
    # Counted from 1; 0 until that is decided. Appending and correcting keep the number.
    evaluation: int = 0
    is_rerun: bool = False
    # Another file that holds the same evaluation, and is read in its place.
    copy_of: str | None = None
    # Checksums of the systems that were not run again, and the content whose rows those still are.
    left_over: Sequence[int] = ()
    left_from: str | None = None
    # How much of what may pass as a correction the small changes of later days have used up.
    drift: float = 0


class StoredOutline(NamedTuple):
    content: str
    labels: str
    checksums: bytes


class FileVersions:
    """By each file's path relative to the database."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.of = {
            path: [Version(*one) for one in json.loads(versions)]
            for path, versions in connection.execute("select path, versions from _file_versions")
        }

    def put(self, path: str, versions: list[Version]) -> None:
        if self.of.get(path) != versions:
            self.of[path] = versions
            rows = [[getattr(one, field.name) for field in fields(one)] for one in versions]
            self._db.execute(
                "insert into _file_versions (path, versions) values (?1, ?2) "
                "on conflict (path) do update set versions = ?2",
                (path, json.dumps(rows)),
            )

    def remove(self, path: str) -> None:
        del self.of[path]
        self._db.execute("delete from _file_versions where path = ?", (path,))

    def rename(self, old: str, new: str) -> None:
        self.of[new] = self.of.pop(old)
        self._db.execute("update _file_versions set path = ? where path = ?", (new, old))

    def outline(self, path: str, content: str) -> StoredOutline | None:
        row = self._db.execute(
            "select content, labels, checksums from _file_versions where path = ? and content = ?",
            (path, content),
        ).fetchone()
        return StoredOutline(*row) if row else None

    def put_outline(self, path: str, outline: StoredOutline) -> None:
        self._db.execute(
            "update _file_versions set content = ?, labels = ?, checksums = ? where path = ?",
            (*outline, path),
        )
