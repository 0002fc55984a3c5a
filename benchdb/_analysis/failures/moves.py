"""Which causes came, grew or went between two sets of runs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

# In standard errors of a difference of two Poisson rates.
_CLEAR_GROWTH = 2.0
# Rare causes come and go all the time. Beside one this many times larger, they are left out.
_DWARFED = 8


@dataclass(frozen=True, slots=True)
class CauseMove:
    cause: str
    # How many runs had it, and of how many.
    before: int
    after: int
    kind: Literal["new", "grew", "gone"]
    runs_before: int
    runs_after: int


def cause_moves(
    before: Mapping[str, int], runs_before: int, after: Mapping[str, int], runs_after: int
) -> list[CauseMove]:
    """Those that came or grew, then those that went, each with the largest move first.

    Sides may differ in size, so a cause is new or gone only if, at its rate on one side, the
    other side would have shown it at least once.
    """
    if not (runs_before and runs_after):
        return []
    # Where many more runs fail, a cause that is missing may only be hidden behind an earlier fault.
    totals = (sum(runs for cause, runs in side.items() if cause) for side in (before, after))
    may_be_hidden = _has_grown(*totals, runs_before=runs_before, runs_after=runs_after)
    moves = []
    for cause in filter(None, {*before, *after}):
        old, new = before.get(cause, 0), after.get(cause, 0)
        rise = new / runs_after - old / runs_before
        kind: Literal["new", "grew", "gone"]
        if not old and new * runs_before >= runs_after:
            kind = "new"
        elif not new and old * runs_after >= runs_before and not may_be_hidden:
            kind = "gone"
        elif _has_grown(old, new, runs_before=runs_before, runs_after=runs_after):
            kind = "grew"
        else:
            continue
        move = CauseMove(cause, old, new, kind, runs_before, runs_after)
        moves.append((kind == "gone", -abs(rise), cause, move))
    largest = min((size for _, size, _, _ in moves), default=0)
    return [move for _, size, _, move in sorted(moves) if size * _DWARFED < largest]


def _has_grown(old: int, new: int, *, runs_before: int, runs_after: int) -> bool:
    error = math.sqrt((old + new) / (runs_before * runs_after))
    return new / runs_after - old / runs_before > _CLEAR_GROWTH * error
