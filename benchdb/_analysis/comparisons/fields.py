"""Narrows and slices sides by any field, where one of them may have no database."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from benchdb._analysis.comparisons.sides import NO_FACTS, SYSTEM_FIELDS, Labels, Side, SideRun
from benchdb._analysis.selection import Selection, unknown_name
from benchdb._core.errors import BenchdbError
from benchdb._core.systems import system_name
from benchdb._core.text_tables import plain

_OWN_FIELDS = ("suite", "card", "variant", "batch", "judge", "hardware", "status", *SYSTEM_FIELDS)


def labels(sides: Sequence[Side], field: str) -> list[Labels]:
    """For each side. One that lacks the field takes it from the other, if it follows the card."""
    found = [_labels(side, field) for side in sides]
    if not any(map(any, found)):
        raise BenchdbError(f"No run of either side has a {plain(field)}. Check its spelling.")
    for side, own, other, theirs in zip(sides, found, sides[::-1], found[::-1], strict=True):
        if side.runs and not any(own):
            by_card = defaultdict(set)
            for run, values in zip(other.runs, theirs, strict=True):
                by_card[run[:2]].add(values)
            if any(len(values) > 1 for values in by_card.values()):
                raise BenchdbError(
                    f"{plain(side.label)} does not record each run's {plain(field)}. Make it a "
                    "tag, or save a baseline with --where for each of its values."
                )
            own[:] = [min(by_card.get(run[:2], [()])) for run in side.runs]
    return list(found)


def narrowed(sides: Sequence[Side], within: Selection) -> Sequence[Side]:
    """An oracle stands for its card, so it stays whichever system is chosen."""
    for field, value in within.equalities():
        if not any(side.runs for side in sides):
            break
        fold = str if field in _OWN_FIELDS else str.lower
        found, keeps_oracles = labels(sides, field), field in (*SYSTEM_FIELDS, "system")
        known = sorted({one for own in found for values in set(own) for one in values})
        if fold(value) not in map(fold, known):
            raise unknown_name(field, value, known)
        sides = [
            replace(
                side,
                runs=[
                    run
                    for run, values in zip(side.runs, own, strict=True)
                    if fold(value) in map(fold, values) or (keeps_oracles and run.is_oracle)
                ],
                where=(*side.where, (field, value)),
            )
            for side, own in zip(sides, found, strict=True)
        ]
    return sides


def tags_of(side: Side, run: SideRun) -> tuple[str, ...]:
    return tuple(dict.fromkeys(side.facts.get(run[:2], NO_FACTS).tags + run.tags))


def _labels(side: Side, field: str) -> list[tuple[str, ...]]:
    name = field.lower()
    if name in _OWN_FIELDS:
        return [() if (value := getattr(run, name)) is None else (value,) for run in side.runs]
    if name == "system":
        return [(system_name(run.model, run.harness, run.setup),) for run in side.runs]
    if name in ("tag", "tags"):
        return [tags_of(side, run) for run in side.runs]
    if (stored := side.records.values(field, [run.run for run in side.runs])) is not None:
        return [stored.get(run.run, ()) for run in side.runs]

    def saved(run: SideRun) -> tuple[str, ...]:
        parts = [part.partition("=")[::2] for part in run.setup.split(", ")]
        tags = [tag.partition(":")[::2] for tag in tags_of(side, run)]
        for named in (run.stack, parts, tags, side.where):
            if values := tuple(value for key, value in named if value and key.lower() == name):
                return values
        return ()

    return list(map(saved, side.runs))
