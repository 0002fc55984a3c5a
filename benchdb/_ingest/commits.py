"""Finds the runs whose recorded commit has entered or left the history, as after a rebase."""

import os
from collections.abc import Sequence
from functools import cache

from benchdb._cards.project import Project, project_of
from benchdb._core.records import VersionClues
from benchdb._ingest.reading import relative
from benchdb._ingest.walk import Found
from benchdb._store.writer import Writer


def with_moved_commits(writer: Writer, source_id: int, units: Sequence[Found]) -> set[str]:
    """Their stored paths. One of the units must lie beside each, but it need not be among them."""

    @cache
    def projects() -> dict[str, Project]:
        neighbours = {unit.path.rpartition(os.sep)[0]: unit for _, _, unit in units}.values()
        return {
            _parent(relative(unit.path, unit.scope.source)): project_of(unit.scope, unit.path)
            for unit in neighbours
        }

    @cache
    def answers(commit: str) -> set[bool]:
        return {project.history.knows(commit) for project in set(projects().values())}

    def is_doubted(clues: VersionClues) -> bool:
        return (not clues.is_commit_known) in answers(clues.commit or "")

    return {
        path
        for path, clues in writer.units_with_clues(source_id, is_doubted)
        if (project := projects().get(_parent(path)))
        and project.history.knows(clues.commit or "") != clues.is_commit_known
    }


def _parent(path: str) -> str:
    return path.rpartition("/")[0]
