"""One colour and one symbol for each system: the same on every page, unless two would clash."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

# Legible on both the light and the dark background.
_COLOURS = (
    "#2f6fdb",
    "#e07b1a",
    "#1a9a77",
    "#c8478f",
    "#7f5fe0",
    "#b08d00",
    "#1b9bc0",
    "#d1493f",
    "#6f8f1f",
    "#94745b",
)
# SVG paths within about ±1. There is no triangle, since the pages use those for rises and drops.
# Seven shapes and ten colours give 70 pairs before one repeats.
_SHAPES = (
    "M-.95,0A.95,.95 0 1 0 .95,0A.95,.95 0 1 0 -.95,0Z",
    "M-.82,-.82H.82V.82H-.82Z",
    "M0,-1.15L1.15,0L0,1.15L-1.15,0Z",
    "M-.36,-1H.36V-.36H1V.36H.36V1H-.36V.36H-1V-.36H-.36Z",
    "M0,-1.2L.35,-.42L1.2,-.33L.56,.24L.74,1.08L0,.65L-.74,1.08L-.56,.24L-1.2,-.33L-.35,-.42Z",
    "M-.5,-1L0,-.5L.5,-1L1,-.5L.5,0L1,.5L.5,1L0,.5L-.5,1L-1,.5L-.5,0L-1,-.5Z",
    "M-.95,-.95H.95L.2,0L.95,.95H-.95L-.2,0Z",
)


class Style(NamedTuple):
    colour: str
    shape: str


GREY = Style("#8a8f98", _SHAPES[0])


class Styles(dict[str, Style]):
    """Given out in the order in which systems first ran, so a new one recolours no other."""

    def __init__(self, systems: Iterable[str]) -> None:
        super().__init__(
            (system, Style(_COLOURS[place % len(_COLOURS)], _SHAPES[place % len(_SHAPES)]))
            for place, system in enumerate(systems)
        )

    def __missing__(self, system: str) -> Style:
        return GREY

    def tell_apart(self, systems: Sequence[str]) -> None:
        """Gives each of the first a colour of its own. All others are grey."""
        first = systems[: len(_COLOURS)]
        owners = {self[system].colour: system for system in reversed(first) if self[system] != GREY}
        free = (colour for colour in _COLOURS if colour not in owners)
        for system in first:
            if system not in owners.values():
                self[system] = Style(next(free), self[system].shape)
        self.update(dict.fromkeys(self.keys() - first, GREY))
