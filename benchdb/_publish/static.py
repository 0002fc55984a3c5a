"""Copies the site's pages into files that any host can serve, under any path."""

import asyncio
import base64
import hashlib
import re
import tempfile
from collections import deque
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx
from datasette.app import Datasette
from tqdm import tqdm

from benchdb._core.errors import BenchdbError
from benchdb._publish.contents import Contents
from benchdb._publish.output import megabytes, replacing
from benchdb._publish.relinking import addresses, relinked
from benchdb._web import assets
from benchdb._web.pages.run import IMAGE_TYPES
from benchdb._web.server import SETTINGS

_NOTICE = "This is a static copy, without search, filters or comparison."
_ROUTES = "/results/-/"
# Pages of a lower rank are copied first, so that a limit cuts filtered lists, then runs.
_RANKS = {"overview": 0, "cards": 0, "models": 0, "card": 1, "model": 1, "run": 2, "runs": 3}
_IMAGE_ENDINGS = {content_type: ending for ending, content_type in IMAGE_TYPES.items()}
_OUTSIDE = re.compile(r"https?://|mailto:|data:|#", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class StaticCopy:
    pages: int
    # Pages that were linked to but lay past the limit.
    pages_left_out: int
    size_mb: float


def write_static_copy(target: Path, contents: Contents, *, max_pages: int) -> StaticCopy:
    with replacing(target, "static") as folder, tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch, "results.db")
        contents.write_database(database)
        crawl = _Crawl(database, folder)
        asyncio.run(crawl.fetch(max_pages))
        crawl.relink_pages()
        return StaticCopy(len(crawl.policies), crawl.pages_waiting, megabytes(folder))


class _Crawl:
    """Fetches first and relinks afterwards, when it is known which pages the copy has."""

    def __init__(self, database: Path, folder: Path) -> None:
        metadata = {"plugins": {"benchdb": {"notice": _NOTICE}}}
        self._site = Datasette(immutables=[str(database)], metadata=metadata, settings=SETTINGS)
        self._folder = folder
        self._waiting: list[deque[str]] = [deque() for _ in set(_RANKS.values())]
        self._seen = {"/"}
        # From a served address to its path in the folder, or to a data address.
        self._copies: dict[str, str] = {}
        # From a page's path in the folder to its Content-Security-Policy.
        self.policies: dict[str, str] = {}

    @property
    def pages_waiting(self) -> int:
        return sum(map(len, self._waiting))

    async def fetch(self, max_pages: int) -> None:
        await self._site.invoke_startup()
        for name in ("pages", "assets"):
            (self._folder / name).mkdir()
        self._waiting[0].append("/")
        with tqdm(unit=" pages", disable=None, leave=False) as progress:
            while self.pages_waiting and len(self.policies) < max_pages:
                await self._fetch_page(next(filter(None, self._waiting)).popleft())
                progress.update()

    def relink_pages(self) -> None:
        for name, policy in self.policies.items():
            path = self._folder / name
            relink = partial(self._relink, to_top="../" * name.count("/"))
            page = relinked(path.read_bytes().decode(), relink, policy=policy)
            path.write_bytes(page.encode())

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
        route = path.removeprefix(_ROUTES)
        if path.startswith(_ROUTES) and route in _RANKS:
            self._waiting[_RANKS[route]].append(address)
        elif path == f"{_ROUTES}artifact" and (response := await self._get(address)):
            self._keep_artifact(address, response)
        elif path.startswith(assets.PREFIX) and (response := await self._get(address)):
            self._keep(address, f"assets/{Path(path).name}", response.content)

    def _keep_artifact(self, address: str, response: httpx.Response) -> None:
        """A file host picks the type by the ending, so no artifact keeps one that runs scripts."""
        content_type = response.headers.get("content-type", "").partition(";")[0]
        if content_type == "image/svg+xml":
            encoded = base64.b64encode(response.content).decode()
            self._copies[address] = f"data:image/svg+xml;base64,{encoded}"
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
        if copy is None or copy.startswith("data:"):
            return copy
        return f"{to_top}{copy}{mark}{fragment}"


def _file_stem(address: str) -> str:
    """Readable, the same in every copy, and distinct on a file system that ignores case."""
    parts = urlsplit(address)
    words = " ".join([parts.path.removeprefix(_ROUTES), *dict(parse_qsl(parts.query)).values()])
    slug = re.sub(r"[^a-z0-9]+", "-", words.lower())[:80].strip("-")
    return f"{slug}-{hashlib.sha256(address.encode()).hexdigest()[:10]}"
