"""The search that an address names. Its page and the pages of its runs read it alike."""

from benchdb._analysis.search import Matches, search
from benchdb._web.visit import Row, Visit

# From each choice on the page to the kinds of text that it covers.
KINDS = {
    "input": "prompt contexts",
    "answer": "answer",
    "expected": "expected",
    "transcript": "transcript",
    "evidence": "evidence reason",
    "notes": "notes",
}


def asked(visit: Visit) -> Row:
    return {name: visit.text(name) for name in ("q", "suite", "in")}


def matches(visit: Visit) -> Matches:
    given = asked(visit)
    return visit.remembered(_matches, given["q"] or "", given["suite"], KINDS.get(given["in"]))


def neighbours(visit: Visit, run: str) -> Row:
    """The run's place among those that match, and the addresses of those on either side."""
    found = matches(visit)
    runs = list(dict.fromkeys(run for _, run in found.texts))
    place = runs.index(run) if run in runs else len(runs)
    previous, following = (
        visit.links.page("run", asked(visit), run=runs[at]) if 0 <= at < len(runs) else None
        for at in (place - 1, place + 1)
    )
    return {"total": found.total, "previous": previous, "next": following}


def _matches(visit: Visit, query: str, suite: str | None, kinds: str | None) -> Matches:
    return visit.call(search, query, suite, kinds)
