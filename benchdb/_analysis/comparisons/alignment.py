"""Makes two sides comparable: equal names for equal things, and no run counted twice."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import NamedTuple, TypeVar

from benchdb._analysis.comparisons.sides import (
    EXCLUDED,
    SYSTEM_FIELDS,
    Card,
    Side,
    SideRun,
    Version,
    line_of,
)
from benchdb._core.records import VersionClues
from benchdb._core.wording import count
from benchdb._store.versions import KnownVersion, match_version

# Two trees can give different runs one name, by day and repeat number. Runs of one name are taken
# for the same runs only if nearly all of them agree; the few that do not were scored again.
_AGREEING_SHARE = 0.9
_occasion = attrgetter("suite", "card", "variant", *SYSTEM_FIELDS, "batch", "moment")
Value = TypeVar("Value")


class Independent(NamedTuple):
    base: Side
    head: Side
    # Nothing would be left to pair without the runs that are on both sides, so they stayed.
    are_same_runs: bool = False


def with_common_names(base: Side, head: Side) -> tuple[Side, Side]:
    """For sides that were read apart, perhaps only one of them with the card files."""
    suites = [{run.suite for run in side.runs} for side in (base, head)]
    base_only, head_only = suites[0] - suites[1], suites[1] - suites[0]
    renamed = {}
    # A suite is often named after the file or folder that it lay in, which differs between copies.
    is_one_suite = "folder" in (base.kind, head.kind) or len(suites[0]) == len(suites[1]) == 1
    if base_only and head_only and is_one_suite:
        name = min(base_only if base.kind != "folder" else head_only)
        renamed = dict.fromkeys(base_only | head_only, name)

    def common(by_card: Mapping[Card, Value]) -> dict[Card, Value]:
        return {(renamed.get(suite, suite), card): one for (suite, card), one in by_card.items()}

    known: dict[Card, list[KnownVersion]] = defaultdict(list)
    for side in (base, head):
        for card, versions in common(side.known).items():
            known[card] += versions
    facts = common(base.facts) | common(head.facts)

    @cache
    def settled(suite: str, card: str, version: Version) -> Version:
        if version.clues is None:
            return version
        clues = VersionClues(**json.loads(version.clues))
        label, card_hash, _ = match_version(clues, list(dict.fromkeys(known[suite, card])))
        # With no hash, only the rubric's rows can show that one label stands for two versions.
        return Version(label, card_hash, None if card_hash else clues.rubric_shape)

    def aligned_run(run: SideRun) -> SideRun:
        suite = renamed.get(run.suite, run.suite)
        # An id starts with its suite, task or card. Only the suite depends on where it lies.
        rest = run.run.removeprefix(run.suite).partition("/")[2] or run.run
        name, version = f"{suite}/{run.card}/{rest}", settled(suite, run.card, run.version)
        return run._replace(suite=suite, common_name=name, version=version)

    def aligned(side: Side) -> Side:
        return replace(
            side,
            runs=list(map(aligned_run, side.runs)),
            earlier=list(map(aligned_run, side.earlier)),
            metrics=[replace(one, suite=renamed.get(one.suite, one.suite)) for one in side.metrics],
            known=common(side.known),
            facts=facts,
        )

    base, head = aligned(base), aligned(head)
    return _in_todays_names(base, head), _in_todays_names(head, base)


def _in_todays_names(side: Side, other: Side) -> Side:
    """A baseline of format 1 named every harness, and had variants in place of setups."""
    if not side.is_of_format_1 or other.is_of_format_1:
        return side
    harnesses, versions = other.names("harness"), defaultdict(set)
    for run in other.runs:
        versions[run.suite, run.card].add(run.version)
    # The variants and setups of each suite's models.
    then: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    now: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    for by_model, own in ((then, side), (now, other)):
        for run in own.runs:
            by_model[run.suite, run.model].add((run.variant, run.setup))

    def renamed(run: SideRun) -> SideRun:
        if run.harness == "unknown" and run.harness not in harnesses:
            run = run._replace(harness="")
        # Its tables' cards had no versions.
        if not any(run.version) and len(versions[run.suite, run.card]) == 1:
            run = run._replace(version=min(versions[run.suite, run.card]))
        ways = now[run.suite, run.model]
        for variant, setup in ways if run.variant else ():
            if not variant and setup.replace(",", "") == run.variant.replace(",", ""):
                return run._replace(variant="", setup=setup)
        if len(ways) == len(then[run.suite, run.model]) == 1:
            variant, setup = min(ways)
            # promptfoo's variant was its prompt, which is now a version or a setup.
            if variant == run.variant or (run.harness == "promptfoo" and not variant):
                return run._replace(variant=variant, setup=setup)
        return run

    return replace(side, runs=list(map(renamed, side.runs)))


def without_shared_runs(base: Side, head: Side) -> Independent:
    """A run on both sides is evidence for one only: the base, unless the head lies within it."""
    in_base = {run.common_name or run.run: run for run in base.runs}
    twins = [(old, new) for new in head.runs if (old := in_base.get(new.common_name or new.run))]
    if not twins:
        is_stale = not head.is_written_anew and _has_same_results(base, head)
        return Independent(base, _only_appended(base, head), are_same_runs=is_stale)
    rewritten = _rewritten(base, head, {_name(new) for _, new in twins})
    changed = [new for old, new in twins if not _agree(old, new)] + rewritten
    if len(changed) > (1 - _AGREEING_SHARE) * (len(twins) + len(rewritten)):
        return Independent(base, head)
    # A baseline or a commit does not know what was excluded later.
    excluded = {_name(new) for old, new in twins if EXCLUDED in (old.left_out, new.left_out)}
    base, head = _excluding(base, excluded), _excluding(head, excluded)

    # A run that differs is no copy. Its card's other twins stay with it, since keeping only the
    # results that differ would skew the card's mean.
    disputed = set(map(line_of, changed))
    shared = {_name(new) for _, new in twins if line_of(new) not in disputed}

    def without(side: Side, owner: str) -> Side:
        copies = shared
        if changed:
            # They may be other runs of the same names, so none goes that no newer run replaces.
            renewed = {line_of(run) for run in side.runs if _name(run) not in shared}
            copies = {_name(run) for run in side.runs if line_of(run) in renewed} & shared
        notes = [f"{count(len(copies), 'run')} on both sides counted for the {owner} only."]
        runs = [run for run in side.runs if _name(run) not in copies]
        return replace(side, runs=runs, notes=(*side.notes, *notes * bool(copies)))

    newer = without(head, "base")
    if base.kind == "baseline" and head.kind in ("folder", "ref"):
        newer = _without_history(newer, min(run.moment or "" for run in base.runs))
    if changed:
        note = (
            f"Both sides hold {count(len(changed), 'run')} under one name with different results."
        )
        return Independent(base, replace(newer, notes=(*newer.notes, note)))
    if _meet(base, newer) or compared_fields(base, newer):
        return Independent(base, newer)
    if head.is_written_anew:
        note = "The results equal the base's, as those of a deterministic rerun do."
        return Independent(base, replace(head, notes=(*head.notes, note)))
    if base.kind == "ref":
        return Independent(base, newer)
    older = without(base, "head")
    if _meet(older, head):
        return Independent(older, head)
    if newer.has_scores:
        return Independent(base, newer)
    return Independent(base, head, are_same_runs=True)


def _rewritten(base: Side, head: Side, shared: set[str]) -> list[SideRun]:
    """The head's runs that stand where the base has another.

    A table's rows are named by their results. So in a file that was written anew, equal results
    look like copies, and only these show that they are not.
    """
    gone = {_occasion(run) for run in base.runs if _name(run) not in shared}
    return [run for run in head.runs if _name(run) not in shared and _occasion(run) in gone]


def _has_same_results(base: Side, head: Side) -> bool:
    """A copy of a table in another folder has other ids, so it is known by its results alone."""
    if len(base.runs) != len(head.runs) or not all(run.common_name for run in base.runs):
        return False
    # An undated file's batch is only its name.
    old, new = ([r if r.moment else r._replace(batch=None) for r in s.runs] for s in (base, head))
    return bool(old) and _results(old) == _results(new)


def _results(runs: Sequence[SideRun]) -> Counter[object]:
    return Counter((line_of(run), _result(run)) for run in runs)


def _only_appended(base: Side, head: Side) -> Side:
    """Of such a copy."""
    if not base.runs or not all(run.common_name and run.moment for run in base.runs):
        return head
    last = max(run.moment or "" for run in base.runs)
    later = [run for run in head.runs if (run.moment or "") > last]
    earlier = [run for run in head.runs if (run.moment or "") <= last]
    is_appended = later and _results(earlier) == _results(base.runs)
    return head.keeping(later, "that the base holds too") if is_appended else head


def _name(run: SideRun) -> str:
    return run.common_name or run.run


def _excluding(side: Side, names: set[str]) -> Side:
    runs = [run._replace(left_out=EXCLUDED) if _name(run) in names else run for run in side.runs]
    return replace(side, runs=runs)


def _without_history(tree: Side, baseline_start: str) -> Side:
    """A tree that holds a baseline's runs may also hold the ones that the baseline replaced."""
    runs = [run for run in tree.runs if run.moment is None or run.moment >= baseline_start]
    earlier = [run for run in tree.runs if run.moment and run.moment < baseline_start]
    return replace(tree.keeping(runs, "from before the baseline"), earlier=earlier)


def compared_fields(base: Side, head: Side) -> tuple[str, ...]:
    """What the sides are meant to differ in, and so are not paired by."""
    found: list[str] = []
    is_asked = all(dict(side.where).get("variant") for side in (base, head))
    for field in (*SYSTEM_FIELDS, *["variant"] * is_asked):
        old, new = base.names(field), head.names(field)
        if old and new and not old & new and (found or len(old) == len(new) == 1):
            found.append(field)
    return tuple(found)


def _result(run: SideRun) -> tuple[object, ...]:
    cost = None if run.is_cost_estimated or not run.cost_usd else run.cost_usd
    values = frozenset(run.metrics.items()) or run.score
    return run.batch, run.moment, run.status, values, run.duration_s, cost, run.stack


def _agree(old: SideRun, new: SideRun) -> bool:
    """A baseline of format 1 holds scores alone."""
    return _result(old) == _result(new if old.metrics else new._replace(metrics={}))


def _meet(base: Side, head: Side) -> bool:
    old, new = ({line_of(run) for run in side.runs if not run.is_oracle} for side in (base, head))
    return bool(old & new)
