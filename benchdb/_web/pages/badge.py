"""A suite's badge: its leader or its one system's mean, and any drop that still stands."""

from xml.etree.ElementTree import Element

from datasette.utils.asgi import Response

from benchdb._core.wording import count
from benchdb._web.components import standings
from benchdb._web.components.filters import read_filters
from benchdb._web.pages.xml_answers import child, xml_answer
from benchdb._web.visit import Visit

_RED, _GREEN, _BLUE, _GREY, _LABEL = "#b3261e", "#1e7a3c", "#1f5fa8", "#6b6b6b", "#444"
_HEIGHT, _PADDING, _LETTER_WIDTH = 20, 7, 6.4
_LONGEST_NAME = 40


def answer(visit: Visit) -> Response:
    return xml_answer(visit, lambda: _drawn(*_message(visit)), "image/svg+xml")


def _message(visit: Visit) -> tuple[str, str, str]:
    """A label, a message and its colour. Green is for a clear lead alone."""
    # A badge is of the plain overview, whatever else its address names.
    visit.arguments = {
        key: visit.arguments[key] for key in {"suite", "variant"} & {*visit.arguments}
    }
    filters = read_filters(visit)
    if filters is None:
        return "benchdb", "no runs", _GREY
    label = " · ".join(_short(name) for name in (filters.suite, filters.variant) if name)
    rows = standings.ranking(visit, standings.scope_of(filters))
    leaders = [row for row in rows if row["rank"] == 1]
    drops = visit.rows("feed.standing_drops", filters.parameters)[0]
    measure = filters.measure
    if len(rows) == 1 and rows[0]["mean"] is not None:
        message, colour = f"{_short(measure.label.lower())} {measure.mean(rows[0])}", _BLUE
    elif leaders and measure.is_main:
        first = leaders[0]
        who = (
            _short(first["model"] or first["system"])
            if len(leaders) == 1
            else f"{len(leaders)} tie at"
        )
        message = f"{who} {measure.mean(first)}"
        colour = _GREEN if first["lead"] == "clear" else _BLUE
        message += "" if first["lead"] == "clear" or len(leaders) > 1 else ", no clear lead"
    else:
        message, colour = "nobody ranked", _GREY
    # An address that names no variant asks about the whole suite.
    if standing := drops["in_variant" if "variant" in visit.arguments else "in_suite"]:
        where = "" if standing == drops["in_variant"] else " in the suite"
        return label, f"{count(standing, 'standing drop')}{where} · {message}", _RED
    return label, message, colour


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _drawn(label: str, message: str, colour: str) -> Element:
    badge = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img", height=str(_HEIGHT))
    child(badge, "title", f"{label}: {message}")
    left = 0
    for text, fill in ((label, _LABEL), (message, colour)):
        # The text is fitted to its box, since the viewer's font is unknown.
        length = round(len(text) * _LETTER_WIDTH)
        child(badge, "rect", x=left, width=length + 2 * _PADDING, height=_HEIGHT, fill=fill)
        child(
            badge,
            "text",
            text,
            x=left + _PADDING,
            y=14,
            textLength=length,
            lengthAdjust="spacingAndGlyphs",
            fill="#fff",
            font_family="Verdana, DejaVu Sans, sans-serif",
            font_size=11,
        )
        left += length + 2 * _PADDING
    badge.set("width", str(left))
    return badge
