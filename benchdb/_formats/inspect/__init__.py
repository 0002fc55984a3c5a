"""Inspect's logs, as .json or .eval. Each log is a unit."""

import re
from collections.abc import Iterator

from benchdb._core.folders import Folder
from benchdb._core.records import Record
from benchdb._formats.discovery import Unit, file_unit
from benchdb._formats.inspect.log import read_log

_HEAD_BYTES = 4096
_FIRST_MEMBER = re.compile(
    rb"PK\x03\x04.{26}(?:_journal/|header\.json|samples/[^/]*?_epoch_)", re.DOTALL
)
# Listings such as logs.json hold whole headers too, but under the names of their files.
_FIRST_FIELD = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:version|status|eval|error)"')
_SPECIFICATION = re.compile(rb'"eval"\s*:\s*\{.*?"(?:run_id|task_id|created)"', re.DOTALL)
_STATUS = re.compile(rb'\s*\{\s*"version"\s*:\s*\d+,\s*"status"\s*:\s*"(?:sta|suc|can|err)')
_DEFAULT_NAME = re.compile(r"\d{4}-\d\d-\d\dT.*_[A-Za-z0-9]{22}\.json")


class InspectFormat:
    name = "inspect"

    def find(self, folder: Folder) -> Iterator[Unit]:
        for name in folder.files:
            if name.lower().endswith((".eval", ".json", ".zip")) and _is_log(folder, name):
                yield file_unit(folder, name)

    def read(self, unit: Unit) -> Iterator[Record]:
        return read_log(unit)


def _is_log(folder: Folder, name: str) -> bool:
    """A log that is cut short counts too, so that it is reported and not passed over."""
    head = folder.head(name, _HEAD_BYTES)
    if _FIRST_MEMBER.match(head) or (_FIRST_FIELD.match(head) and _SPECIFICATION.search(head)):
        return True
    if name.lower().endswith(".eval"):
        return b"PK".startswith(head[:2]) or head.startswith(b"version https://git-lfs")
    is_cut_short = len(head) < _HEAD_BYTES and not head.rstrip().endswith((b"}", b"]"))
    return is_cut_short and bool(_STATUS.match(head) or _DEFAULT_NAME.fullmatch(name))


FORMAT = InspectFormat()
