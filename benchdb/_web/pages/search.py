"""Finds words in transcripts, evidence and notes, and cards and models by name."""

from benchdb._analysis.search import search
from benchdb._web.components.paging import fetched_page, window
from benchdb._web.visit import Row, Visit

_PAGE_SIZE = 25
_KINDS = ("transcript", "evidence", "notes")


def build(visit: Visit) -> Row:
    query, suite, kind = (visit.text("q") or "").strip(), visit.text("suite"), visit.text("in")
    kinds = (kind,) if kind in _KINDS else _KINDS
    hits = visit.call(search, query, suite=suite, kinds=kinds, **window(visit, _PAGE_SIZE))
    names = {"query": query, "suite": suite}
    return {
        **names,
        "kind": kind,
        "suites": [row["suite"] for row in visit.rows("run.suites")],
        "hits": fetched_page(visit, hits, _PAGE_SIZE),
        "cards": visit.rows("search.cards", names) if query else [],
        "models": visit.if_allowed(visit.rows, "search.models", names) if query else [],
    }
