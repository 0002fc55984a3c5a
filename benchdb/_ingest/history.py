"""Turns each result file into its evaluations: the one that it holds, and those that it held."""

import dataclasses
import json
import os
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchdb._core.folders import is_within
from benchdb._core.records import Record
from benchdb._core.wording import count
from benchdb._formats.card_units import CardUnit
from benchdb._formats.cards import FORMAT as CARDS
from benchdb._ingest.archives import DATE_IN_NAME, mark_copies
from benchdb._ingest.committed import Checkouts, Commit, is_on_a_branch
from benchdb._ingest.contents import commits_of, content_of, ids_in, restored
from benchdb._ingest.digests import DigestCache
from benchdb._ingest.evaluations import (
    Change,
    Outline,
    Stamp,
    change_between,
    drift_between,
    left_over,
)
from benchdb._ingest.inherited import INHERITED, Inherited
from benchdb._ingest.reading import relative
from benchdb._ingest.versions import (
    Comparer,
    evaluation_count,
    evaluations,
    last_versions,
    numbered,
    with_commits,
)
from benchdb._ingest.walk import Found, Obstacle
from benchdb._store.file_versions import FileVersions, StoredOutline, Version
from benchdb._store.values import stable_id

# Like a run folder, each of these files is one run however often it changes. A card has versions.
WITHOUT_HISTORY = ("ailang", "scorecard", CARDS.name)
# Earlier versions are read to compare them, and this much of them is kept to be stored.
_MOST_BYTES_KEPT = 16 * 1024**2


class Edition(NamedTuple):
    """One evaluation of a file, or a unit that has no history."""

    found: Found
    # From 1, where the unit is a file with a history. 0 is for a version that cannot be read.
    number: int | None = None
    stamp: Stamp | None = None
    # Set where the file no longer holds it.
    earlier: Version | None = None
    # Where it was read already.
    records: list[Record] | None = None


class Plan(NamedTuple):
    editions: list[Edition]
    # Files that give no unit now and keep their runs, each with any warning that says so.
    kept: dict[str, str | None]


@dataclass
class _File:
    found: Found
    key: str
    content: str
    versions: list[Version] = field(default_factory=list)
    # None where what the file holds now cannot be read.
    live: int | None = None
    inherited: Inherited | None = None
    # By content, of the versions that were read and need not be read again.
    records: dict[str, list[Record]] = field(default_factory=dict)


