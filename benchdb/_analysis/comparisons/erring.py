"""Errors stay out of the means, so they are weighed apart: they may be the runs that fell."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from benchdb._analysis.comparisons.matching import Match
from benchdb._analysis.comparisons.pairing import contender
from benchdb._analysis.comparisons.results import Comparison, SideSummary
from benchdb._analysis.comparisons.sides import Side, SideRun
from benchdb._core.wording import count, some
from benchdb._stats.paired import Cell, means, one_sided_p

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
    # Of two models or harnesses, the one that scores higher errs notably more.
    flatter_the_higher: bool = False


def weigh_errors(match: Match, found: Comparison) -> Errors:
    if not found.head.errors and not (match.are_rivals and found.base.errors):
        return Errors()
    less, more = found.base, found.head
    names = "the base", "the head"
    if match.are_rivals:
        less, more = sorted((less, more), key=_percent)
        names = less.name, more.name
    rise = many = None
    if _percent(more) >= _percent(less) + _NOTABLE_RISE:
        word = "for" if match.are_rivals else "in"
        rise = (
            f"More runs erred: {_percent(more):.0f}% {word} {names[1]} against "
            f"{_percent(less):.0f}% {word} {names[0]}. Errors stay out of the means."
        )
    if _percent(more) >= _TOO_MANY:
        many = f"{_percent(more):.0f}% of the runs of {names[1]} erred, and stay out of the means."
    failure = _replaced_by_errors(match.base, match.head) or _significant_rise(match)
    higher = found.head if (found.delta or 0) > 0 else found.base
    flatter = match.are_rivals and rise is not None and more is higher
    return Errors(failure=failure, rise=rise, many=many, flatter_the_higher=flatter)


def _percent(side: SideSummary) -> float:
    return 100 * side.errors / max(side.runs - side.pending, 1)


def _significant_rise(match: Match) -> str | None:
    """The gate's own test, on whether each run erred: for the whole, and each model and variant."""
    groups = defaultdict(list)
    for line, (base, head) in match.pairing.lines.items():
        if (old := _erred(base)) and (new := _erred(head)):
            cell = Cell(line[:2], old, new)
            for group in _groups(line.variant, head[0].model, head[0].harness):
                groups[group].append(cell)
    # A group that is the whole is no second test.
    distinct = {
        name: cells for name, cells in groups.items() if not name or len(cells) < len(groups[""])
    }
    for name, cells in distinct.items():
        before, after = means(cells)
        is_large = after - before >= _FAILING_RISE - 1e-9
        if is_large and one_sided_p(cells, +1) <= _FALSE_ALARMS / len(distinct):
            whose = f" of {name}" if name else ""
            if match.are_rivals:
                return (
                    f"{match.name(match.head)} erred in {after:.0f}% of the runs{whose}, and "
                    f"{match.name(match.base)} in {before:.0f}%."
                )
            return f"Errors rose from {before:.0f}% to {after:.0f}% of the runs{whose}."
    return None


def _erred(runs: Sequence[SideRun]) -> list[float]:
    return [100.0 * (run.status == "error") for run in runs if run.status != "pending"]


def _replaced_by_errors(base: Side, head: Side) -> str | None:
    """Says so where most of the head's runs erred, or most of one variant's or model's."""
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
    return f"Errors replaced most scores of {some(erring)}." if erring else None


def _statuses(side: Side) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for (variant, model, harness, status), runs in side.model_runs.items():
        for group in _groups(variant, model, harness):
            found[group][status] += runs
    return found


def _groups(variant: str, model: str, harness: str) -> tuple[str, ...]:
    """Those that a run belongs to, where "" is the whole side."""
    name = contender(model, harness)
    return "", name, *((f"variant {variant}", f"{name} in variant {variant}") if variant else ())
