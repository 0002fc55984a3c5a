"""What else differs between two sides: criteria, cost, duration, stack, errors and oracles."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from statistics import fmean
from typing import Literal

from benchdb._compare.pairing import Pair, contender
from benchdb._compare.parts import Slice
from benchdb._compare.results import CriterionMove, Measure, StackDifference
from benchdb._compare.sides import Awards, Side, SideRun
from benchdb._core.wording import count, some
from benchdb._results.changes.suspects import differences
from benchdb._stats.paired import TIE

# Criteria are read for the cards that moved most, up to about this many runs.
_RUNS_WITH_CRITERIA = 1000
_CRITERIA_KEPT = 20
_MEASURES: tuple[Literal["cost_usd", "duration_s"], ...] = ("cost_usd", "duration_s")


def criterion_moves(base: Side, head: Side, cards: Iterable[Slice]) -> list[CriterionMove]:
    """The cards come with the largest move first."""
    pairs: list[Pair] = []
    runs = 0
    for card in cards:
        if runs < _RUNS_WITH_CRITERIA:
            pairs += card.pairs
            runs += sum(len(pair.base) + len(pair.head) for pair in card.pairs)
    base_awards = base.awards([run.run for pair in pairs for run in pair.base])
    head_awards = head.awards([run.run for pair in pairs for run in pair.head])

    pair_means = defaultdict(list)
    for pair in pairs:
        old, new = _by_criterion(pair.base, base_awards), _by_criterion(pair.head, head_awards)
        for name in sorted(old.keys() & new.keys()):
            pair_means[pair.line[:3], pair.version, name].append(
                (fmean(old[name]), fmean(new[name]))
            )

    moves = []
    for ((suite, card_name, variant), _, name), both in pair_means.items():
        before, after = map(fmean, zip(*both, strict=True))
        if abs(after - before) > TIE:
            moves.append(
                CriterionMove(
                    suite=suite,
                    card=card_name,
                    variant=variant,
                    criterion=name,
                    base=before,
                    head=after,
                    delta=after - before,
                )
            )
    return sorted(moves, key=lambda move: (-abs(move.delta), move.delta))[:_CRITERIA_KEPT]


def measures(pairs: Sequence[Pair], parts: Iterable[Slice], slower_percent: float) -> list[Measure]:
    """Cost and duration over all pairs, and the duration of each part that is flagged as slower."""
    found = []
    for name in _MEASURES:
        recorded = {}
        for pair in pairs:
            old, new = (
                [value for value in map(attrgetter(name), side) if value is not None]
                for side in (pair.base, pair.head)
            )
            if old and new:
                recorded[id(pair)] = fmean(old), fmean(new)

        scopes: list[tuple[str | None, Sequence[Pair]]] = [(None, pairs)]
        if name == "duration_s":
            scopes += [(part.label, part.pairs) for part in parts if len(part.pairs) < len(pairs)]
        for label, own in scopes:
            if not (both := [recorded[id(pair)] for pair in own if id(pair) in recorded]):
                continue
            before, after = map(fmean, zip(*both, strict=True))
            percent = round(100 * (after / before - 1), 6) if before else None
            is_slower = name == "duration_s" and percent is not None and percent >= slower_percent
            if label is None or is_slower:
                found.append(
                    Measure(
                        name=name,
                        part=label,
                        base=before,
                        head=after,
                        change_percent=percent,
                        is_flagged=is_slower,
                    )
                )
    return sorted(found, key=lambda one: -(one.change_percent or 0) if one.part else -math.inf)


def stack_differences(pairs: Sequence[Pair]) -> list[StackDifference]:
    circumstances = attrgetter("stack", "harness", "judge", "hardware")
    base = set(map(circumstances, chain.from_iterable(pair.base for pair in pairs)))
    head = set(map(circumstances, chain.from_iterable(pair.head for pair in pairs)))
    return [
        StackDifference(name=name, base=tuple(sorted(old)), head=tuple(sorted(new)))
        for name, old, new in differences(base, head)
    ]


def failed_oracles(head: Side) -> list[str]:
    """The cards whose reference solution, in its last batch, did not get full marks."""
    by_version = defaultdict(list)
    for run in head.runs:
        if run.is_oracle and run.status != "pending":
            by_version[run.suite, run.card, run.version, run.variant].append(run)
    failed = set()
    for runs in by_version.values():
        last = max(runs, key=lambda run: run.moment or "")
        scores = [run.score for run in runs if run.batch == last.batch and run.score is not None]
        if min(scores, default=0) < 100:
            failed.add(last.card)
    return sorted(failed)


def replaced_by_errors(base: Side, head: Side) -> str | None:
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


def _by_criterion(runs: Iterable[SideRun], awards: Awards) -> dict[str, list[float]]:
    found = defaultdict(list)
    for run in runs:
        for name, award in awards.get(run.run, {}).items():
            found[name].append(award)
    return found


def _statuses(side: Side) -> dict[str, Counter[str]]:
    """Counts by group, where "" is the whole side."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for (variant, model, harness, status), runs in side.model_runs.items():
        name = contender(model, harness)
        in_variant = (f"variant {variant}", f"{name} in variant {variant}") if variant else ()
        for group in ("", name, *in_variant):
            found[group][status] += runs
    return found
