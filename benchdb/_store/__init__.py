"""The SQLite file."""

from benchdb._core.sql import SqlFiles

sql = SqlFiles(__file__)
