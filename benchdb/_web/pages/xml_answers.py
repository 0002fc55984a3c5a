"""Answers a request with an XML document, in which users' text stays text."""

from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, tostring

from datasette.utils.asgi import Response

from benchdb._core.text_tables import plain
from benchdb._web.visit import MissingError, Visit

_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def xml_answer(visit: Visit, build: Callable[[], Element], content_type: str) -> Response:
    try:
        with visit.transaction():
            root = build()
    except MissingError as error:
        return Response.text(str(error), status=404, headers=dict(_HEADERS))
    document = tostring(root, encoding="utf-8", xml_declaration=True)
    return Response(document, headers=dict(_HEADERS), content_type=f"{content_type}; charset=utf-8")


def child(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    element = SubElement(
        parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    )
    if text is not None:
        # XML has no way to write control characters, or these two.
        element.text = plain(text).translate({0xFFFE: None, 0xFFFF: None})
    return element
