"""The cards of a suite, and which of them are worth keeping."""

from collections import Counter

from benchdb._web.components import standings
from benchdb._web.components.filters import read_filters
from benchdb._web.components.paging import page_of
from benchdb._web.components.versions import about
from benchdb._web.pages.empty import empty
from benchdb._web.visit import Row, Visit

_PAGE_SIZE = 100


def build(visit: Visit) -> Row:
    filters = read_filters(visit)
    if filters is None:
        return empty(visit, None)
    cards = standings.cards(visit, standings.scope_of(filters))
    health, standing = visit.text("health"), visit.text("standing")
    chosen = [
        card
        for card in cards
        if health in (None, card["health"]) and standing in (None, card["standing"])
    ]
    page = page_of(visit, chosen, _PAGE_SIZE)
    return {
        "filters": filters,
        "cards": page,
        "about": about(visit, page.items),
        "total": len(cards),
        "counts": {name: Counter(card[name] for card in cards) for name in ("health", "standing")},
    }
