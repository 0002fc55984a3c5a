"""Whether each row is scored, pending or an error."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from benchdb._core.provider_errors import is_provider_error
from benchdb._formats.tables import cells
from benchdb._formats.tables.fields import Fields
from benchdb._formats.tables.measuring import Measured

Marks = Sequence[Measured]
# An answer or a judge's reason may discuss an outage. One that reports it starts so.
_REPORT = re.compile(r"(?i)\W{0,3}([\w.]+ ){0,2}[\w.]*(error|exception|failed|http)|\d{3}\b")


class _Said(NamedTuple):
    """A row's texts that bear on its status."""

    status: str | None
    error: str | None
    outcome: str | None
    answer: str | None
    reason: str | None
    notes: str | None


def statuses(
    fields: Fields, judging: Marks, metrics: Marks, errors: str | None
) -> tuple[list[str], list[str | None]]:
    """Each row's status, which may also be `skipped`, and its outcome. errors is the mapping's."""
    size = len(judging[0].values)
    found, outcomes = ["scored"] * size, list(fields.texts("outcome"))
    has_texts = any(map(fields.columns, _Said._fields))
    columns = [fields.texts(name) for name in _Said._fields]
    for row, value in enumerate(judging[0].values):
        if value is None or has_texts:
            said = _Said(*[column[row] for column in columns])
            if cells.is_blank(said.error) or str(said.error).lower() in ("false", "0", "no"):
                said = said._replace(error=None)
            found[row], fault = _status(judging, metrics, errors, row, said)
            outcomes[row] = said.error or fault or said.outcome
    return found, outcomes


def _status(
    judging: Marks, metrics: Marks, errors: str | None, row: int, said: _Said
) -> tuple[str, str | None]:
    values = [value for one in judging if (value := one.values[row]) is not None]
    words = {cells.form_of(said.status), *(one.words.get(row) for one in judging if not values)}
    # Harnesses write a 0 for what they skip and for what never ran, and a judge's lowest mark.
    if "skipped" in words:
        return "skipped", None
    if values and errors == "failures" and "pending" not in words:
        return "scored", None
    reports = [said.reason]
    if max(values, default=0) <= 0:
        if said.error and errors == "left-out":
            return "error", None
        reports += [said.answer, said.notes]
        if fault := next(filter(is_provider_error, said[:3]), None):
            return "error", fault
    for text in reports:
        if text and _REPORT.match(text) and is_provider_error(text):
            return "error", text
    # A verdict with its own explanation is the system's failure, whatever the status calls it.
    is_explained = values and (said.notes or said.reason) and not said.error
    if ("error" in words and not is_explained) or (said.error and not values):
        return "error", None
    # A flag such as `answered` would otherwise be averaged only where it is true.
    marks = (one for one in metrics if one.column.quality or one.column.is_binary)
    has_others = any(one.values[row] is not None for one in marks)
    return "scored" if (values or has_others) and "pending" not in words else "pending", None
