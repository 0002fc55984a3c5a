"""Keeps the full-text index in step with _texts, with no trace of a deleted text."""

import sqlite3

_COMMAND = "insert into _texts_fts (_texts_fts) values (?)"
# Taking a text out costs about as much as putting it in.
_SHARE_WORTH_REBUILDING = 1 / 3


class SearchIndex:
    """Other statements make the index write out its buffer, so it is changed in long stretches."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        # Texts up to this id are in the index. A new text's id comes after the last.
        self._last_indexed = self._last_id()
        self._deleted = 0

    def _last_id(self) -> int:
        return int(self._db.execute("select coalesce(max(id), 0) from _texts").fetchone()[0])

    def note_added(self) -> None:
        if not self._deleted:
            self._add_new()

    def _add_new(self) -> None:
        # Row by row: one statement for them all would write out the buffer too.
        new = self._db.execute("select id, text from _texts where id > ?", (self._last_indexed,))
        self._db.executemany("insert into _texts_fts (rowid, text) values (?, ?)", new)
        self._last_indexed = self._last_id()

    def delete(self, condition: str, given: str) -> None:
        """Deletes texts from _texts now, and from the index at the end."""
        self._db.execute("create temp table if not exists deleted (id integer primary key, text)")
        self._deleted += self._db.execute(
            f"insert into deleted select id, text from _texts where {condition} and id <= ?",
            (given, self._last_indexed),
        ).rowcount
        self._db.execute(f"delete from _texts where {condition}", (given,))
        self._last_indexed = min(self._last_indexed, self._last_id())

    def finish(self) -> None:
        if not self._deleted:
            return
        (texts,) = self._db.execute("select count(*) from _texts").fetchone()
        if self._deleted > texts * _SHARE_WORTH_REBUILDING:
            self._db.execute(_COMMAND, ("rebuild",))
            self._last_indexed = self._last_id()
        else:
            self._db.executemany(
                "insert into _texts_fts (_texts_fts, rowid, text) values ('delete', ?, ?)",
                self._db.execute("select id, text from deleted"),
            )
            gone = "select text from deleted except select text from _texts where id > ? limit 1"
            has_lost_text = self._db.execute(gone, (self._last_indexed,)).fetchall()
            self._add_new()
            if has_lost_text:
                # The index only marks a text's words as gone, until its segments are merged.
                self._db.execute(_COMMAND, ("optimize",))
        self._db.execute("delete from deleted")
        self._deleted = 0
