"""The variants, models and cards that a comparison also looks at one by one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from benchdb._compare.pairing import Pair, version_name
from benchdb._compare.results import Part
from benchdb._stats.paired import Cell, delta, difference_interval, means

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


@dataclass(frozen=True, slots=True, eq=False)
class Slice:
    """The pairs that agree in some fields."""

    label: str
    fields: tuple[str, ...]
    pairs: list[Pair]

    @property
    def cells(self) -> list[Cell]:
        return [cell for pair in self.pairs for cell in pair.cells]

    def measured(self, p: float | None, *, across_cards: bool) -> Part:
        cells, first = self.cells, self.pairs[0]
        values = {name: getattr(first.line, name) for name in self.fields if name != "version"}
        if "version" in self.fields:
            values |= {"card_version": first.version.label, "card_hash": first.version.card_hash}
        base, head = means(cells)
        across_cards = across_cards and "card" not in self.fields
        low, high = difference_interval(cells, across_cards=across_cards) or (None, None)
        return Part(
            label=self.label,
            **values,
            base=base,
            head=head,
            delta=delta(cells),
            ci_low=low,
            ci_high=high,
            base_runs=sum(len(pair.base) for pair in self.pairs),
            head_runs=sum(len(pair.head) for pair in self.pairs),
            is_significant=p is not None,
            p=p,
        )


def groups_of(pairs: Sequence[Pair]) -> list[Slice]:
    return [one for one in _slices(pairs, _GROUPS) if len(one.pairs) < len(pairs)]


def cards_of(pairs: Sequence[Pair]) -> tuple[list[Slice], list[Slice]]:
    """Each card version and variant; then the cuts that are shown only when significant."""
    found = _slices(pairs, (_CARD, *_OTHER_CUTS_OF_A_CARD))
    return [one for one in found if one.fields == _CARD], [o for o in found if o.fields != _CARD]


def _slices(pairs: Sequence[Pair], cuts: Sequence[tuple[str, ...]]) -> list[Slice]:
    """Two cuts that hold the same pairs are one slice, and one test."""
    varying = {
        name
        for name in ("suite", "variant", "model", "harness")
        if len({getattr(pair.line, name) for pair in pairs}) > 1
    }
    versions = defaultdict(set)
    for pair in pairs:
        versions[pair.line[:2]].add(pair.version)

    found: dict[tuple[int, ...], Slice] = {}
    for fields in cuts:
        members = defaultdict(list)
        key = attrgetter(*(name if name == "version" else f"line.{name}" for name in fields))
        for index, pair in enumerate(pairs):
            members[key(pair)].append(index)
        for indexes in members.values():
            first = pairs[indexes[0]]
            words = [f"card {first.line.card}"] if "card" in fields else []
            if "version" in fields and len(versions[first.line[:2]]) > 1:
                words.append(f"version {version_name(first.version)}")
            words += [f"{n} {getattr(first.line, n) or '(none)'}" for n in fields if n in varying]
            own = [pairs[index] for index in indexes]
            found.setdefault(tuple(indexes), Slice(", ".join(words), fields, own))
    return list(found.values())
