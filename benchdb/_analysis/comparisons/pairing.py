"""Pairs the runs of two sides, and accounts for every card that finds no partner."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from statistics import fmean
from typing import Any

import numpy as np

from benchdb._analysis.comparisons.alignment import compared_fields, without_shared_runs
from benchdb._analysis.comparisons.results import Unpaired
from benchdb._analysis.comparisons.sides import (
    NO_FACTS,
    SYSTEM_FIELDS,
    Side,
    SideRun,
    Version,
    line_of,
    system_of,
)
from benchdb._core.errors import BenchdbError
from benchdb._core.systems import system_name
from benchdb._core.text_tables import plain
from benchdb._core.wording import some
from benchdb._stats.paired import Layout
from benchdb._stats.permutation import Codes, Flags
from benchdb._stats.scan import numbered

RIVAL_KINDS = {*SYSTEM_FIELDS, "system"}


class Pairing:
    """The runs of both sides as columns, oracles aside, in order of cell.

    A place is a suite, a variant and a system, but for what the sides are meant to differ in. A
    line is a card in a place, and a cell is one version of it.
    """

    def __init__(self, base: Side, head: Side) -> None:
        if not head.runs and head.kind != "ref":
            causes = "".join(f"\n  {plain(problem)}" for problem in head.unreadable[:5])
            raise BenchdbError(
                f"{plain(head.label)} has no runs to compare. Check it, and any option that "
                f"narrows it.{causes}"
            )
        base, head, self.are_same_runs = without_shared_runs(base, head)
        base, head = base.counted(), head.counted()
        if base.retired:
            cards = {run[:2] for run in head.runs}
            kept = [r for r in base.runs if r[:2] in cards or line_of(r) not in base.retired]
            base = base.keeping(kept, "of cards that it had stopped running")
        self.base, self.head = base, head
        self.compared = compared_fields(base, head)
        # Two systems were asked for. Neither is the other's earlier state.
        self.are_rivals = {base.kind, head.kind} <= RIVAL_KINDS and bool(self.compared)
        fields = ("suite", "variant", *SYSTEM_FIELDS)
        self.place_fields = tuple(name for name in fields if name not in self.compared)

        old, new = ([run for run in side.runs if not run.is_oracle] for side in (base, head))
        runs = old + new
        card, self.cards = coded(map(attrgetter("suite", "card"), runs), is_sorted=True)
        # The suite twice, so that a key is a tuple however few its fields.
        place, self.places = coded(
            map(attrgetter(*self.place_fields, "suite"), runs), is_sorted=True
        )
        version, versions = coded(map(attrgetter("version"), runs))
        line = card * len(self.places) + place
        order = np.argsort(line * len(versions) + version, kind="stable")
        cell = numbered((line * len(versions) + version)[order])
        firsts = order[np.flatnonzero(np.diff(cell, prepend=-1))]

        self.runs: list[SideRun] = list(map(runs.__getitem__, order.tolist()))
        status, statuses = coded(map(attrgetter("status"), runs))
        self.status = np.array(statuses, str)[status[order]]
        self.is_scored: Flags = self.status == "scored"
        # For each cell.
        self.place, self.version = place[firsts], version[firsts]
        self.line = numbered(line[firsts])
        self.facts = {**base.facts, **head.facts}
        self.layout = Layout(
            cell=cell,
            is_head=order >= len(old),
            batch=coded(map(attrgetter("batch"), runs))[0][order],
            card=card[firsts],
            group=self._shared_by_cards("group")[card[firsts]],
            cluster=self._shared_by_cards("cluster")[card[firsts]],
        )
        self.scored = self.cells_with(self.is_scored)
        self.has_clusters = any(map(attrgetter("cluster"), self.facts.values())) and any(
            self.facts.get(card, NO_FACTS).cluster for card in self.cards
        )
        self.is_pair = on_both_sides(self.scored)
        self.ran = self.cells_with(np.ones(len(runs), bool))

    def cells_with(self, is_chosen: Flags) -> Flags:
        """A row for each cell: whether the base has a chosen run in it, and the head."""
        side = 2 * self.layout.cell + self.layout.is_head
        return np.asarray(np.bincount(side[is_chosen], minlength=2 * len(self.line)) > 0).reshape(
            -1, 2
        )

    def first_run(self, cell: int) -> SideRun:
        return self.runs[int(np.searchsorted(self.layout.cell, cell))]

    def runs_at(self, rows: Codes, *, is_head: bool) -> list[SideRun]:
        return [self.runs[row] for row in rows[self.layout.is_head[rows] == is_head].tolist()]

    def name(self, side: Side) -> str:
        """Its model, harness or setup, where that is what sets it apart."""
        if not self.compared or side.kind == "field":
            return side.label
        if side.kind == "system":
            return side.label.partition(":")[2]
        field = side.kind if side.kind in self.compared else self.compared[0]
        return some(sorted(filter(None, side.names(field)))) or side.label

    def place_name(self, place: int) -> str:
        """By the fields that tell it from the others."""
        values = zip(self.place_fields, zip(*self.places, strict=True), strict=False)
        return " ".join(f"{n} {own[place] or '(none)'}" for n, own in values if len(set(own)) > 1)

    @cached_property
    def has_means(self) -> bool:
        """Whether some runs are themselves means of samples."""
        return any(map(any, set(map(attrgetter("samples", "standard_error"), self.runs))))

    @property
    def across_cards(self) -> bool:
        """Whether the cards stand for other tasks. Declaring clusters says that they do."""
        return self.are_rivals or (bool(self.compared) and self.has_clusters)

    @cached_property
    def by_line(self) -> Layout:
        """With the versions of a line in one cell, since an error may not say which it ran."""
        return replace(self.layout, cell=np.searchsorted(self.line, self.line)[self.layout.cell])

    @cached_property
    def system(self) -> Codes:
        """For each cell."""
        start = self.place_fields.index("suite") + 1 + ("variant" in self.place_fields)
        return coded(place[start:-1] for place in self.places)[0][self.place]

    @cached_property
    def is_of_shared_system(self) -> Flags:
        ran = [np.bincount(self.system, side) > 0 for side in self.ran.T]
        return np.asarray((ran[0] & ran[1])[self.system])

    def only_in(self, side: int) -> list[str]:
        """The systems that the other side did not run at all."""
        cells = np.flatnonzero(self.ran[:, side] & ~self.is_of_shared_system)
        firsts = cells[np.unique(self.system[cells], return_index=True)[1]]
        return sorted(system_name(*system_of(self.first_run(cell))) for cell in firsts.tolist())

    @cached_property
    def task(self) -> Codes:
        """For each cell, a code for its card and variant."""
        variant = coded(p[1] if "variant" in self.place_fields else "" for p in self.places)[0]
        return np.asarray(self.layout.card * len(self.places) + variant[self.place])

    @cached_property
    def is_listed(self) -> Flags:
        """The cells of lines that have no pair, or that the head ran at a new version.

        A system that one side never ran makes no card new or missing, if others pair on that card.
        Nor does any harness, where two models are compared.
        """
        is_pair, is_new = self.is_pair, self.scored[:, 1] & ~self.scored[:, 0]
        is_odd = (np.bincount(self.line, is_pair) == 0) | (np.bincount(self.line, is_new) > 0)
        is_excused = np.isin(self.task, self.task[is_pair])
        is_excused &= ~self.is_of_shared_system | self.are_rivals
        return np.asarray(is_odd[self.line] & ~is_excused)

    @cached_property
    def unpaired(self) -> tuple[Unpaired, ...]:
        rows = np.flatnonzero(self.is_listed[self.layout.cell])
        lines: dict[int, tuple[list[SideRun], list[SideRun]]] = defaultdict(lambda: ([], []))
        own_line, is_head = self.line[self.layout.cell[rows]], self.layout.is_head[rows]
        for row, line, side in zip(rows.tolist(), own_line.tolist(), is_head.tolist(), strict=True):
            lines[line][side].append(self.runs[row])
        cards: dict[Any, tuple[list[SideRun], list[SideRun]]] = defaultdict(lambda: ([], []))
        for old, new in lines.values():
            if _scored(new):
                status = "re-versioned" if _scored(old) else "new"
            elif new or _scored(old):
                status = "unscored" if new else "missing"
            else:
                continue
            first = (old or new)[0]
            gathered = cards[status, first.suite, first.card, first.variant]
            gathered[0].extend(old)
            gathered[1].extend(new)
        return tuple(_unpaired(key, *runs) for key, runs in sorted(cards.items()))

    def _shared_by_cards(self, fact: str) -> Codes:
        """For each card. One that has no group, or no cluster, is alone in its own."""
        if not any(map(attrgetter(fact), self.facts.values())):
            return np.arange(len(self.cards))
        names = (getattr(self.facts.get(card, NO_FACTS), fact) for card in self.cards)
        keys = zip(self.cards, names, strict=True)
        return coded((card[0], None, name) if name else card for card, name in keys)[0]


def on_both_sides(by_side: Flags) -> Flags:
    return np.asarray(by_side[:, 0] & by_side[:, 1])


def coded(keys: Iterable[Hashable], *, is_sorted: bool = False) -> tuple[Codes, list[Any]]:
    """A number for each key, and the distinct keys in the order of those numbers."""
    listed = list(keys)
    distinct: list[Any] = list(dict.fromkeys(listed))
    if is_sorted:
        distinct.sort()
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(numbers.__getitem__, listed), np.int64, len(listed)), distinct


def version_name(version: Version) -> str:
    label, digest = version.label or "", (version.card_hash or "")[:8]
    if label and digest and not label.startswith(digest):
        return f"{label} ({digest})"
    return digest or label or "unlabelled"


def _unpaired(key: tuple[Any, ...], base: list[SideRun], head: list[SideRun]) -> Unpaired:
    status, suite, card, variant = key
    return Unpaired(
        status=status,
        suite=suite,
        card=card,
        variant=variant,
        models=tuple(sorted({system_name(*system_of(run)) for run in (*base, *head)})),
        base_versions=tuple(sorted({version_name(run.version) for run in base})),
        head_versions=tuple(sorted({version_name(run.version) for run in head})),
        base_runs=len(_scored(base)),
        head_runs=len(_scored(head)),
        base=_score_of_one_version(base),
        head=_score_of_one_version(head),
    )


def _score_of_one_version(runs: Sequence[SideRun]) -> float | None:
    scores = [run.score for run in runs if run.score is not None]
    return fmean(scores) if scores and len({run.version for run in _scored(runs)}) == 1 else None


def _scored(runs: Iterable[SideRun]) -> list[SideRun]:
    return [run for run in runs if run.status == "scored"]
