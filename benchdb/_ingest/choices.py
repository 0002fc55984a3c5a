"""What a call says about its sources, which adds to what the database remembers of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchdb._formats.tables.mapping import TableMapping

# Naming one more column for these adds to the others. For any other field it is a correction.
_LISTS = frozenset({"metrics", "tags", "criteria", "stack"})
# The columns of a wide table are one or the other.
_WIDE = frozenset({"cards", "models"})


@dataclass(frozen=True, slots=True)
class Choices:
    suite: str | None = None
    mapping: TableMapping | None = None
    metrics: Sequence[str] = ()

    def mapping_after(self, remembered: str | None) -> str | None:
        if self.mapping is None or remembered is None:
            return self.mapping.to_json() if self.mapping else remembered
        old, new = TableMapping.from_json(remembered), self.mapping
        restated = {*new.columns, *new.values} | (_WIDE if _WIDE & new.columns.keys() else set())
        taken = {name for names in new.columns.values() for name in names}
        # A column that is given to another field leaves the one that it had.
        columns = {
            field: left
            for field, names in old.columns.items()
            if field not in restated or (field in _LISTS and new.columns.get(field))
            if (left := [name for name in names if name not in taken]) or not names
        }
        return replace(
            new,
            files=new.files or old.files,
            columns=columns
            | {field: [*columns.get(field, ()), *names] for field, names in new.columns.items()},
            values={key: value for key, value in old.values.items() if key not in restated}
            | new.values,
            words=old.words | new.words,
        ).to_json()
