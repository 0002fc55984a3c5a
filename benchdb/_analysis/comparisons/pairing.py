"""Pairs the runs of two sides, and accounts for every card that finds no partner."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from benchdb._analysis.comparisons.results import Unpaired
from benchdb._analysis.comparisons.sides import Card, Side, SideRun, Version
from benchdb._stats.paired import Cell, delta

BothSides = tuple[list[SideRun], list[SideRun]]


class Line(NamedTuple):
    """What a pair has in common besides its card version. None is what is compared."""

    suite: str
    card: str
    variant: str
    model: str | None
    harness: str | None


class Pair(NamedTuple):
    line: Line
    version: Version
    # Scored runs.
    base: list[SideRun]
    head: list[SideRun]
    # One for each period in which both sides ran.
    cells: list[Cell]
    delta: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Pairing:
    # All runs but the oracles'.
    lines: Mapping[Line, BothSides]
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
    runs_of_other_setups: int

    @property
    def lost_cards(self) -> list[str]:
        return sorted({card.card for card in self.unpaired if card.base_runs})


def pair_runs(base: Side, head: Side, compared: Collection[str], *, are_rivals: bool) -> Pairing:
    """`compared` holds "model" or "harness" where the sides are meant to differ in that."""
    lines = _lines(base, head, compared)
    clusters = {**base.clusters, **head.clusters}
    has_periods = any(run.period for side in (base, head) for run in side.runs)
    pairs, alone, base_cards = [], [], set()
    other_versions = other_periods = other_setups = 0
    for line, (base_runs, head_runs) in lines.items():
        card, before, after = line[:2], _by_version(base_runs), _by_version(head_runs)
        cluster = (line.suite, clusters[card]) if card in clusters else None
        for version, old in before.items():
            base_cards.add(card)
            if (new := after.get(version)) is None:
                continue
            if has_periods:
                other_periods += len(old) + len(new)
                old, new, cells = _by_period(card, old, new, cluster)
                other_periods -= len(old) + len(new)
            else:
                cells = [Cell(card, _scores(old), _scores(new), 1.0, cluster)]
            if cells:
                pairs.append(Pair(line, version, old, new, cells, delta(cells)))
        if before and before.keys() == after.keys():
            continue
        if status := _status(before, after, bool(head_runs)):
            alone.append((status, line))
        else:
            other_versions += sum(len(before[version]) for version in before.keys() - after.keys())

    # A model that one side never ran makes no card new or missing, if others pair on that card.
    # Nor does any harness, where two models are compared.
    ran = [{line[3:] for line, runs in lines.items() if runs[side]} for side in (0, 1) if alone]
    paired = {pair.line[:3] for pair in pairs} if alone else set()
    cards: dict[tuple[Any, ...], BothSides] = defaultdict(lambda: ([], []))
    for status, line in alone:
        is_on_both = all(line[3:] in models for models in ran)
        if line[:3] in paired and is_on_both and are_rivals:
            other_setups += sum(len(_scores(runs)) for runs in lines[line])
        elif line[:3] not in paired or is_on_both:
            for gathered, runs in zip(cards[status, *line[:3]], lines[line], strict=True):
                gathered += runs

    def only_in(side: int) -> list[str]:
        own = (lines[line][side] for _, line in alone if line[3:] not in ran[1 - side])
        return sorted({contender(runs[0].model, runs[0].harness) for runs in own if runs})

    return Pairing(
        lines=lines,
        pairs=pairs,
        unpaired=[_unpaired(key, *runs) for key, runs in sorted(cards.items())],
        base_cards=len(base_cards),
        only_in_base=only_in(0),
        only_in_head=only_in(1),
        runs_of_other_versions=other_versions,
        runs_of_other_periods=other_periods,
        runs_of_other_setups=other_setups,
    )


def _lines(base: Side, head: Side, compared: Collection[str]) -> dict[Line, BothSides]:
    by_model, by_harness = "model" not in compared, "harness" not in compared
    lines: dict[tuple[Any, ...], BothSides] = defaultdict(lambda: ([], []))
    for index, side in enumerate((base, head)):
        for run in side.runs:
            if not run.is_oracle:
                model = run.model if by_model else None
                key = run.suite, run.card, run.variant, model, run.harness if by_harness else None
                lines[key][index].append(run)
    return {Line._make(key): lines[key] for key in sorted(lines)}


def contender(model: str, harness: str) -> str:
    return f"{model} ({harness})"


def version_name(version: Version) -> str:
    label, digest = version.label or "", (version.card_hash or "")[:8]
    if label and digest and not label.startswith(digest):
        return f"{label} ({digest})"
    return digest or label or "unlabelled"


def _by_version(runs: list[SideRun]) -> dict[Version, list[SideRun]]:
    if len(runs) == 1 and runs[0].score is not None:
        # The usual case on a wide suite, where a copy of each list would be felt.
        return {runs[0].version: runs}
    found: dict[Version, list[SideRun]] = {}
    for run in runs:
        if run.score is not None:
            found.setdefault(run.version, []).append(run)
    return found


def _by_period(
    card: Card, base: list[SideRun], head: list[SideRun], cluster: Hashable
) -> tuple[list[SideRun], list[SideRun], list[Cell]]:
    """The runs of the periods in which both sides ran, and a cell for each of those."""
    periods = {run.period for run in base} & {run.period for run in head}
    base, head = ([run for run in side if run.period in periods] for side in (base, head))
    scores = [
        [_scores(run for run in side if run.period == period) for side in (base, head)]
        for period in sorted(periods)
    ]
    # A period weighs as much as its thinner side, and the periods of one pair weigh 1 together.
    total = sum(min(len(old), len(new)) for old, new in scores)
    cells = [Cell(card, old, new, min(len(old), len(new)) / total, cluster) for old, new in scores]
    return base, head, cells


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


def _mean_of_one_version(runs: list[SideRun]) -> float | None:
    return fmean(_scores(runs)) if len(_by_version(runs)) == 1 else None


def _scores(runs: Iterable[SideRun]) -> list[float]:
    return [run.score for run in runs if run.score is not None]
