"""Pairs the runs of two sides, and accounts for every card that finds no partner."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from benchdb._compare.results import Unpaired
from benchdb._compare.sides import Side, SideRun, Version
from benchdb._stats.paired import Cell

_BothSides = tuple[list[SideRun], list[SideRun]]


class Line(NamedTuple):
    """What a pair has in common besides its card version. None is what is compared."""

    suite: str
    card: str
    variant: str
    model: str | None
    harness: str | None


@dataclass(frozen=True, slots=True)
class Pair:
    line: Line
    version: Version
    # Scored runs.
    base: list[SideRun]
    head: list[SideRun]
    # One for each period in which both sides ran.
    cells: list[Cell]


@dataclass(frozen=True, slots=True, kw_only=True)
class Pairing:
    pairs: list[Pair]
    unpaired: list[Unpaired]
    # How many cards have a score in the base.
    base_cards: int
    # Models that one side did not run at all.
    only_in_base: list[str]
    only_in_head: list[str]
    # Scored runs that are left out, although their card has runs on the other side.
    runs_of_other_versions: int
    runs_of_other_periods: int

    @property
    def lost_cards(self) -> list[str]:
        return sorted({card.card for card in self.unpaired if card.base_runs})


def pair_runs(base: Side, head: Side, *, by_model: bool, by_harness: bool) -> Pairing:
    lines = _lines(base, head, by_model, by_harness)
    pairs, alone = [], []
    other_versions = other_periods = 0
    for line, (base_runs, head_runs) in lines.items():
        before, after = _by_version(base_runs), _by_version(head_runs)
        for version in [version for version in before if version in after]:
            old, new = before[version], after[version]
            pair = _pair(line, version, old, new)
            other_periods += len(old) + len(new) - len(pair.base) - len(pair.head)
            pairs += [pair] if pair.cells else []
        if status := _status(before, after, bool(head_runs)):
            alone.append((status, line))
        else:
            other_versions += sum(len(before[version]) for version in before.keys() - after.keys())

    # A model that one side never ran makes no card new or missing, if others pair on that card.
    ran = [{line[3:] for line, runs in lines.items() if runs[side]} for side in (0, 1)]
    paired = {pair.line[:3] for pair in pairs}
    cards: dict[tuple[Any, ...], _BothSides] = defaultdict(lambda: ([], []))
    for status, line in alone:
        if line[:3] not in paired or all(line[3:] in models for models in ran):
            for gathered, runs in zip(cards[status, *line[:3]], lines[line], strict=True):
                gathered += runs

    def only_in(side: int) -> list[str]:
        own = (runs[side] for line, runs in lines.items() if line[3:] not in ran[1 - side])
        return sorted({contender(runs[0].model, runs[0].harness) for runs in own if runs})

    return Pairing(
        pairs=pairs,
        unpaired=[_unpaired(key, *runs) for key, runs in sorted(cards.items())],
        base_cards=len({line[:2] for line, runs in lines.items() if _scores(runs[0])}),
        only_in_base=only_in(0),
        only_in_head=only_in(1),
        runs_of_other_versions=other_versions,
        runs_of_other_periods=other_periods,
    )


def _lines(base: Side, head: Side, by_model: bool, by_harness: bool) -> dict[Line, _BothSides]:
    lines: dict[tuple[Any, ...], _BothSides] = defaultdict(lambda: ([], []))
    for index, side in enumerate((base, head)):
        for run in side.runs:
            if not run.is_oracle:
                model = run.model if by_model else None
                key = run.suite, run.card, run.variant, model, run.harness if by_harness else None
                lines[key][index].append(run)
    return {Line(*key): lines[key] for key in sorted(lines)}


def contender(model: str, harness: str) -> str:
    return f"{model} ({harness})"


def version_name(version: Version) -> str:
    label, digest = version.label or "", (version.card_hash or "")[:8]
    if label and digest and not label.startswith(digest):
        return f"{label} ({digest})"
    return digest or label or "unlabelled"


def _by_version(runs: Iterable[SideRun]) -> dict[Version, list[SideRun]]:
    found: dict[Version, list[SideRun]] = {}
    for run in runs:
        if run.score is not None:
            found.setdefault(run.version, []).append(run)
    return found


def _pair(line: Line, version: Version, base: list[SideRun], head: list[SideRun]) -> Pair:
    periods = {run.period for run in base} & {run.period for run in head}
    base = [run for run in base if run.period in periods]
    head = [run for run in head if run.period in periods]
    scores = [(_scores(base, period), _scores(head, period)) for period in sorted(periods)]
    # A period weighs as much as its thinner side, and the periods of one pair weigh 1 together.
    total = sum(min(len(old), len(new)) for old, new in scores)
    cells = [Cell(line[:2], old, new, min(len(old), len(new)) / total) for old, new in scores]
    return Pair(line, version, base, head, cells)


def _status(before: Iterable[Version], after: Iterable[Version], head_ran: bool) -> str | None:
    old, new = set(before), set(after)
    if not new:
        return "unscored" if head_ran else "missing" if old else None
    return "new" if not old else "re-versioned" if new - old else None


def _unpaired(key: tuple[Any, ...], base: list[SideRun], head: list[SideRun]) -> Unpaired:
    status, suite, card, variant = key
    return Unpaired(
        status=status,
        suite=suite,
        card=card,
        variant=variant,
        models=tuple(sorted({contender(run.model, run.harness) for run in (*base, *head)})),
        base_versions=tuple(sorted({version_name(run.version) for run in base})),
        head_versions=tuple(sorted({version_name(run.version) for run in head})),
        base_runs=len(_scores(base)),
        head_runs=len(_scores(head)),
        base=_mean_of_one_version(base),
        head=_mean_of_one_version(head),
    )


def _mean_of_one_version(runs: Sequence[SideRun]) -> float | None:
    return fmean(_scores(runs)) if len(_by_version(runs)) == 1 else None


def _scores(runs: Iterable[SideRun], period: int | None = None) -> list[float]:
    return [run.score for run in runs if run.score is not None and period in (None, run.period)]
