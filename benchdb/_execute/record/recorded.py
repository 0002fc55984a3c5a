"""Opens a run folder together with the card that it was made with."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchdb._cards import Card
from benchdb._cards.lock import parse_hash
from benchdb._cards.project import Project
from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, Scope, list_folder
from benchdb._core.reading.fields import Fields, parse_yaml
from benchdb._core.reading.values import version_label
from benchdb._core.records import Problem, Run
from benchdb._core.settings import find_settings, load_settings
from benchdb._core.writing import write_edited
from benchdb._execute.record.yaml_text import edit_yaml
from benchdb._formats.native.commas import load_meta, meta_text
from benchdb._formats.native.folder import RunFiles, unit_files
from benchdb._formats.native.meta import recorded_commit, recorded_status
from benchdb._formats.native.run import read_run


@dataclass(frozen=True)
class RecordedRun:
    """Its files are listed anew at each use, since scoring and judging add some."""

    folder: str
    scope: Scope
    project: Project

    @property
    def listing(self) -> Folder:
        return list_folder(self.folder, self.scope)

    @property
    def files(self) -> RunFiles:
        return RunFiles.of(self.folder, unit_files(self.listing))

    @cached_property
    def meta(self) -> Fields:
        meta = load_meta(self.files.meta)
        meta.refuse_later_format()
        return meta

    @cached_property
    def card(self) -> Card | None:
        """The version that the run was made with, which the card's file may no longer hold."""
        card_id, label = self.card_and_label
        card_hash = self.meta.parsed(parse_hash, "card_hash")
        suite = self.meta.text("suite")
        current = self.project.by_id[card_id]
        if len(current) > 1:
            current = [card for card in current if card.suite == suite]
        revisions = self.project.history.revisions_of(card_id)
        if card_hash is not None:
            known = (*current, *(revision.card for revision in revisions))
            return next((card for card in known if card.card_hash == card_hash), None)
        then = self.project.card_at(recorded_commit(self.meta), card_id, suite)
        earlier = (each.card for each in revisions)
        candidates = [*filter(None, [then]), *current, *earlier]
        return next((card for card in candidates if label in (None, card.label)), None)

    @property
    def card_and_label(self) -> tuple[str, str | None]:
        label = version_label(self.meta.parsed(str, "prompt_version", "card_version", "version"))
        typed = self.meta.text("benchmark", "card") or Path(self.folder).parent.name
        return self.project.card_id(typed), label

    def read(self) -> tuple[Run, list[Problem]]:
        """As ingest reads it."""
        records = list(read_run(self.files, self.scope))
        [run] = (record for record in records if isinstance(record, Run))
        return run, [record for record in records if isinstance(record, Problem)]

    def complete(self, changes: dict[str, Any]) -> None:
        """Edits meta.yaml. `failed` stays: it says how the run ended, and such a run is scored."""
        path = self.meta.path
        if recorded_status(self.meta) in (None, "pending"):
            changes = {"status": "complete", **changes}
        if not changes:
            return
        doubts: list[Problem] = []
        old = meta_text(path, doubts)
        if doubts:
            # Writing the file would lose what was typed.
            raise InputError(path, doubts[0].message, doubts[0].line)
        new = edit_yaml(old, path, changes)
        values = [parse_yaml(text, path).to_data(as_typed=False) for text in (old, new)]
        if values[0] != values[1]:
            write_edited(Path(path), new)


class Trees:
    """Reads each tree's cards and history once, however many runs it opens."""

    def __init__(self, root: Path | None) -> None:
        """With no root, a run is opened in the tree that it lies in, else in the current folder."""
        self._root = root
        self._opened: dict[str, tuple[Scope, Project]] = {}

    def open(self, folder: str | Path) -> RecordedRun:
        path = os.path.realpath(folder)
        source = os.path.realpath(self._root or Scope(".", find_settings(path)).project(path))
        if source not in self._opened:
            settings = load_settings(source)
            self._opened[source] = Scope(source, settings), Project(source, settings)
        return RecordedRun(path, *self._opened[source])
