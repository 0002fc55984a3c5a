"""Which runs count, and all that is worked out from them."""

from benchdb._core.sql import SqlFiles

sql = SqlFiles(__file__)
