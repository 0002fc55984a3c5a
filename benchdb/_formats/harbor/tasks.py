"""A task's categories. A trial records only the task's folder, whose task.toml holds them."""

import os
import re
import tomllib

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, is_file_within
from benchdb._core.reading.files import read_text
from benchdb._core.reading.json_values import as_object
from benchdb._formats.harbor.result import RESULT
from benchdb._formats.tags import tags_among

_TASK_FOLDER = re.compile(rb'"task_id"\s*:\s*\{[^}]*?"path"\s*:\s*"([^"]+)"')


def task_tags(trial: Folder) -> list[str]:
    """Empty unless the task lies in the trial's project."""
    found = _TASK_FOLDER.search(trial.head(RESULT))
    if found is None:
        return []
    project, recorded = trial.scope.project(trial.path), found[1].decode(errors="replace")
    return trial.scope.once((task_tags, project, recorded), lambda: _tags(project, recorded))


def _tags(project: str, recorded: str) -> list[str]:
    # The path is absolute on the machine that ran it, or relative to where Harbor was called.
    parts = re.split(r"[/\\]+", recorded.replace("\0", ""))
    paths = (os.path.join(project, *parts[start:], "task.toml") for start in range(len(parts)))
    path = next((path for path in paths if is_file_within(path, project)), None)
    try:
        task = tomllib.loads(read_text(path)) if path else {}
    except (InputError, tomllib.TOMLDecodeError, RecursionError):
        # Harbor refuses to run such a task, and the trial's score does not depend on it.
        return []
    return tags_among(as_object(task.get("task"))) + tags_among(as_object(task.get("metadata")))
