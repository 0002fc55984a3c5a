"""Finds and opens a review's evidence and its scorecard."""

import os
import re
from collections.abc import Iterable
from typing import Any

from benchdb._core.reading.fields import Fields, load_json
from benchdb._core.reading.files import FilePath
from benchdb._core.reading.values import is_unknown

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
    # Without its zero bytes, a file saved as UTF-16 is recognised, and then reported.
    return set(_KEY.findall(head.replace(b"\0", b"").lower()))


def read_subject(about: Fields) -> dict[str, Any]:
    """As fields of Run. Reviews of different code are different variants, and never pooled."""
    versions = about.section("refs") if about.is_section("refs") else {}
    timing = about.section("timing") if about.is_section("timing") else Fields()
    if timing.is_section("environment"):
        versions = {**timing.section("environment").section("stack"), **versions}
    return {
        "model": about.text("branch"),
        "variant": about.text("subject", "lecture") or "",
        "harness": about.text("harness") or "review",
        "judge": about.text("judge"),
        "date": about.date("date"),
        "stack": {k: v for k, v in versions.items() if isinstance(v, str) and not is_unknown(v)},
    }
