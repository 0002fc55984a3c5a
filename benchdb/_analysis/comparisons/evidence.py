"""What else differs between two sides: criteria, stack and oracles."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from statistics import fmean

from benchdb._analysis.changes.suspects import differences
from benchdb._analysis.comparisons.pairing import Pair
from benchdb._analysis.comparisons.parts import Slice
from benchdb._analysis.comparisons.records import Awards
from benchdb._analysis.comparisons.results import CriterionMove, StackDifference
from benchdb._analysis.comparisons.sides import Side, SideRun
from benchdb._stats.paired import TIE

# Criteria are read for the cards that moved most, up to about this many runs.
_RUNS_WITH_CRITERIA = 1000
_CRITERIA_KEPT = 20


def criterion_moves(base: Side, head: Side, cards: Iterable[Slice]) -> list[CriterionMove]:
    """The cards come with the largest move first."""
    pairs: list[Pair] = []
    runs = 0
    for card in cards:
        if runs >= _RUNS_WITH_CRITERIA:
            break
        pairs += card.pairs
        runs += sum(len(pair.base) + len(pair.head) for pair in card.pairs)
    base_awards = base.records.awards([run.run for pair in pairs for run in pair.base])
    head_awards = head.records.awards([run.run for pair in pairs for run in pair.head])

    pair_means = defaultdict(list)
    a_run = {pair.line[:3]: pair.head[0].run for pair in pairs}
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

    def described(move: CriterionMove) -> CriterionMove:
        rows = head.records.criteria(a_run[move.suite, move.card, move.variant])
        row = rows.get(move.criterion)
        return replace(move, description=row.description if row else None)

    moves.sort(key=lambda move: (-abs(move.delta), move.delta))
    return list(map(described, moves[:_CRITERIA_KEPT]))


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


def _by_criterion(runs: Iterable[SideRun], awards: Awards) -> dict[str, list[float]]:
    found = defaultdict(list)
    for run in runs:
        for name, award in awards.get(run.run, {}).items():
            found[name].append(award)
    return found
