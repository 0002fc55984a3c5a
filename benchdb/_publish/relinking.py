"""Rewrites one served page so that it works as a plain file."""

import json
from collections.abc import Callable, Mapping
from html import escape
from html.parser import HTMLParser
from typing import Any

# From an address on the page to the one that replaces it, or None where nothing does.
Relink = Callable[[str], str | None]
_Attributes = list[tuple[str, str | None]]


def relinked(
    page: str,
    relink: Relink,
    *,
    policy: str | None = None,
    embedded: Mapping[str, str] | None = None,
) -> str:
    """The page with new addresses and without the parts that need a server.

    A file host sends no Content-Security-Policy header of ours, so the policy goes in the page.
    An image whose address is in `embedded` gets that value as its source.
    """
    writer = _PageWriter(relink, policy, embedded or {})
    writer.feed(page)
    writer.close()
    return "".join(writer.parts)


def addresses(page: str) -> list[str]:
    """The addresses that a crawl should follow, in order."""
    found: list[str] = []
    _LinkFinder(found.append, None, {}).feed(page)
    return found


class _PageWriter(HTMLParser):
    def __init__(self, relink: Relink, policy: str | None, embedded: Mapping[str, str]) -> None:
        super().__init__(convert_charrefs=False)
        self.parts: list[str] = []
        self._relink = relink
        self._policy = policy
        self._embedded = embedded
        # The element that is being dropped, once for each of its kind that is open.
        self._dropping: list[str] = []
        self._chart_data: list[str] | None = None

    def handle_starttag(self, tag: str, attrs: _Attributes) -> None:
        self._open(tag, attrs, ending=">")

    def handle_startendtag(self, tag: str, attrs: _Attributes) -> None:
        self._open(tag, attrs, ending="/>")

    def handle_endtag(self, tag: str) -> None:
        if self._dropping:
            if tag == self._dropping[-1]:
                self._dropping.pop()
            return
        if self._chart_data is not None:
            chart = json.loads("".join(self._chart_data), object_hook=self._relinked_point)
            # Text in the data must not be able to end the script element.
            self.parts.append(json.dumps(chart, separators=(",", ":")).replace("<", "\\u003c"))
            self._chart_data = None
        self.parts.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if not self._dropping:
            (self.parts if self._chart_data is None else self._chart_data).append(data)

    def handle_entityref(self, name: str) -> None:
        self.handle_data(f"&{name};")

    def handle_charref(self, name: str) -> None:
        self.handle_data(f"&#{name};")

    def handle_decl(self, decl: str) -> None:
        self.parts.append(f"<!{decl}>")

    def _open(self, tag: str, attrs: _Attributes, ending: str) -> None:
        values = dict(attrs)
        if self._dropping or "data-live" in values:
            has_end_tag = ending == ">" and tag not in ("img", "input", "link")
            if has_end_tag and tag in (self._dropping or [tag]):
                self._dropping.append(tag)
            return
        for name in values.keys() & {"href", "src"}:
            address = values[name] or ""
            is_embedded = name == "src" and address in self._embedded
            values[name] = self._embedded[address] if is_embedded else self._relink(address)
            if values[name] is None:
                del values[name]
        written = (
            f" {name}" if value is None else f' {name}="{escape(value)}"'
            for name, value in values.items()
        )
        self.parts.append(f"<{tag}{''.join(written)}{ending}")
        if tag == "head" and self._policy:
            policy = escape(self._policy)
            self.parts.append(f'<meta http-equiv="Content-Security-Policy" content="{policy}">')
        if tag == "script" and values.get("class") == "chart-data":
            self._chart_data = []

    def _relinked_point(self, point: dict[str, Any]) -> dict[str, Any]:
        if isinstance(point.get("href"), str):
            point["href"] = self._relink(point["href"])
            if point["href"] is None:
                del point["href"]
        return point


class _LinkFinder(_PageWriter):
    """Skips links marked nofollow, which lead to every combination of filters."""

    def _open(self, tag: str, attrs: _Attributes, ending: str) -> None:
        if ("rel", "nofollow") in attrs:
            attrs = [(name, value) for name, value in attrs if name != "href"]
        super()._open(tag, attrs, ending)
