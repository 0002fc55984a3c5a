"""Tells jobs from trials, and gathers what a trial needs to know of the job around it."""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from benchdb._core.folders import Folder, Scope, list_folder
from benchdb._formats.discovery import Unit
from benchdb._formats.harbor.result import RESULT, has_dataset_name
from benchdb._formats.harbor.tasks import task_tags

_CONFIG = "config.json"
_TRIAL_FOLDER = re.compile(r".+__[A-Za-z0-9]{7}")
_TRIAL_FIELD = re.compile(rb'"(?:task_checksum|trial_uri|trial_name)"\s*:')
_JOB_FIELD = re.compile(rb'"(?:job_name|jobs_dir)"\s*:')
_DATASET = re.compile(rb'"source"\s*:\s*"([^"]*)"')
_RELEASE = re.compile(rb'"harbor"\s*:\s*\{[^}]*?"version"\s*:\s*"([\w.+-]+)"')
_UNFINISHED = re.compile(rb'"finished_at"\s*:\s*null')
_HOLDS_JOBS = re.compile(r"(?i)(?<![a-z])(?:job|trial|result|output)s?(?![a-z])")
_READ_FILES = re.compile(
    r"""(?:steps/[^/]+/)?
    (?: agent/(?:trajectory(?:\.cont-\d+)?\.json | claude-code\.txt | codex\.txt | oracle\.txt)
      | agent/exit-code\.txt | verifier/test-stdout\.txt | lock\.json
      | artifacts/(?!manifest\.json\Z).+ )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class JobContext:
    """What reading depends on beyond a unit's files. It travels as the unit's context."""

    # Names the suite of trials that have no dataset of their own.
    project: str | None = None
    release: str | None = None
    has_job: bool = False
    is_job_unfinished: bool = False
    # For a trial: the categories of its task.
    tags: list[str] = field(default_factory=list)
    # For a job: the trial folders that have no result file.
    unfinished: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, unit: Unit) -> "JobContext":
        return cls(**json.loads(unit.context))

    def as_context(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)


def kind_of(folder: Folder) -> Literal["job", "trial"] | None:
    """Both have a result.json. Where it is cut short, the files beside it decide."""
    if RESULT not in folder.files:
        return None
    head = folder.head(RESULT)
    if b'"n_total_trials"' in head:
        return "job"
    if len(_TRIAL_FIELD.findall(head)) > 1 or b'"agent_info"' in head:
        return "trial"
    config = folder.head(_CONFIG) if _CONFIG in folder.files else b""
    if _JOB_FIELD.search(config):
        return "job"
    is_cut_short = not head.rstrip().endswith(b"}")
    is_named_as_trial = _TRIAL_FOLDER.fullmatch(os.path.basename(folder.path))
    return "trial" if _TRIAL_FIELD.search(config) or (is_named_as_trial and is_cut_short) else None


def is_unfinished_trial(folder: Folder) -> bool:
    is_named_as_trial = _TRIAL_FOLDER.fullmatch(os.path.basename(folder.path))
    return bool(is_named_as_trial and _TRIAL_FIELD.search(folder.head(_CONFIG)))


def trial_unit(folder: Folder) -> Unit:
    start = len(folder.path) + 1
    outputs = [
        path
        for path in folder.files_below()
        if _READ_FILES.fullmatch(path[start:].replace(os.sep, "/"))
    ]
    parent = os.path.dirname(folder.path)
    job = _job_context(parent, folder.scope)
    if not _has_dataset(folder):
        # A trial's record names the folder that it was written to, which is a job's if it has one.
        name = json.dumps(os.path.basename(parent)).strip('"').encode()
        in_job = job.has_job or b'/%s"' % name in folder.head(RESULT)
        project = _project(folder.path, os.path.dirname(parent) if in_job else parent, folder.scope)
        job = replace(job, project=project)
    job = replace(job, tags=task_tags(folder))
    files = (os.path.join(folder.path, RESULT), *outputs)
    return Unit(folder.path, files, folder.scope, job.as_context())


def job_unit(folder: Folder) -> Unit:
    """Depends on the trials too, since only they say which model each figure is about."""
    children = _children(folder)
    trials = [child for child in children if kind_of(child) == "trial"]
    unfinished = [
        os.path.basename(child.path)
        for child in children
        if RESULT not in child.files and _TRIAL_FOLDER.fullmatch(os.path.basename(child.path))
    ]
    job = replace(_job_context(folder.path, folder.scope), unfinished=unfinished)
    if not all(map(_has_dataset, trials)):
        project = _project(trials[0].path, os.path.dirname(folder.path), folder.scope)
        job = replace(job, project=project)
    files = tuple(os.path.join(each.path, RESULT) for each in (folder, *trials))
    return Unit(files[0], files, folder.scope, job.as_context())


def _children(folder: Folder) -> list[Folder]:
    children = []
    for name in folder.folders:
        # The walk reports a folder that cannot be listed.
        with suppress(OSError):
            children.append(folder.child(name))
    return children


def _has_dataset(trial: Folder) -> bool:
    found = _DATASET.search(trial.head(RESULT))
    return found is not None and has_dataset_name(found[1].decode(errors="replace"))


def _project(trial: str, above_job: str, scope: Scope) -> str:
    """Rests on where the trial lies, and not on which folder was named to ingest."""
    while _HOLDS_JOBS.search(os.path.basename(above_job)) and not _is_checkout(above_job):
        above_job = os.path.dirname(above_job)
    return os.path.basename(replace(scope, source=above_job).project(trial))


def _is_checkout(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _job_context(path: str, scope: Scope) -> JobContext:
    return scope.once((JobContext, path), lambda: _read_job_context(path, scope))


def _read_job_context(path: str, scope: Scope) -> JobContext:
    try:
        folder = list_folder(path, scope)
    except OSError:
        return JobContext()
    release = _RELEASE.search(folder.head("lock.json")) if "lock.json" in folder.files else None
    has_job = kind_of(folder) == "job"
    return JobContext(
        release=release[1].decode() if release else None,
        has_job=has_job,
        is_job_unfinished=has_job and _UNFINISHED.search(folder.head(RESULT, 512)) is not None,
    )
