"""The Atom feed of detected changes (RFC 4287): one entry an event, newest first."""

import uuid
from xml.etree.ElementTree import Element

from datasette.utils.asgi import Response

from benchdb._analysis.changes.events import Event, fold
from benchdb._output.changes import event_details
from benchdb._web.pages.xml_answers import child, xml_answer
from benchdb._web.visit import MissingError, Visit

_ENTRIES = 50
_NO_RUNS_YET = "1970-01-01"


def answer(visit: Visit) -> Response:
    """Links are relative, so they hold behind a proxy and in a static copy."""
    return xml_answer(visit, lambda: _feed(visit), "application/atom+xml")


def _feed(visit: Visit) -> Element:
    suite = visit.text("suite")
    if suite and not visit.row("filters.has_suite", suite=suite, card=None):
        raise MissingError(f"There is no suite “{suite}”.")
    events = sorted(fold(visit.rows("feed.changes", suite=suite)), key=_updated, reverse=True)
    last_day = visit.rows("feed.last_day")[0]["day"] or _NO_RUNS_YET
    address = visit.links.exactly("changes.atom", {"suite": suite})

    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    child(feed, "id", _identity(address))
    child(feed, "title", f"Changes in {suite or 'benchmark results'}")
    child(feed, "updated", _updated(events[0]) if events else f"{last_day}T00:00:00Z")
    child(child(feed, "author"), "name", "benchdb")
    child(feed, "link", rel="self", href=address)
    for event in events[:_ENTRIES]:
        lead = event.lead
        entry = child(feed, "entry")
        child(entry, "id", _identity(f"{visit.links.data} {event.id}"))
        child(entry, "title", f"{lead['suite']}: {event.title} {event.figures}")
        child(entry, "updated", _updated(event))
        overview = visit.links.exactly("overview", {one: lead[one] for one in ("suite", "variant")})
        child(entry, "link", href=overview)
        child(entry, "summary", " ".join([event.sentence, *event_details(event)]))
    return feed


def _updated(event: Event) -> str:
    """A recovery updates the entry of its drop."""
    return f"{event.recovered or event.lead['date']}T00:00:00Z"


def _identity(name: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, name).urn
