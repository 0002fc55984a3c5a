"""Copies the site's pages into files that any host can serve, under any path."""

import asyncio
import base64
import hashlib
import re
import tempfile
from dataclasses import dataclass
from functools import partial
from html import escape, unescape
from pathlib import Path
from string import Template
from urllib.parse import parse_qsl, urlsplit

import httpx
from datasette.app import Datasette
from tqdm import tqdm

from benchdb._analysis.published import Published
from benchdb._core.errors import BenchdbError
from benchdb._publish.contents import Contents
from benchdb._publish.order import ROUTES, PageQueue, is_page
from benchdb._publish.output import megabytes, replacing
from benchdb._publish.relinking import Relink, addresses, relinked
from benchdb._web import assets
from benchdb._web.pages.run import IMAGE_TYPES
from benchdb._web.server import SETTINGS

_NOTICE = "This is a static copy, without search, filters or comparison."
_LACKING = {
    "texts": "expected outputs and evidence",
    "transcripts": "answers and transcripts",
    "artifacts": "artifacts",
}
# A link to a page that was not copied loses its address, and keeps its place in the layout.
_PLAIN_LINKS = b"""
a:not([href]) { color: inherit; text-decoration: none !important; pointer-events: none; }
"""
_FEED, _BADGE = "changes.atom", "badge.svg"
_IMAGE_PAGE = Path(__file__).parent / "templates/image.html.txt"
_FEED_LINK = re.compile(r'<link\b[^>]*?href="(/[^"]*)"[^>]*>')
_IMAGE_ENDINGS = {content_type: ending for ending, content_type in IMAGE_TYPES.items()}
_OUTSIDE = re.compile(r"https?://|mailto:|data:|#", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class StaticCopy:
    pages: int
    # Pages that were linked to but lay past the limit.
    pages_left_out: int
    size_mb: float
    published: Published


def write_static_copy(target: Path, contents: Contents, *, max_pages: int) -> StaticCopy:
    with replacing(target, "static") as folder, tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch, "results.db")
        published = contents.write_database(database)
        crawl = _Crawl(database, folder)
        asyncio.run(crawl.fetch(max_pages))
        pages, left_out = len(crawl.policies), len(crawl.waiting)
        notice = [_NOTICE]
        if left_out:
            notice.append(f"It was cut at {pages:,} pages, so some links are plain text.")
        if lacking := [_LACKING[part] for part in published.left_out]:
            notice.append(f"It leaves out {', '.join(lacking)}.")
        crawl.relink_all(" ".join(notice))
        return StaticCopy(pages, left_out, megabytes(folder), published)


