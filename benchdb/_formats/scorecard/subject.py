"""What a review is of, from the keys at the top of its evidence."""

from typing import Any

from benchdb._core.reading.fields import Fields
from benchdb._core.reading.values import is_unknown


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
