"""Finds the folders whose annotations.yml and prices hold for a source's runs, and reads them."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchdb._core.annotations import ANNOTATIONS_FILE, annotation_files, read_annotations
from benchdb._core.errors import InputError
from benchdb._core.metric_settings import read_metric_settings
from benchdb._core.prices import read_prices
from benchdb._core.records import Problem
from benchdb._core.settings import (
    SETTINGS_FILE,
    Settings,
    load_settings,
    settings_name,
)
from benchdb._ingest.reading import relative
from benchdb._ingest.redaction import redacted
from benchdb._store.projects import Projects


def note_projects(
    projects: Projects, database: Path, source_id: int, base: str, settings: Iterable[Settings]
) -> None:
    """A source's own folder, the tree that it lies in, and the trees that it holds."""
    roots = {base, *(os.fspath(one.root) for one in settings if one.root)}
    scopes = {
        relative(root, str(database.parent)): (
            f"{relative(root, base)}/" if root.startswith(base + os.sep) else ""
        )
        for root in roots
    }
    projects.put_scopes(source_id, scopes)


def read_projects(projects: Projects, database: Path) -> None:
    """A folder that is gone keeps what it said, as its runs do."""
    for project in projects.names():
        folder = Path(os.path.normpath(database.parent / project))
        if folder.is_dir():
            annotations, problems = read_annotations(folder)
            try:
                settings = load_settings(folder)
                prices, price_problems = read_prices(settings)
                metrics, metric_problems = read_metric_settings(settings)
            except InputError as error:
                prices, metrics, metric_problems = [], {}, []
                price_problems = [Problem.of(error)]
            problems = [
                replace(problem, path=relative(problem.path, str(folder)))
                for problem in (*problems, *price_problems, *metric_problems)
            ]
            projects.put(project, redacted(annotations), prices, redacted(problems), metrics)
    projects.drop_others()


def project_problems(projects: Projects, database: Path) -> list[Problem]:
    """Completes them, once the summaries are fresh. Paths are as seen from the current folder."""

    @cache
    def file_names(project: str) -> tuple[str, str]:
        folder = database.parent / project
        annotations = next((path.name for path in annotation_files(folder)), ANNOTATIONS_FILE)
        return annotations, settings_name(path.name for path in folder.glob("*")) or SETTINGS_FILE

    projects.warn_of_idle_entries(file_names)
    return [
        replace(problem, path=os.path.relpath(database.parent / project / problem.path))
        for project, problem in projects.problems()
    ]
