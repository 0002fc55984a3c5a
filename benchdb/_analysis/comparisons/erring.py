"""Errors stay out of the means, so they are weighed apart: they may be the runs that fell."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from benchdb._analysis.comparisons.pairing import Pairing
from benchdb._analysis.comparisons.results import SideSummary
from benchdb._analysis.comparisons.sides import Side
from benchdb._core.systems import system_name
from benchdb._core.wording import count, some
from benchdb._stats.paired import TIE, Paired, members

# In percent of the runs.
_NOTABLE_RISE = 10
_FAILING_RISE = 20
_TOO_MANY = 25
_FALSE_ALARMS = 0.01


@dataclass(frozen=True, slots=True, kw_only=True)
class Errors:
    # Each is a sentence, where it holds.
    failure: str | None = None
    rise: str | None = None
    many: str | None = None
    # Of two systems, the one that errs notably more.
    erring_rival: SideSummary | None = None


def weigh_errors(pairing: Pairing, base: SideSummary, head: SideSummary) -> Errors:
    if not head.errors and not (pairing.are_rivals and base.errors):
        return Errors()
    less, more, names, word = base, head, ("the base", "the head"), "in"
    if pairing.are_rivals:
        less, more = sorted((less, more), key=_percent)
        names, word = (less.name, more.name), "for"
    rise = many = None
    if _percent(more) >= _percent(less) + _NOTABLE_RISE:
        rise = (
            f"More runs erred: {_percent(more):.0f}% {word} {names[1]} against "
            f"{_percent(less):.0f}% {word} {names[0]}. Errors stay out of the means."
        )
    if _percent(more) >= _TOO_MANY:
        many = f"{_percent(more):.0f}% of the runs of {names[1]} erred, and stay out of the means."
    failure = _replaced_by_errors(pairing.base, pairing.head) or _significant_rise(pairing)
    rival = more if pairing.are_rivals and rise else None
    return Errors(failure=failure, rise=rise, many=many, erring_rival=rival)


def _percent(side: SideSummary) -> float:
    return 100 * side.errors / max(side.runs - side.pending, 1)


def _significant_rise(pairing: Pairing) -> str | None:
    """The gate's own test, on whether each run erred: for the whole, each system and variant."""
    erred = np.where(pairing.status == "pending", np.nan, 100.0 * (pairing.status == "error"))
    whole, rows = Paired(pairing.by_line, erred), defaultdict(list)
    place = pairing.place[pairing.layout.cell]
    for its_rows in members(place):
        run = pairing.runs[its_rows[pairing.layout.is_head[its_rows].argmax()]]
        for group in _groups(run.model, run.harness, run.setup, run.variant):
            rows[group].append(its_rows)
    groups = {name: whole.take(np.sort(np.concatenate(own))) for name, own in rows.items()}
    # A group that is the whole is no second test.
    distinct = {name: own for name, own in groups.items() if 0 < len(own) < len(whole) + (not name)}
    for name, own in distinct.items():
        if own.delta >= _FAILING_RISE - TIE and own.p(+1) <= _FALSE_ALARMS / len(distinct):
            (before, after), whose = own.means, f" of {name}" if name else ""
            if pairing.are_rivals:
                return (
                    f"{pairing.name(pairing.head)} erred in {after:.0f}% of the runs{whose}, and "
                    f"{pairing.name(pairing.base)} in {before:.0f}%."
                )
            return f"Errors rose from {before:.0f}% to {after:.0f}% of the runs{whose}."
    return None


def _replaced_by_errors(base: Side, head: Side) -> str | None:
    """Says so where most of the head's runs erred, or most of one variant's or system's."""
    before, after = _statuses(base), _statuses(head)
    erring = [
        group
        for group, now in after.items()
        if now["error"] > now["scored"]
        and (not group or before[group]["scored"] > before[group]["error"])
    ]
    if "" in erring:
        errors, scored = after[""]["error"], after[""]["scored"]
        return f"Errors replaced most scores: {errors:,} of {count(errors + scored, 'run')} erred."
    return f"Errors replaced most scores of {some(sorted(erring))}." if erring else None


def _statuses(side: Side) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for (*place, status), runs in side.statuses.items():
        for group in _groups(*place):
            found[group][status] += runs
    return found


def _groups(model: str, harness: str, setup: str, variant: str) -> tuple[str, ...]:
    """Those that a run belongs to, where "" is the whole side."""
    name = system_name(model, harness, setup)
    return "", name, *((f"variant {variant}", f"{name} in variant {variant}") if variant else ())