class _Crawl:
    """Fetches first and relinks afterwards, when it is known which pages the copy has."""

    def __init__(self, database: Path, folder: Path) -> None:
        metadata = {"plugins": {"benchdb": {"notice": _NOTICE, "static": True}}}
        self._site = Datasette(immutables=[str(database)], metadata=metadata, settings=SETTINGS)
        self._folder = folder
        self.waiting = PageQueue()
        self._seen = {"/"}
        # From a served address to its path in the folder.
        self._copies: dict[str, str] = {}
        # From an SVG artifact's address to a data address that holds it.
        self._embedded: dict[str, str] = {}
        # From a page's path in the folder to its Content-Security-Policy.
        self.policies: dict[str, str] = {}

    async def fetch(self, max_pages: int) -> None:
        await self._site.invoke_startup()
        for name in ("pages", "assets"):
            (self._folder / name).mkdir()
        for name in (_FEED, _BADGE):
            await self._follow(f"{ROUTES}{name}")
        with tqdm(unit=" pages", disable=None, leave=False) as progress:
            while self.waiting and len(self.policies) < max_pages:
                await self._fetch_page(self.waiting.pop())
                progress.update()

    def relink_all(self, notice: str) -> None:
        for name in self._copies.values():
            path = self._folder / name
            relink = partial(self._relink, to_top="../" * name.count("/"))
            if policy := self.policies.get(name):
                page = path.read_bytes().decode().replace(_NOTICE, escape(notice), 1)
                text = relinked(page, relink, policy=policy, embedded=self._embedded)
                path.write_bytes(text.encode())
            elif name.endswith(".atom"):
                feed = path.read_bytes().decode()
                path.write_bytes(_FEED_LINK.sub(partial(_feed_link, relink), feed).encode())

    async def _fetch_page(self, address: str) -> None:
        response = await self._get(address)
        if response is None:
            return
        name = "index.html" if address == "/" else f"pages/{_file_stem(address)}.html"
        self._keep(address, name, response.content)
        self.policies[name] = response.headers["content-security-policy"]
        for link in addresses(response.text):
            await self._follow(link.partition("#")[0])

    async def _follow(self, address: str) -> None:
        if address in self._seen:
            return
        self._seen.add(address)
        path = address.partition("?")[0]
        route = path.removeprefix(ROUTES)
        if is_page(path):
            self.waiting.add(address)
        elif route == "artifact" and (response := await self._get(address)):
            self._keep_artifact(address, response)
        elif route in (_FEED, _BADGE) and (response := await self._get(address)):
            of_one_suite = f"assets/{_file_stem(address)}{Path(route).suffix}"
            self._keep(address, route if address == path else of_one_suite, response.content)
        elif path.startswith(assets.PREFIX) and (response := await self._get(address)):
            more = _PLAIN_LINKS if path.endswith("/site.css") else b""
            self._keep(address, f"assets/{Path(path).name}", response.content + more)

    def _keep_artifact(self, address: str, response: httpx.Response) -> None:
        """A file host picks the type by the ending, so no artifact keeps one that runs scripts."""
        content_type = response.headers.get("content-type", "").partition(";")[0]
        if content_type == "image/svg+xml":
            encoded = base64.b64encode(response.content).decode()
            source = self._embedded[address] = f"data:image/svg+xml;base64,{encoded}"
            # Browsers open no data address from a link, and an SVG file could run its scripts.
            name = escape(dict(parse_qsl(urlsplit(address).query))["name"])
            page = Template(_IMAGE_PAGE.read_text("utf-8")).substitute(name=name, source=source)
            self._keep(address, f"assets/{_file_stem(address)}.html", page.encode())
            return
        other = ".bin" if b"\0" in response.content else ".txt"
        ending = _IMAGE_ENDINGS.get(content_type, other)
        self._keep(address, f"assets/{_file_stem(address)}{ending}", response.content)

    def _keep(self, address: str, name: str, content: bytes) -> None:
        (self._folder / name).write_bytes(content)
        self._copies[address] = name

    async def _get(self, address: str) -> httpx.Response | None:
        response: httpx.Response = await self._site.client.get(address)
        if response.is_server_error or (address == "/" and not response.is_success):
            raise BenchdbError(
                f"The page {address} failed with status {response.status_code}, so no copy was "
                "written. Open it under 'benchdb serve' to see why."
            )
        return response if response.is_success else None

    def _relink(self, link: str, *, to_top: str) -> str | None:
        if _OUTSIDE.match(link):
            return link
        address, mark, fragment = link.partition("#")
        copy = self._copies.get(address)
        return copy and f"{to_top}{copy}{mark}{fragment}"


def _feed_link(relink: Relink, link: re.Match[str]) -> str:
    """Relative to the feed, as Atom allows. An entry needs a link, so the home page stands in."""
    address = relink(unescape(link[1])) or relink("/") or ""
    return re.sub(r'href="[^"]*"', lambda _: f'href="{escape(address)}"', link[0])


def _file_stem(address: str) -> str:
    """Readable, the same in every copy, and distinct on a file system that ignores case."""
    parts = urlsplit(address)
    words = " ".join([parts.path.removeprefix(ROUTES), *dict(parse_qsl(parts.query)).values()])
    slug = re.sub(r"[^a-z0-9]+", "-", words.lower())[:80].strip("-")
    return f"{slug}-{hashlib.sha256(address.encode()).hexdigest()[:10]}"
