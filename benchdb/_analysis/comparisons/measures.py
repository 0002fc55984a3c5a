"""Cost and duration. They are held to a plain threshold, not a test."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Literal

import numpy as np

from benchdb._analysis.comparisons.pairing import Pair
from benchdb._analysis.comparisons.parts import Slice
from benchdb._analysis.comparisons.results import Measure
from benchdb._analysis.comparisons.sides import SideRun
from benchdb._stats.permutation import Codes, Floats

Name = Literal["cost_usd", "duration_s"]

WORDS: dict[Name, str] = {"cost_usd": "cost", "duration_s": "duration"}
# Among many cards, some are always slower by chance.
_FLAGGED_CARDS_KEPT = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class Tolerances:
    slower_percent: float = 20
    costlier_percent: float = 20
    # Those of WORDS' values that fail the gate when they are flagged.
    fail_on: Collection[str] = ()

    def percent(self, name: Name) -> float:
        return self.costlier_percent if name == "cost_usd" else self.slower_percent


DEFAULT_LIMITS = Tolerances()


def measures(pairs: Sequence[Pair], parts: Sequence[Slice], limits: Tolerances) -> list[Measure]:
    """Both over all pairs, and then each part that is flagged, with the largest rise first."""
    # Pair by pair, the base's runs and then the head's.
    sides = list(chain.from_iterable(map(attrgetter("base", "head"), pairs)))
    runs = list(chain.from_iterable(sides))
    side_of_run = np.repeat(np.arange(len(sides)), list(map(len, sides)))
    # Scope 0 holds all pairs, and each other one a part's.
    parts = [part for part in parts if len(part.pairs) < len(pairs)]
    scopes = [pairs, *map(attrgetter("pairs"), parts)]
    scope = np.repeat(np.arange(len(scopes)), list(map(len, scopes)))
    position = dict(zip(map(id, pairs), range(len(pairs)), strict=True))
    member = np.array([position[id(pair)] for pair in chain.from_iterable(scopes)])

    found = []
    for name in WORDS:
        if all(amount is None for amount in map(attrgetter(name), runs)):
            continue
        by_pair = _means(runs, name, side_of_run).reshape(-1, 2)
        is_recorded = ~np.isnan(by_pair.sum(axis=1))[member]
        if not is_recorded.any():
            continue
        within, own = scope[is_recorded], member[is_recorded]
        number = np.maximum(np.bincount(within, minlength=len(scopes)), 1)
        before, after = (np.bincount(within, side[own], len(scopes)) / number for side in by_pair.T)
        # A duration of 0 was too short for its clock, while a cost of 0 is a fact.
        is_flagged = (after > 0) & (after >= before * (1 + limits.percent(name) / 100 - 1e-8))
        is_flagged &= (before > 0) | (name == "cost_usd")
        flagged = np.flatnonzero(is_flagged[1:]) + 1
        flagged = flagged[np.argsort(before[flagged] / after[flagged], kind="stable")].tolist()
        groups = [index for index in flagged if "card" not in parts[index - 1].fields]
        cards = [index for index in flagged if "card" in parts[index - 1].fields]
        for index in (0, *groups, *cards[:_FLAGGED_CARDS_KEPT]):
            old, new = round(float(before[index]), 12), round(float(after[index]), 12)
            found.append(
                Measure(
                    name=name,
                    part=parts[index - 1].label if index else None,
                    base=old,
                    head=new,
                    change_percent=round(100 * (new / old - 1), 6) if old else None,
                    is_flagged=bool(is_flagged[index]),
                    is_estimated=name == "cost_usd" and _has_estimates(scopes[index]),
                )
            )
    return sorted(found, key=lambda one: (1, -(one.change_percent or 0)) if one.part else (0, 0))


def _means(runs: Sequence[SideRun], name: Name, group: Codes) -> Floats:
    """Of each group's runs that recorded it; NaN where none did."""
    amounts = np.fromiter(map(attrgetter(name), runs), float, len(runs))
    with np.errstate(invalid="ignore"):
        return np.bincount(group, np.nan_to_num(amounts)) / np.bincount(group, ~np.isnan(amounts))


def _has_estimates(pairs: Sequence[Pair]) -> bool:
    return any(run.is_cost_estimated for pair in pairs for run in pair.base + pair.head)
