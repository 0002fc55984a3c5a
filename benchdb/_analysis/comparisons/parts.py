"""The variants, models, tags and cards that a comparison also looks at one by one."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import overload

import numpy as np

from benchdb._analysis.comparisons.pairing import Pair, version_name
from benchdb._analysis.comparisons.results import Part
from benchdb._analysis.comparisons.sides import Card, SideRun
from benchdb._stats.luck import Luck
from benchdb._stats.paired import Cell, PairedCells, delta, difference_interval, means

_GROUPS = (
    ("suite",),
    ("variant",),
    ("model",),
    ("harness",),
    ("model", "harness"),
    ("suite", "variant", "model", "harness"),
)
_CARD = ("suite", "card", "version", "variant")
# A card that dies everywhere, or for one model only.
_OTHER_CUTS_OF_A_CARD = (("suite", "card"), (*_CARD, "model", "harness"))


class Slice:
    """The pairs that agree in some fields, or whose cards have one tag."""

    __slots__ = ("cells", "delta", "fields", "named", "pairs", "tag")

    def __init__(
        self,
        pairs: list[Pair],
        fields: tuple[str, ...] = (),
        named: Collection[object] = (),
        tag: str | None = None,
    ) -> None:
        self.pairs = pairs
        self.fields = fields
        # What its label must name to tell it from the others.
        self.named = named
        self.tag = tag
        self.cells: Sequence[Cell] = pairs[0].cells
        self.delta = pairs[0].delta
        if len(pairs) > 1:
            self.cells = PairedCells([cell for pair in pairs for cell in pair.cells])
            self.delta = delta(self.cells)

    @property
    def label(self) -> str:
        if self.tag is not None:
            return f"tag {self.tag}"
        line, version = self.pairs[0].line, self.pairs[0].version
        words = [f"card {line.card}"] if "card" in self.fields else []
        if "version" in self.fields and line[:2] in self.named:
            words.append(f"version {version_name(version)}")
        words += [f"{n} {getattr(line, n) or '(none)'}" for n in self.fields if n in self.named]
        return ", ".join(words)

    @property
    def values(self) -> dict[str, str]:
        first = self.pairs[0]
        values = {name: getattr(first.line, name) for name in self.fields if name != "version"}
        if "version" in self.fields:
            values |= {"card_version": first.version.label, "card_hash": first.version.card_hash}
        return values | ({} if self.tag is None else {"tag": self.tag})

    @property
    def key(self) -> str:
        return hashlib.sha256(ascii(self.values).encode()).hexdigest()[:12]

    def telling_runs(self) -> tuple[SideRun, SideRun]:
        """A run of each side that show its move best: for a fall, the best and the worst."""
        sign = 1 if self.delta > 0 else -1
        pair = max(self.pairs, key=lambda pair: sign * pair.delta)
        return (
            min(pair.base, key=lambda run: sign * (run.score or 0)),
            max(pair.head, key=lambda run: sign * (run.score or 0)),
        )

    def measured(self, p: float | None, luck: Luck | None, *, across_cards: bool) -> Part:
        base, head = means(self.cells)
        interval = difference_interval(
            self.cells,
            across_cards=across_cards and "card" not in self.fields,
            luck_variance=luck.variance(self.cells) if luck else 0,
        )
        low, high = (None, None) if interval in (None, (-100, 100)) else interval or (None, None)
        base_run, head_run = self.telling_runs()
        return Part(
            label=self.label,
            **self.values,
            base=base,
            head=head,
            delta=self.delta,
            ci_low=low,
            ci_high=high,
            base_runs=sum(len(pair.base) for pair in self.pairs),
            head_runs=sum(len(pair.head) for pair in self.pairs),
            base_run=base_run.run,
            head_run=head_run.run,
            is_significant=p is not None,
            p=p,
            key=self.key,
        )


class Parts(Sequence[Part]):
    """Measured when asked for, since a page shows thirty cards of perhaps thousands."""

    def __init__(self, slices: Sequence[Slice], measured: Callable[[Slice], Part]) -> None:
        self._slices = slices
        self._measured = measured

    def __len__(self) -> int:
        return len(self._slices)

    @overload
    def __getitem__(self, index: int) -> Part: ...
    @overload
    def __getitem__(self, index: slice) -> list[Part]: ...
    def __getitem__(self, index: int | slice) -> Part | list[Part]:
        if isinstance(index, slice):
            return list(map(self._measured, self._slices[index]))
        return self._measured(self._slices[index])


class Slices:
    """Every way in which the pairs are cut."""

    def __init__(self, pairs: Sequence[Pair], tags: Mapping[str, Collection[Card]]) -> None:
        self._pairs = pairs
        self._tags = tags
        self._by_card: dict[Card, list[Pair]] = defaultdict(list)
        for pair in pairs:
            self._by_card[pair.line[:2]].append(pair)
        suites, _, *others = zip(*(pair.line for pair in pairs), strict=True)
        columns = zip(("suite", "variant", "model", "harness"), (suites, *others), strict=True)
        self._varying = {name for name, values in columns if len(set(values)) > 1}
        reversioned = {
            card
            for card, own in self._by_card.items()
            if len(own) > 1 and len({pair.version for pair in own}) > 1
        }
        self._named: set[object] = {*self._varying, *reversioned}

    @cached_property
    def groups(self) -> list[Slice]:
        cuts = [fields for fields in _GROUPS if self._varying.intersection(fields)]
        return largest_move_first(self._cut(self._pairs, cuts))

    @cached_property
    def cards(self) -> list[Slice]:
        """Each card version and variant."""
        return largest_move_first([one for one in self.all_of_cards if one.fields == _CARD])

    @cached_property
    def all_of_cards(self) -> list[Slice]:
        """With the cuts that are shown only when significant."""
        found = []
        for own in self._by_card.values():
            if len(own) == 1:
                found.append(Slice(own, _CARD, self._named))
            else:
                found += self._cut(own, (_CARD, *_OTHER_CUTS_OF_A_CARD))
        return found

    @cached_property
    def tags(self) -> list[Slice]:
        """Those that some cards have and others lack, with the largest fall first."""
        members = {
            tag: [pair for card in cards for pair in self._by_card.get(card, ())]
            for tag, cards in sorted(self._tags.items())
        }
        found = [Slice(own, tag=t) for t, own in members.items() if 0 < len(own) < len(self._pairs)]
        return sorted(found, key=attrgetter("delta"))

    def _cut(self, pairs: Sequence[Pair], cuts: Sequence[tuple[str, ...]]) -> list[Slice]:
        """Two cuts that hold the same pairs are one slice, and one test."""
        found: dict[tuple[int, ...], Slice] = {}
        for fields in cuts:
            members = defaultdict(list)
            key = attrgetter(*(name if name == "version" else f"line.{name}" for name in fields))
            for index, pair in enumerate(pairs):
                members[key(pair)].append(index)
            for indexes in map(tuple, members.values()):
                if indexes not in found:
                    found[indexes] = Slice([pairs[index] for index in indexes], fields, self._named)
        return list(found.values())


def largest_move_first(slices: Sequence[Slice]) -> list[Slice]:
    deltas = np.array([one.delta for one in slices])
    return [slices[index] for index in np.lexsort((deltas, -abs(deltas))).tolist()]
