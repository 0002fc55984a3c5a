"""The variants, systems, tags and cards that a comparison also looks at one by one."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, overload

import numpy as np

from benchdb._analysis.comparisons.fields import labels
from benchdb._analysis.comparisons.pairing import Pairing, coded, version_name
from benchdb._analysis.comparisons.results import Part
from benchdb._analysis.comparisons.sides import NO_FACTS, SYSTEM_FIELDS
from benchdb._stats.paired import members
from benchdb._stats.permutation import Codes

_GROUPS = (
    *((name,) for name in ("suite", "variant", *SYSTEM_FIELDS)),
    SYSTEM_FIELDS,
    ("suite", "variant", *SYSTEM_FIELDS),
)
_CARD = ("suite", "card", "card_version", "card_hash", "variant")


class Name(NamedTuple):
    label: str
    # The fields that narrow it, as a Part has them.
    values: tuple[tuple[str, Any], ...]

    @property
    def key(self) -> str:
        return hashlib.sha256(ascii(self.values).encode()).hexdigest()[:12]


class Cut(NamedTuple):
    fields: tuple[str, ...]
    # For each cell.
    codes: Codes


class Slices:
    """Every way in which the runs are cut. Rows are those of the pairing."""

    def __init__(self, pairing: Pairing, by: str | None) -> None:
        self._pairing, self._by = pairing, by
        self._is_pair = pairing.is_pair
        self._places = {
            code: dict(zip(pairing.place_fields, pairing.places[code], strict=False))
            for code in np.flatnonzero(np.bincount(pairing.place[self._is_pair])).tolist()
        }
        # What a label must name to tell its part from the others.
        self._varying = {
            name
            for name in pairing.place_fields
            if len({place[name] for place in self._places.values()}) > 1
        }

    @cached_property
    def groups(self) -> dict[Name, Codes]:
        """Two cuts that hold the same places are one group, and one test."""
        found: dict[tuple[int, ...], tuple[Name, Codes]] = {}
        rows = list(members(self._pairing.place[self._pairing.layout.cell]))
        for fields in filter(self._varying.intersection, _GROUPS):
            by_values = defaultdict(list)
            for code, place in self._places.items():
                by_values[tuple((n, place[n]) for n in fields if n in place)].append(code)
            for values, codes in by_values.items():
                if tuple(codes) not in found:
                    own = np.sort(np.concatenate([rows[code] for code in codes]), kind="stable")
                    found[tuple(codes)] = Name(", ".join(self._words(values)), values), own
        return dict(found.values())

    @cached_property
    def cuts(self) -> list[Cut]:
        """First the cards as they are shown. A card may also die everywhere, or for one system."""
        pairing = self._pairing
        shown = pairing.task * (int(pairing.version.max(initial=0)) + 1) + pairing.version
        system = tuple(name for name in SYSTEM_FIELDS if name in pairing.place_fields)
        cuts = [Cut(_CARD, shown)]
        if "variant" in self._varying:
            cuts.append(Cut(("suite", "card"), pairing.layout.card))
        if self._varying.intersection(system):
            cuts.append(Cut((*_CARD, *system), np.arange(len(shown))))
        return cuts

    def card_name(self, cell: int, cut: int = 0) -> Name:
        run, fields = self._pairing.first_run(cell), self.cuts[cut].fields
        version = {"card_version": run.version.label, "card_hash": run.version.card_hash}
        values = tuple((n, version[n] if n in version else getattr(run, n)) for n in fields)
        words = [f"card {run.card}"]
        if "card_hash" in fields and self._pairing.layout.card[cell] in self._reversioned:
            words.append(f"version {version_name(run.version)}")
        return Name(", ".join([*words, *self._words(values)]), values)

    @cached_property
    def tags(self) -> dict[Name, Codes]:
        """The values of the chosen field, or else the tags that some runs have and others lack."""
        return self._rows_by(self._by)

    @cached_property
    def tested_tags(self) -> dict[Name, Codes]:
        """Showing another field spares no tag its test. Equal runs are tested once."""
        named = (*self.tags.items(), *(self._rows_by(None).items() if self._by else ()))
        whole = np.arange(len(self._pairing.runs))
        taken = {rows.tobytes() for rows in (whole, *self.groups.values())} if named else set()
        firsts = {rows.tobytes(): (name, rows) for name, rows in reversed(named)}
        return dict(one for key, one in reversed(firsts.items()) if key not in taken)

    def _rows_by(self, by: str | None) -> dict[Name, Codes]:
        pairing, rows = self._pairing, defaultdict(list)
        sides = pairing.base, pairing.head
        if by is None:
            card = pairing.layout.card[pairing.layout.cell]
            of_card, on_cards = coded(pairing.facts.get(c, NO_FACTS).tags for c in pairing.cards)
            sources = [(of_card[card], on_cards), coded(map(attrgetter("tags"), pairing.runs))]
        else:
            by_run = {
                id(run): values
                for side, own in zip(sides, labels(sides, by), strict=True)
                for run, values in zip(side.runs, own, strict=True)
            }
            sources = [coded(map(by_run.__getitem__, map(id, pairing.runs)))]
        for codes, distinct in sources:
            for own in members(codes) if any(distinct) else ():
                for tag in distinct[codes[own[0]]]:
                    rows[tag].append(own)
        return {
            Name(f"{by or 'tag'} {tag}", (("tag", tag),)): own
            for tag in sorted(rows)
            if len(own := np.unique(np.concatenate(rows[tag]))) < len(pairing.runs) or by
        }

    @cached_property
    def _reversioned(self) -> set[int]:
        card, version = self._pairing.layout.card[self._is_pair], self._pairing.version
        return set(card[1:][(np.diff(card) == 0) & (np.diff(version[self._is_pair]) != 0)].tolist())

    def _words(self, values: Iterable[tuple[str, Any]]) -> list[str]:
        return [f"{name} {value or '(none)'}" for name, value in values if name in self._varying]


class Parts(Sequence[Part]):
    """Measured when asked for, since a page shows thirty cards of perhaps thousands."""

    def __init__(self, keys: Sequence[Any], measured: Callable[[Any], Part], worse: int) -> None:
        self._keys, self._measured = keys, measured
        self._worse = worse

    @property
    def worse(self) -> "Parts":
        return Parts(self._keys[: self._worse], self._measured, self._worse)

    def __len__(self) -> int:
        return len(self._keys)

    @overload
    def __getitem__(self, index: int) -> Part: ...
    @overload
    def __getitem__(self, index: slice) -> list[Part]: ...
    def __getitem__(self, index: int | slice) -> Part | list[Part]:
        if isinstance(index, slice):
            return list(map(self._measured, self._keys[index]))
        return self._measured(self._keys[index])
