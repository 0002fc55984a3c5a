"""Which pages a static copy takes first, since a limit may cut it short."""

import heapq
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

ROUTES = "/results/-/"
_OF_A_SUITE = ("suites", "overview", "cards", "models", "failures", "judges")
_PAGES = (*_OF_A_SUITE, "model", "card", "runs", "run")
_NAMES_A_SUITE = {"suite", "variant"}
_NAMES_A_VIEW = {*_NAMES_A_SUITE, "system", "metric", "page"}
_NAMES_A_CARD = {*_NAMES_A_SUITE, "card", "version"}


class PageQueue:
    """Within a rank the suites take turns, so that a wide one cannot use up the limit."""

    def __init__(self) -> None:
        self._heap = [(0, 0, "/")]
        self._turns: dict[tuple[object, ...], int] = {}
        self._taken: Counter[tuple[int, str]] = Counter()

    def __len__(self) -> int:
        return len(self._heap)

    def add(self, address: str) -> None:
        parts = urlsplit(address)
        page, given = parts.path.removeprefix(ROUTES), dict(parse_qsl(parts.query))
        rank = _rank(page, set(given))
        suite = given.get("suite") or given.get("run", "").partition("/")[0]
        # A card and its list share a turn.
        subject = rank, suite, given.get("card") if rank == 2 else address
        if subject not in self._turns:
            self._taken[rank, suite] += 1
            self._turns[subject] = self._taken[rank, suite]
        heapq.heappush(self._heap, (rank, self._turns[subject], address))

    def pop(self) -> str:
        return heapq.heappop(self._heap)[2]


def is_page(path: str) -> bool:
    return path.startswith(ROUTES) and path.removeprefix(ROUTES) in _PAGES


def _rank(page: str, given: set[str]) -> int:
    """Suites, systems and metrics, cards with their lists, runs, and last all that is filtered."""
    if page in (*_OF_A_SUITE, "runs") and given <= _NAMES_A_SUITE:
        return 0
    if page in (*_OF_A_SUITE, "model") and given <= _NAMES_A_VIEW:
        return 1
    if page in ("card", "runs") and given <= _NAMES_A_CARD:
        return 2
    return 3 if page == "run" or given <= {*_NAMES_A_CARD, "page"} else 4
