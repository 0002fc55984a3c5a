"""What a review is of, from the keys at the top of its evidence."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass

from benchdb._core.reading.fields import Fields
from benchdb._core.reading.values import is_unknown


@dataclass(frozen=True, slots=True, kw_only=True)
class Subject:
    branch: str | None
    # The code that the branch rewrites. Reviews of different code are never pooled.
    name: str | None
    harness: str | None
    judge: str | None
    date: dt.date | None
    stack: Mapping[str, str]


def read_subject(about: Fields) -> Subject:
    versions = about.section("refs") if about.is_section("refs") else {}
    timing = about.section("timing") if about.is_section("timing") else Fields()
    if timing.is_section("environment"):
        versions = {**timing.section("environment").section("stack"), **versions}
    return Subject(
        branch=about.text("branch"),
        name=about.text("subject", "lecture"),
        harness=about.text("harness"),
        judge=about.text("judge"),
        date=about.date("date"),
        stack={
            name: version
            for name, version in versions.items()
            if isinstance(version, str) and not is_unknown(version)
        },
    )
