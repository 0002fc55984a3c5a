"""Finds runs by their text, and systems and cards by name."""

from dataclasses import replace

from benchdb._analysis.search import hits
from benchdb._web.components import matches
from benchdb._web.components.paging import page_of
from benchdb._web.visit import Row, Visit

_PAGE_SIZE = 25


def build(visit: Visit) -> Row:
    query, found = (visit.text("q") or "").strip(), matches.matches(visit)
    page = page_of(visit, found.texts, _PAGE_SIZE)
    names = {"query": query, "suite": visit.text("suite")}
    return {
        **names,
        "asked": matches.asked(visit),
        "kinds": list(matches.KINDS),
        "suites": [row["suite"] for row in visit.rows("run.suites")],
        "total": found.total,
        "hits": replace(page, items=visit.call(hits, query, page.items)),  # type: ignore[arg-type]
        "cards": visit.rows("search.cards", names) if query else [],
        "models": visit.if_allowed(visit.rows, "search.models", names) if query else [],
    }
