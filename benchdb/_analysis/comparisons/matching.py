"""From two sides to their pairs: what is compared, and which runs stand behind each figure."""

import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from benchdb._analysis.comparisons.alignment import compared_field, without_shared_runs
from benchdb._analysis.comparisons.as_ranked import current_rivals
from benchdb._analysis.comparisons.pairing import Pairing, pair_runs
from benchdb._analysis.comparisons.parts import Slices
from benchdb._analysis.comparisons.reading import SideReader
from benchdb._analysis.comparisons.sides import Card, Kind, Side
from benchdb._analysis.selection import Selection, refuse_unknown_names
from benchdb._core.errors import BenchdbError
from benchdb._core.text_tables import plain
from benchdb._core.wording import some
from benchdb._stats.paired import PairedCells

_RIVAL_KINDS = {"model", "harness"}


@dataclass(frozen=True, kw_only=True)
class Match:
    # Only the runs that count.
    base: Side
    head: Side
    pairing: Pairing
    # "model", "harness" or both, where the sides differ in that and so are not paired by it.
    compared: tuple[str, ...]
    # Two models or harnesses were asked for. Neither is the other's earlier state.
    are_rivals: bool
    are_same_runs: bool

    @cached_property
    def cells(self) -> PairedCells:
        return PairedCells([cell for pair in self.pairing.pairs for cell in pair.cells])

    @cached_property
    def across_cards(self) -> bool:
        """Whether the cards stand for other tasks. Declaring clusters says that they do."""
        return self.are_rivals or (bool(self.compared) and self.cells.has_clusters)

    @cached_property
    def slices(self) -> Slices:
        tags: Mapping[str, Collection[Card]] = self.head.tags or self.base.tags
        return Slices(self.pairing.pairs, tags)

    def name(self, side: Side) -> str:
        """Its model or harness, where that is what sets it apart."""
        if not self.compared:
            return side.label
        field = side.kind if side.kind in self.compared else self.compared[0]
        return some(sorted(side.names(field)))

    def runs(self, side: Literal["base", "head"], part: str | None) -> list[str]:
        if part == "all":
            return [run.run for run in getattr(self, side).runs if not run.is_oracle]
        pairs = self.pairing.pairs
        if pairs and part is not None:
            slices = (*self.slices.groups, *self.slices.tags, *self.slices.all_of_cards)
            pairs = next((one.pairs for one in slices if one.key == part), [])
        return [run.run for pair in pairs for run in getattr(pair, side)]


def match_sides(base: Side, head: Side) -> Match:
    if not head.runs and head.kind != "ref":
        causes = "".join(f"\n  {plain(problem)}" for problem in head.unreadable[:5])
        raise BenchdbError(
            f"{plain(head.label)} has no runs to compare. Check it, and any option that narrows it."
            + causes
        )
    independent = without_shared_runs(base, head)
    base, head = independent.base.counted(), independent.head.counted()
    compared = tuple(field for field in ("model", "harness") if compared_field(base, head, field))
    are_rivals = {base.kind, head.kind} <= _RIVAL_KINDS and bool(compared)
    return Match(
        base=base,
        head=head,
        pairing=pair_runs(base, head, compared, are_rivals=are_rivals),
        compared=compared,
        are_rivals=are_rivals,
        are_same_runs=independent.are_same_runs,
    )


def match_selections(
    connection: sqlite3.Connection,
    base: Selection,
    head: Selection,
    within: Selection,
    most_runs: int | None,
) -> Match:
    refuse_unknown_names(connection, within)
    reader = SideReader(connection, within, most_runs)
    sides = [reader.side(base, _kind(base, head)), reader.side(head, _kind(head, base))]
    # Whoever names a batch, or other days for each side, wants just those runs.
    is_now = not (base.batch or head.batch or within.batch) and base.days() == head.days()
    if is_now and {side.kind for side in sides} <= _RIVAL_KINDS:
        days = base if any(base.days()) else within
        return match_sides(*current_rivals(connection, sides, days))
    return match_sides(*sides)


def kind_of_selection(selection: Selection) -> Kind:
    kinds: tuple[Kind, ...] = ("model", "harness", "batch")
    return next((kind for kind in kinds if kind in selection.given()), "date")


def _kind(one: Selection, other: Selection) -> Kind:
    """A side is named for what sets it apart from the other."""
    shared = dict.fromkeys(dict(one.given().items() & other.given().items()))
    return kind_of_selection(one if one == other else replace(one, **shared))