class History:
    def __init__(self, stored: FileVersions, database: Path, cache: DigestCache) -> None:
        self._stored, self._folder, self._cache = stored, str(database.parent), cache
        self._live: dict[str, _File] = {}
        self._kept: set[str] = set()
        self._room = _MOST_BYTES_KEPT
        # By path: what happened to each file since the last ingest, and its number of evaluations.
        self.changes: dict[str, tuple[list[Change], int]] = {}

    def left_over(self) -> list[str]:
        """The files that changed, and of which a part was not run again."""
        last = {path: self._live[path].versions[-1] for path in self.changes}
        return [path for path, one in last.items() if one.left_over]

    def overwritten(self) -> set[str]:
        return {
            self._path(key) for key, one in self._stored.of.items() if evaluation_count(one) > 1
        }

    def wanted_copies(self) -> set[str]:
        last = (v for one in self._stored.of.values() for v in last_versions(one))
        return {id for version in last if not version.commit for id in ids_in(version.content)}

    def plan(
        self,
        location: str,
        units: Sequence[Found],
        checkouts: Checkouts,
        concerns: Callable[[str], bool],
        released: Mapping[str, Callable[[], Inherited | None]],
    ) -> Plan:
        """Files at the location whose path `concerns` rejects are not among the units.

        released gives, by path, the runs that an earlier release stored.
        """
        editions = [Edition(found) for found in units if not has_history(found)]
        founds = {self._key(one.unit.path): one for one in units if has_history(one)}
        commits = checkouts.commits(path for one in founds.values() for path in one.unit.files)
        absent = [
            key
            for key in self._keys_in(location)
            if key not in founds and concerns(self._path(key))
        ]
        gone = {
            self._stored.of[key][-1].content: key
            for key in absent
            if not os.path.lexists(self._path(key))
        }
        files = []
        for key, found in founds.items():
            own = commits_of(found, commits)
            # Git may hold other bytes for it, as with LFS or converted line ends.
            if own and checkouts.is_committed(found.unit):
                content = own[-1].content
            else:
                ids = {path: self._cache.content_at(path) for path in found.unit.files}
                content = content_of(found, ids)
            if key not in self._stored.of and content in gone:
                self._follow_rename(gone.pop(content), key)
            file = _File(found, key, content)
            if key not in self._stored.of and found.unit.path in released:
                archives = (one for one in founds.values() if one.unit.path not in released)
                file.inherited = self._if_lost(released[found.unit.path](), file, own, archives)
            if own[1:] and key not in self._stored.of and not self._holds_results(file):
                editions.append(Edition(found, 1))
            else:
                files.append(self._lined_up(file, own))
        mark_copies(files, self._records)
        for file in files:
            self._live[file.found.unit.path] = file
            # A new file's only version counts once it has been read.
            if file.versions and (
                file.key in self._stored.of
                or file.versions[1:]
                or any(one.copy_of for one in file.versions)
            ):
                self._stored.put(file.key, file.versions)
        editions += (edition for file in files for edition in self._editions(file))
        kept = {key: self._why_kept(key) for key in absent if key in self._stored.of}
        for key, why in kept.items():
            # A file that this source passes over may be one that another source reads.
            if not why and not os.path.exists(self._path(key)):
                self._stored.remove(key)
        warnings = {self._path(key): why for key, why in kept.items() if why}
        self._kept.update(warnings)
        # It may have become one of another unit's files, as when a report gains a first part.
        parts = {path for one in founds.values() for path in one.unit.files} if warnings else ()
        return Plan(
            editions, {path: None if path in parts else why for path, why in warnings.items()}
        )

    def note_read(self, found: Found, outline: Outline) -> None:
        """To be called when what a file holds now was stored."""
        file, labels = self._live.get(found.unit.path), json.dumps(sorted(outline.labels))
        if file and (outline.checksums or outline.labels):
            self._stored.put(file.key, file.versions)
            kept = StoredOutline(file.content, labels, outline.checksums.tobytes())
            self._stored.put_outline(file.key, kept)
            if not DATE_IN_NAME.search(os.path.basename(file.key)):
                for path, id in zip(found.unit.files, ids_in(file.content), strict=False):
                    self._cache.keep_copy(path, id)

    def forget(self, location: str, *, but: Sequence[str]) -> None:
        for key in self._keys_in(location):
            if not any(is_within(self._path(key), other) for other in but):
                self._stored.remove(key)

    def keeps_any(self, location: str) -> bool:
        return any(is_within(path, location) for path in self._kept)

    def _keys_in(self, location: str) -> list[str]:
        if os.path.isfile(location):
            return [key for key in [self._key(location)] if key in self._stored.of]
        return sorted(key for key in self._stored.of if is_within(self._path(key), location))

    def _holds_results(self, file: _File) -> bool:
        """Asked before a file's commits are read: most JSON and YAML in a checkout is no result."""
        _, version, unit = file.found
        key = stable_id(
            file.content, version, unit.context, ascii(list(unit.scope.settings.fields.items()))
        )
        if self._cache.get(key) or not self._outline(file, Version(file.content, 0)):
            self._cache.put(key, 1)
            return False
        return True

    def _if_lost(
        self, runs: Inherited | None, file: _File, commits: list[Commit], archives: Iterator[Found]
    ) -> Inherited | None:
        """The runs, unless the file, one of its commits or a new file holds their evaluation."""
        if not runs or not self._outline(file, Version(file.content, 0)):
            return None
        contents = (file.content, *(one.content for one in commits[::-1]))
        if any(runs.is_continued_by(self._records(file, Version(one, 0))) for one in contents):
            return None
        copies = (self._records(_File(one, "", ""), Version("", 0)) for one in archives)
        return None if any(map(runs.is_archived_as, copies)) else runs

    def _lined_up(self, file: _File, commits: list[Commit]) -> _File:
        stored = self._stored.of.get(file.key, [])
        folder = os.path.dirname(file.found.unit.path)
        versions = with_commits(stored, commits, partial(is_on_a_branch, folder))
        if not versions or versions[-1].content != file.content:
            # Undoing an uncommitted overwrite, as `git checkout` does, is no new evaluation.
            is_undone = commits and commits[-1].content == file.content
            restored = (one for one in versions[::-1] if is_undone and one.content == file.content)
            written = Version(file.content, os.path.getmtime(file.found.unit.path))
            versions.append(dataclasses.replace(next(restored, written), commit=None))
        if file.inherited:
            # When it was written is not known, only that it was before what replaced it.
            content = f"{INHERITED}{file.inherited.unit_id}"
            versions.insert(-1, Version(content, versions[-1].time - 1, evaluation=1))
        file.versions, changes = numbered(versions, self._comparer(file))
        if file.versions and file.versions[-1].content == file.content:
            file.live = file.versions[-1].evaluation
        if changes:
            self.changes[file.found.unit.path] = changes, evaluation_count(file.versions)
        return file

    def _comparer(self, file: _File) -> Comparer:
        outlines: dict[str, Outline | None] = {}

        def outline(version: Version) -> Outline | None:
            if version.content not in outlines:
                # Two are enough: each version is compared with the one before.
                for stale in list(outlines)[:-1]:
                    del outlines[stale]
                outlines[version.content] = self._outline(file, version)
            return outlines[version.content]

        def change(old: Version, new: Version) -> Change | None:
            if file.inherited and old.content.startswith(INHERITED):
                return file.inherited.change_to(self._records(file, new))
            before, after = outline(old), outline(new)
            if before is None or after is None:
                return None if after is None else "rerun"
            found = change_between(before, after)
            lost_rows = found == "corrected" and len(after.checksums) < len(before.checksums)
            return None if lost_rows and after.has_errors else found

        def not_run_again(old: Version, new: Version) -> tuple[int, ...]:
            return left_over(outline(old) or Outline(), outline(new) or Outline())

        def drift(old: Version, new: Version) -> float:
            return drift_between(outline(old) or Outline(), outline(new) or Outline())

        return Comparer(lambda version: outline(version) is not None, change, not_run_again, drift)

    def _outline(self, file: _File, version: Version) -> Outline | None:
        """Read again where that is possible, since the settings may have changed as well."""
        outline = Outline(systems={})
        for record in self._records(file, version):
            outline.add(record)
        if outline.checksums or outline.labels:
            return outline
        stored = self._stored.outline(file.key, version.content)
        return stored and Outline(array("I", stored.checksums), set(json.loads(stored.labels)))

    def _records(self, file: _File, version: Version) -> list[Record]:
        """None of them where it cannot be read. Why is reported when it is read for storing."""
        with suppress(Exception):
            if version.content in file.records:
                return file.records[version.content]
            if version.content == file.content:
                file.records[file.content] = list(file.found.format.read(file.found.unit))
                return file.records[file.content]
            with restored(file.found, version.content, self._cache) as earlier:
                if earlier:
                    records = list(earlier.format.read(earlier.unit))
                    self._room -= sum(map(os.path.getsize, earlier.unit.files))
                    if self._room > 0:
                        file.records[version.content] = records
                    return records
        return []

    def _follow_rename(self, old: str, new: str) -> None:
        """Unless that would lose an evaluation. The new name is then a copy of the old one."""
        earlier = last_versions(self._stored.of[old])[:-1]
        if all(one.commit or all(map(self._cache.copy_of, ids_in(one.content))) for one in earlier):
            self._stored.rename(old, new)

    def _editions(self, file: _File) -> Iterator[Edition]:
        unit = file.found.unit
        name = os.path.splitext(relative(unit.path, unit.scope.source))[0]
        for version, stamp in evaluations(file.versions, name):
            if self._is_held_elsewhere(version):
                continue
            earlier = None if version.evaluation == file.live else version
            records = file.records.get(version.content if earlier else file.content)
            yield Edition(file.found, version.evaluation, stamp, earlier, records)
        if file.live is None:
            records = file.records.get(file.content)
            yield Edition(file.found, 0 if file.versions else 1, None, None, records)

    def _is_held_elsewhere(self, version: Version) -> bool:
        if version.copy_of is None or not os.path.exists(path := self._path(version.copy_of)):
            return False
        live = self._live.get(path)
        others = live.versions if live else self._stored.of.get(version.copy_of, [])
        return any(one.content == version.content for one in last_versions(others))

    def _why_kept(self, key: str) -> str | None:
        versions, path = self._stored.of[key], self._path(key)
        if not os.path.isfile(path):
            last = last_versions(versions)
            if len(last) < 2 or all(one.commit for one in last):
                return None
            return (
                f"this file is gone. Its {count(len(last), 'evaluation')} stay, since git does not "
                "hold them. To drop them, name it to `benchdb ingest --forget`."
            )
        content = self._cache.content_at(path)
        if content == ids_in(versions[-1].content)[0]:
            return None
        return (
            "this file has changed and no longer reads as results, so its earlier runs stay. "
            "Mend it, or delete it."
        )

    def _key(self, path: str) -> str:
        return relative(path, self._folder)

    def _path(self, key: str) -> str:
        return os.path.normpath(os.path.join(self._folder, key))


def has_history(found: Found) -> bool:
    unit = found.unit
    if isinstance(unit, CardUnit) or unit.files[:1] != (unit.path,):
        return False
    return found.format.name not in WITHOUT_HISTORY and not isinstance(found.format, Obstacle)
