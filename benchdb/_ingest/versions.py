"""Lines up the versions of one file, from git and from earlier ingests, as evaluations."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from benchdb._ingest.committed import Commit
from benchdb._ingest.evaluations import CONTINUING, Change, Stamp
from benchdb._store.file_versions import Version

# Changes made sooner than this after an evaluation are taken for work on it.
_SAME_DAY_S = 12 * 3600


class Comparer(NamedTuple):
    is_readable: Callable[[Version], bool]
    # None where the second cannot be read.
    change: Callable[[Version, Version], Change | None]
    left_over: Callable[[Version, Version], tuple[int, ...]]
    drift: Callable[[Version, Version], float]


def with_commits(
    stored: Sequence[Version],
    commits: Sequence[Commit],
    is_on_other_branch: Callable[[str], bool],
) -> list[Version]:
    """The stored versions in their order, and among them those that only git knows yet."""
    current = {commit.id for commit in commits}
    by_commit = {one.commit: index for index, one in enumerate(stored)}
    # Seen before it was committed, or committed again by a rebase.
    unclaimed: dict[str, list[int]] = {}
    for index, one in enumerate(stored):
        if one.commit not in current:
            unclaimed.setdefault(one.content, []).append(index)
    claimed: dict[int, list[Version]] = {}
    unknown: list[Version] = []
    for commit in commits:
        place = by_commit.get(commit.id)
        if place is None and unclaimed.get(commit.content):
            place = unclaimed[commit.content].pop(0)
        if place is None:
            unknown.append(Version(commit.content, commit.time, commit.id))
        else:
            claimed[place] = [*unknown, replace(stored[place], time=commit.time, commit=commit.id)]
            unknown = []
    versions: list[Version] = []
    for index, one in enumerate(stored):
        if index in claimed:
            versions += claimed[index]
        elif not (one.commit and is_on_other_branch(one.commit)):
            versions.append(replace(one, commit=None))
    return versions + unknown


def numbered(versions: Sequence[Version], comparer: Comparer) -> tuple[list[Version], list[Change]]:
    """Gives each new version its evaluation, or leaves it out if it cannot be read.

    A stored version keeps its number, under which runs may lie that cannot be read again.
    """
    kept: list[Version] = []
    changes: list[Change] = []
    stored = {one.evaluation for one in versions}
    unused = max(stored) + 1
    for one in versions:
        if not one.evaluation:
            change = comparer.change(kept[-1], one) if kept else "rerun"
            if change is None or not (kept or len(versions) == 1 or comparer.is_readable(one)):
                continue
            if change in CONTINUING:
                one, change = _drifted(kept, one, change, comparer)
            changes += [change] if kept else []
            if change not in CONTINUING:
                one = replace(one, evaluation=unused, is_rerun=change == "rerun" and unused > 1)
                unused += 1
                if one.is_rerun and kept and (systems := comparer.left_over(kept[-1], one)):
                    one = replace(one, left_over=systems, left_from=kept[-1].content)
            else:
                last = kept[-1]
                one = replace(one, evaluation=last.evaluation, is_rerun=last.is_rerun)
                if last.left_over:
                    systems = tuple(sorted({*last.left_over} & {*comparer.left_over(last, one)}))
                    one = replace(one, left_over=systems, left_from=last.left_from)
        elif (
            kept
            and kept[-1].evaluation not in stored
            and comparer.change(kept[-1], one) in CONTINUING
        ):
            # A shallow clone was deepened, and its first version only continues the one before.
            earlier, joined = kept[-1].evaluation, partial(replace, evaluation=one.evaluation)
            kept = [
                joined(v, is_rerun=one.is_rerun) if v.evaluation == earlier else v for v in kept
            ]
        kept.append(one)
    return kept, changes


def _drifted(
    kept: Sequence[Version], one: Version, change: Change, comparer: Comparer
) -> tuple[Version, Change]:
    """Corrections of later days add up. Past the limit, the file is one that is rerun and varies
    little, and each further day's small change is an evaluation too.
    """
    last = kept[-1]
    start = next(first.time for first in kept if first.evaluation == last.evaluation)
    is_later = change == "corrected" and one.time - start > _SAME_DAY_S
    added = comparer.drift(last, one) if is_later else 0
    one = replace(one, drift=round(last.drift + added, 6))
    return one, "rerun" if added and one.drift > 1 else change


def evaluations(versions: Sequence[Version], name: str) -> list[tuple[Version, Stamp]]:
    """Each evaluation's last version, which holds its rows. Its first version dates them.

    An evaluation that nothing dates is a batch of this name.
    """
    last = {one.evaluation: one for one in versions}
    contents = {one.content for one in versions}
    stamps: dict[int, Stamp] = {}
    batches: set[str] = set()
    for one in versions:
        if one.evaluation in stamps:
            continue
        # Commits of one second still have an order.
        moment = dt.datetime.fromtimestamp(one.time, dt.UTC) + dt.timedelta(
            microseconds=len(stamps)
        )
        batch = f"{moment:%Y-%m-%d}" + (f"-{one.commit[:7]}" if one.commit else "")
        batch += f"~{one.evaluation}" if batch in batches else ""
        batches.add(batch)
        # A file's own time on disk is that of a download or a checkout, until it is overwritten.
        is_dated = one.commit or len(last) > 1 or one.is_rerun
        final = last[one.evaluation]
        # A change of branch can take the earlier evaluation away.
        left_over = tuple(final.left_over) if final.left_from in contents else ()
        stamp = Stamp(moment, batch, one.evaluation if one.is_rerun else 0, left_over)
        stamps[one.evaluation] = stamp if is_dated else Stamp(None, name, 0)
    return [(version, stamps[number]) for number, version in last.items()]


def last_versions(versions: Sequence[Version]) -> list[Version]:
    return list({one.evaluation: one for one in versions}.values())


def evaluation_count(versions: Sequence[Version]) -> int:
    return len({one.evaluation for one in versions})
