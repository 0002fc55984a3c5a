"""Where a review keeps its evidence and its scorecard, and how to tell them from other files."""

import os
import re
from collections.abc import Iterable
from typing import Any

from benchdb._core.reading.fields import load_json
from benchdb._core.reading.files import FilePath

EVIDENCE = "evidence.json"
SCORECARD = "scorecard.json"
# QuantEcon's scorer writes its scorecard into this sub-folder.
RESULTS = "results"

_KEY = re.compile(rb'"([\w-]+)"\s*:')


def named(names: Iterable[str], wanted: str) -> str | None:
    """The name that is the wanted one, in any letter case."""
    return max((name for name in names if name.lower() == wanted), default=None)


def find_file(folder: FilePath, wanted: str) -> str | None:
    try:
        name = named(os.listdir(folder), wanted)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return name and os.path.join(folder, name)


def load_evidence(path: FilePath) -> dict[str, Any]:
    fields = load_json(path)
    fields.refuse_later_format()
    return fields.to_data(as_typed=False)


def looks_like_evidence(head: bytes) -> bool:
    keys = _keys(head)
    return {b"card", b"branch"} <= keys or {b"quantitative", b"correctness"} <= keys


def looks_like_scorecard(head: bytes) -> bool:
    return b'"benchdb-scorecard"' in head or b"weighted_total_out_of_5" in _keys(head)


def _keys(head: bytes) -> set[bytes]:
    # Without its zero bytes, a file saved as UTF-16 is recognised, and then refused aloud.
    return set(_KEY.findall(head.replace(b"\0", b"").lower()))
