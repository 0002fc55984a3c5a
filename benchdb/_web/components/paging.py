"""Long lists are shown a page at a time, and say so."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from benchdb._web.visit import Visit

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    # The place of the first item, from 1.
    start: int
    # None where counting would be slow.
    total: int | None
    previous: str | None
    next: str | None

    @property
    def end(self) -> int:
        return self.start + len(self.items) - 1


class Pages:
    """Where each page starts. Each holds as many items as fit."""

    def __init__(self, sizes: Iterable[int], most: int) -> None:
        self._starts, self._total, room = [0], 0, most
        for size in sizes:
            if size > room and self._total:
                self._starts.append(self._total)
                room = most
            room -= size
            self._total += 1

    def holding(self, index: int) -> int:
        return bisect_right(self._starts, index)

    def page(
        self, items: Sequence[Item], number: int, address: Callable[[int | None], str]
    ) -> Page[Item]:
        """The last page, if there are fewer. The first has no number in its address."""
        number = min(number, len(self._starts))
        start, end = [*self._starts, self._total][number - 1 : number + 1]
        previous = address(number - 1 if number > 2 else None) if number > 1 else None
        following = address(number + 1) if end < self._total else None
        return Page(items[start:end], start + 1, self._total, previous, following)


def page_of(visit: Visit, items: Sequence[Item], size: int, parameter: str = "page") -> Page[Item]:
    """The page that the address asks for; the last one if it asks for more than there are."""
    last = max(1, -(-len(items) // size))
    number = min(visit.number(parameter), last)
    offset = (number - 1) * size
    links = _neighbours(visit, parameter, number, has_more=number < last)
    return Page(items[offset : offset + size], offset + 1, len(items), *links)


def page_by_weight(
    visit: Visit, items: Sequence[Item], weights: Iterable[int], room: int, parameter: str
) -> Page[Item]:
    """As `page_of`, where items differ in size."""
    return Pages(weights, room).page(
        items, visit.number(parameter), lambda number: visit.here({parameter: number})
    )


def window(visit: Visit, size: int) -> dict[str, int]:
    """The limit and offset of a query for `fetched_page`. One row more tells if more follow."""
    return {"limit": size + 1, "offset": (visit.number("page") - 1) * size}


def fetched_page(visit: Visit, items: Sequence[Item], size: int) -> Page[Item]:
    number, has_more = visit.number("page"), len(items) > size
    offset = (number - 1) * size
    total = None if has_more or (offset and not items) else offset + len(items)
    return Page(items[:size], offset + 1, total, *_neighbours(visit, "page", number, has_more))


def _neighbours(
    visit: Visit, parameter: str, number: int, has_more: bool
) -> tuple[str | None, str | None]:
    return (
        visit.here({parameter: number - 1 if number > 2 else None}) if number > 1 else None,
        visit.here({parameter: number + 1}) if has_more else None,
    )
