"""Times every page of a plain `datasette FILE`, over loopback."""

import socket
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import httpx

from bench.figures import report
from benchdb._store.database import open_for_reading

_REPEATS = 3
_DATASETTE_LIMIT_MS = 1000
_START_TRIES = 600
_PAGE_MS, _COMPARISON_MS, _LARGEST_KB = 200, 500, 500
_SLOWEST_SHOWN = 3


class PageTime(NamedTuple):
    name: str
    # The first visit after the file has changed, and a later one, which finds answers kept.
    milliseconds: float
    again_ms: float
    kilobytes: float
    is_complete: bool

    @property
    def target_ms(self) -> int:
        return _COMPARISON_MS if "compare" in self.name else _PAGE_MS


def time_pages(databases: Mapping[str, Path]) -> dict[str, list[PageTime]]:
    """Each page is asked of every database in turn, so the machine's slow spells hit them all."""
    times = defaultdict(list)
    with ExitStack() as servers:
        clients = {name: servers.enter_context(_served(db)) for name, db in databases.items()}
        pages = {name: _pages(db, clients[name]) for name, db in databases.items()}
        for page in dict.fromkeys(page for own in pages.values() for page in own):
            for name, client in clients.items():
                if page in pages[name]:
                    times[name].append(_time(client, databases[name], page, pages[name][page]))
    return times


def report_pages(where: str, pages: list[PageTime], *, has_target: bool, show_all: bool) -> None:
    """Without a target of time, a page must only be complete."""
    pages = sorted(pages, key=lambda page: -page.milliseconds / page.target_ms)
    met = [
        page
        for page in pages
        if page.is_complete and (page.milliseconds < page.target_ms or not has_target)
    ]
    report(f"Pages, views and queries {where}", f"{len(met)} of {len(pages)}", "all", met == pages)
    for place, page in enumerate(pages):
        if show_all or place < _SLOWEST_SHOWN or page not in met:
            figure = f"{page.milliseconds:.0f} ms, again {page.again_ms:.0f}"
            figure += "" if page.is_complete else ", cut off"
            target = f"under {page.target_ms} ms" if has_target else "no query cut off"
            report(f"  {page.name}", figure, target, page in met)
    largest = max(pages, key=lambda page: page.kilobytes)
    size, target = f"{largest.kilobytes:.0f} KB", f"at most {_LARGEST_KB} KB"
    report(f"  the largest, {largest.name}", size, target, largest.kilobytes <= _LARGEST_KB)


@contextmanager
def _served(db: Path) -> Iterator[httpx.Client]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "datasette", str(db), "--port", str(port)]
    address = f"http://127.0.0.1:{port}/{db.stem}"
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
        httpx.Client(base_url=address, timeout=120, trust_env=False) as client,
    ):
        try:
            _wait_for(client)
            yield client
        finally:
            server.terminate()


def _wait_for(client: httpx.Client) -> None:
    for _ in range(_START_TRIES):
        with suppress(httpx.ConnectError):
            client.get("/sources.json")
            return
        time.sleep(0.1)
    raise RuntimeError("Datasette did not start")


def _pages(db: Path, client: httpx.Client) -> dict[str, str]:
    with closing(open_for_reading(db)) as connection:
        names = connection.execute("select name from sqlite_master where type = 'view'")
        views = [name for (name,) in names]
        run = connection.execute("select run, suite, card from run_details limit 1").fetchone()
        models = [model for (model,) in connection.execute("select model from overall")]
        (metric,) = connection.execute(
            "select min(metric) from metrics where not is_main"
        ).fetchone()
        (days,) = connection.execute("select count(distinct date) from suite_days").fetchone()
    metadata = client.get(client.base_url.join("/-/metadata.json")).json()
    suite = {"suite": run["suite"]}

    def sides(base: str, head: str) -> tuple[str, dict[str, str]]:
        return "compare", suite | {"base": base, "head": head}

    own = {
        "overview": ("overview", {}),
        "overview of a month": ("overview", {"from": "2025-06-01", "to": "2025-06-30"}),
        "overview of all dates": ("overview", {"from": "2025-01-01", "to": "2025-12-31"}),
        **{page: (page, suite) for page in ("suites", "cards", "models", "judges", "runs")},
        "failures": ("failures", suite),
        "overview of another metric": ("overview", {"metric": metric}),
        "card": ("card", suite | {"card": run["card"]}),
        "model": ("model", suite | {"model": models[0]}),
        "runs of a model": ("runs", suite | {"model": models[0]}),
        "run": ("run", {"run": run["run"]}),
        "search for a common word": ("search", {"q": "lens"}),
        "compare two models": sides(f"model:{models[0]}", f"model:{models[1]}"),
        "compare two batches": sides("batch:2025-06-01", "batch:2025-06-08"),
    }
    # In the wide table each day has one model, so longer ranges would share no model.
    if days > len(models):
        own["compare two weeks"] = sides(
            "date:2025-06-01..2025-06-07", "date:2025-06-08..2025-06-14"
        )
        own["compare two spans of 20 days"] = sides(
            "date:2025-06-01..2025-06-20", "date:2025-07-01..2025-07-20"
        )
    return {
        **{f"page: {name}": f"/-/{page}?{urlencode(given)}" for name, (page, given) in own.items()},
        **{f"view: {view}": f"/{view}" for view in views},
        **{f"query: {name}": f"/{name}" for name in metadata["databases"][db.stem]["queries"]},
    }


def _time(client: httpx.Client, db: Path, name: str, url: str) -> PageTime:
    """The median of a few requests, which leaves out the one that loads the code."""
    responses = []
    for _ in range(_REPEATS):
        # The site keeps slow answers until the file changes.
        db.touch()
        responses.append(client.get(url))
    again_ms = 1000 * client.get(url).elapsed.total_seconds()
    is_complete = all(one.status_code == 200 and "timed out" not in one.text for one in responses)
    # A comparison that is refused is quick, and no answer.
    is_complete &= "compare" not in name or 'id="verdict"' in responses[0].text
    milliseconds = 1000 * statistics.median(one.elapsed.total_seconds() for one in responses)
    # Datasette leaves out a view's count without a word when that passes the limit.
    is_cut_off = name.startswith("view") and milliseconds >= _DATASETTE_LIMIT_MS
    kilobytes = len(responses[0].content) / 1000
    return PageTime(name, milliseconds, again_ms, kilobytes, is_complete and not is_cut_off)
