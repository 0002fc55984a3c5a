"""Makes two sides comparable: equal names for equal things, and no run counted twice."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter

from benchdb._compare.periods import BEFORE_A_CHANGE
from benchdb._compare.sides import Side, SideRun, Version
from benchdb._core.records import VersionClues
from benchdb._core.wording import count
from benchdb._store.versions import KnownVersion, match_version

# Two trees can give different runs one name, by day and repeat number. Runs of one name are taken
# for the same runs only if nearly all of them agree; the few that do not were scored again.
_AGREEING_SHARE = 0.9


@dataclass(frozen=True, slots=True)
class Independent:
    base: Side
    head: Side
    # Nothing would be left to pair without the runs that are on both sides, so they stayed.
    are_same_runs: bool = False


def with_common_names(base: Side, head: Side) -> tuple[Side, Side]:
    """For sides that were read apart, perhaps only one of them with the card files."""
    suites = [{run.suite for run in side.runs} for side in (base, head)]
    base_only, head_only = suites[0] - suites[1], suites[1] - suites[0]
    renamed = {}
    # A suite is often named after the folder that it lay in, which differs from copy to copy.
    is_one_suite = "folder" in (base.kind, head.kind) or len(suites[0]) == len(suites[1]) == 1
    if base_only and head_only and is_one_suite:
        name = min(base_only if base.kind != "folder" else head_only)
        renamed = dict.fromkeys(base_only | head_only, name)

    known: dict[tuple[str, str], list[KnownVersion]] = defaultdict(list)
    for (suite, card), versions in [*base.known.items(), *head.known.items()]:
        known[renamed.get(suite, suite), card] += versions

    @cache
    def settled(suite: str, card: str, version: Version) -> Version:
        if version.clues is None:
            return version
        clues = VersionClues(**json.loads(version.clues))
        label, card_hash, _ = match_version(clues, list(dict.fromkeys(known[suite, card])))
        # With no hash, only the rubric's rows can show that one label stands for two versions.
        return Version(label, card_hash, None if card_hash else clues.rubric_shape)

    def aligned(side: Side) -> Side:
        original = {}
        runs = []
        for run in side.runs:
            suite = renamed.get(run.suite, run.suite)
            # An id starts with its suite, task or card. Only the suite depends on where it lies.
            rest = run.run.removeprefix(run.suite).partition("/")[2] or run.run
            name = f"{suite}/{run.card}/{rest}"
            original[name] = run.run
            version = settled(suite, run.card, run.version)
            runs.append(run._replace(suite=suite, run=name, version=version))

        def awards(names: Sequence[str]) -> dict[str, dict[str, float]]:
            found = side.awards([original[name] for name in names])
            return {name: dict(found.get(original[name], {})) for name in names}

        return replace(side, runs=runs, awards=awards)

    return aligned(base), aligned(head)


def without_shared_runs(base: Side, head: Side) -> Independent:
    """A run on both sides is evidence for one only: the base, unless the head lies within it."""
    in_base = {run.run: run for run in base.runs}
    twins = [(in_base[run.run], run) for run in head.runs if run.run in in_base]
    changed = sum(_result(old) != _result(new) for old, new in twins)
    if not twins or changed > (1 - _AGREEING_SHARE) * len(twins):
        return Independent(base, head)
    shared = {run.run for run, _ in twins}

    def without(side: Side, owner: str) -> Side:
        note = f"{count(len(shared), 'run')} on both sides counted for the {owner} only"
        note += f"; the results of {changed:,} differ between the sides." if changed else "."
        runs = [run for run in side.runs if run.run not in shared]
        return replace(side, runs=runs, notes=(*side.notes, note))

    newer = without(head, "base")
    if base.kind == "baseline" and head.kind in ("folder", "ref"):
        newer = _without_history(newer, min(run.moment or "" for run in base.runs))
    if _meet(base, newer) or (base.kind == "ref" and not changed):
        return Independent(base, newer)
    older = without(base, "head")
    if _meet(older, head):
        return Independent(older, head)
    return Independent(base, head, are_same_runs=not changed)


def without_outdated(side: Side) -> Side:
    runs = [run for run in side.runs if not run.is_outdated]
    return side.keeping(runs, BEFORE_A_CHANGE)


def _without_history(tree: Side, baseline_start: str) -> Side:
    """A tree that holds a baseline's runs may also hold the ones that the baseline replaced."""
    runs = [run for run in tree.runs if run.moment is None or run.moment >= baseline_start]
    return tree.keeping(runs, "from before the baseline")


def compared_field(base: Side, head: Side, field: str) -> bool:
    """Whether the model, or the harness, is what the sides differ in, and so is not paired."""
    in_base, in_head = base.names(field), head.names(field)
    if not in_base or not in_head or in_base & in_head:
        return False
    kinds = {base.kind, head.kind}
    if field == "harness" and compared_field(base, head, "model"):
        return True
    return len(in_base) == len(in_head) == 1 and (field in kinds or kinds <= {"folder", "batch"})


def _result(run: SideRun) -> tuple[object, ...]:
    return run.batch, run.moment, run.status, run.score, run.duration_s, run.cost_usd, run.stack


def _meet(base: Side, head: Side) -> bool:
    line = attrgetter("suite", "card", "variant", "model", "harness")
    old, new = ({line(run) for run in side.runs if not run.is_oracle} for side in (base, head))
    return bool(old & new)
