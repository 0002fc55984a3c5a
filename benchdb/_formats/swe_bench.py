"""SWE-bench's run reports. The reports of single instances are their evidence, and never runs."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.folders import (
    Folder,
    is_file_within,
    project_above_model,
    project_name,
    result_files,
)
from benchdb._core.reading.files import read_bytes, read_json
from benchdb._core.reading.json_values import JsonObject, as_object, as_text, as_time, at
from benchdb._core.reading.limits import MAX_ARTIFACT_BYTES, MAX_TRANSCRIPT_BYTES
from benchdb._core.records import Artifact, Criterion, Problem, Record, Run
from benchdb._core.wording import count
from benchdb._formats.discovery import Unit, Unread
from benchdb._formats.variants import digest
from benchdb._formats.verdicts import reported_pass_rate, verdict_metric

_LOGS = "run_evaluation"
_ORACLE = "gold"
_REPORT, _PATCH, _ABOUT_RUN = "report.json", "patch.diff", "run.json"
_OWN_KEY = re.compile(rb'"(?:(?:un)?resolved|submitted|completed|empty_patch)_(?:instances|ids)"')
# Not a dot within a version, as in gpt-4.1.
_LAST_DOT = re.compile(r"(.+)(?:(?<!\d)\.|\.(?!\d))(.+)")
_NAMELESS = re.compile(r"(?i)(?:(?:eval|evaluation|final|run|swe-?bench)[-_])*(?:report|results?)")
_FAILURES = {
    "empty_patch_ids": "the patch is empty",
    # Mostly patches that did not apply, which is the model's fault.
    "error_ids": "the patch did not apply, or its tests did not finish",
    "unresolved_ids": "unresolved",
    "failed_ids": "the evaluation service could not run the patch",
    # Only advice: SWE-bench counts these as failures too, since a patch can cause them.
    "infra_failure_ids": "the tests did not run",
}


class _Name(NamedTuple):
    model: str
    run_id: str
    # The folder of the instances' reports.
    logs: str | None
    is_from_folder: bool = False


class SweBenchFormat:
    name = "swe-bench"

    def find(self, folder: Folder) -> Iterator[Unit]:
        for name in result_files(folder, ".json"):
            head = folder.head(name)
            if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and (
                len(set(_OWN_KEY.findall(head))) >= 2
            ):
                path = os.path.join(folder.path, name)
                named = _name(path)
                source = folder.scope.source
                about = _about_run(path, named.run_id, source)
                files = (path, *about, *_evidence_files(named.logs, source))
                project = project_above_model if named.is_from_folder else project_name
                context = f"{named.model} {named.run_id}/{project(folder.scope, path)}"
                yield Unit(path, files, folder.scope, context)
        is_of_one_model = folder.path.split(os.sep)[-3:-2] == [_LOGS]
        if is_of_one_model and (files := _evidence_files(folder.path, folder.scope.source)):
            message = (
                "SWE-bench's reports of single instances were passed over here, since they leave "
                "out every patch that failed to apply. Put the run's own report, "
                "MODEL.RUN_ID.json, beside the folder `logs`."
            )
            yield Unread(files[0], files, folder.scope, message)

    def relate(self, units: Sequence[Unit]) -> list[Unit]:
        """Instances' reports are passed over only where no run report took them."""
        taken = {path for unit in units if not isinstance(unit, Unread) for path in unit.files[1:]}
        return [unit for unit in units if unit.path not in taken]

    def read(self, unit: Unit) -> Iterator[Record]:
        return _read_report(unit)


def _name(path: str) -> _Name:
    """The folders of the logs say where the model's name ends, which the file's name does not."""
    folder, stem = os.path.dirname(path), os.path.splitext(os.path.basename(path))[0]
    for root in (folder, os.path.dirname(folder)):
        for dot in re.finditer(r"\.", stem):
            model, run_id = stem[: dot.start()], stem[dot.end() :]
            logs = os.path.join(root, "logs", _LOGS, run_id, model)
            if model and run_id and os.path.isdir(logs):
                return _Name(model, run_id, logs)
    if os.path.basename(os.path.dirname(folder)) == _LOGS:
        models = [entry for entry in os.scandir(folder) if entry.is_dir()]
        if len(models) == 1:
            return _Name(models[0].name, os.path.basename(folder), models[0].path)
    if is_from_folder := bool(_NAMELESS.fullmatch(stem)):
        stem = os.path.basename(folder)
    parts = _LAST_DOT.fullmatch(stem)
    model, run_id = (parts[1], parts[2]) if parts else (stem, stem)
    return _Name(model, run_id, None, is_from_folder)


def _evidence_files(logs: str | None, source: str) -> tuple[str, ...]:
    if logs is None:
        return ()
    paths = (
        os.path.join(logs, instance, name)
        for instance in sorted(os.listdir(logs))
        for name in (_REPORT, _PATCH)
    )
    return tuple(path for path in paths if is_file_within(path, source))


def _about_run(path: str, run_id: str, source: str) -> tuple[str, ...]:
    """The run.json that names the dataset. It is there even where no instance was evaluated."""
    folder = os.path.dirname(path)
    places = [
        os.path.join(root, "logs", _LOGS, run_id) for root in (folder, os.path.dirname(folder))
    ]
    places += [folder] * (os.path.basename(os.path.dirname(folder)) == _LOGS)
    paths = (os.path.join(place, _ABOUT_RUN) for place in places)
    return tuple(path for path in paths if is_file_within(path, source))[:1]


def _read_report(unit: Unit) -> Iterator[Record]:
    report = as_object(read_json(unit.files[0]))
    if not isinstance(report.get("resolved_ids"), list):
        raise InputError(unit.path, "is a SWE-bench report with no `resolved_ids`. Restore it.")
    ids = {
        key: set(_names(items))
        for key, items in report.items()
        if key.endswith("_ids") and isinstance(items, list)
    }
    judged = ids["resolved_ids"].union(*(ids.get(key, ()) for key in _FAILURES))
    submitted = judged | ids.get("submitted_ids", set())
    # The hosted service counts its failed runs apart from all the others.
    if report.get("failed_instances") == len(submitted - judged):
        ids["failed_ids"] = ids.get("failed_ids", set()) | (submitted - judged)
        judged = submitted
    # Under --instance_ids, the list holds every prediction, chosen or not.
    is_finished = report.get("total_instances") == len(judged | ids.get("incomplete_ids", set()))
    chosen = judged if judged and is_finished else submitted
    if not submitted:
        raise InputError(unit.path, "is a SWE-bench report of no instance. Run it again.")
    named, scope = _name(unit.path), unit.scope
    model = named.model.replace("__", "/")
    has_about = any(os.path.basename(path) == _ABOUT_RUN for path in unit.files[1:2])
    about = as_object(read_json(unit.files[1])) if has_about else {}
    name = _dataset(about) or unit.context.rpartition("/")[2]
    shared: dict[str, Any] = {
        "suite": scope.suite(unit.path, own=f"swe-bench:{name}"),
        "batch": named.run_id,
        "model": model,
        "harness": "swe-bench",
        "started_at": as_time(about.get("created_at")),
    }
    yield verdict_metric(shared["suite"], "resolved")
    waiting = chosen - judged
    # Two projects may both call a run `test`.
    mark = digest([sorted(ids["resolved_ids"]), sorted(submitted)])[:6]
    files = frozenset(unit.files)
    for instance in sorted(submitted):
        run = Run(
            run=f"{instance}/{model}/{named.run_id}/{mark}",
            **shared,
            card=instance,
            is_batch_unfinished=bool(waiting),
            status="pending",
            outcome="submitted, but not evaluated",
            is_oracle=model == _ORACLE,
            tags=[f"repo:{instance.rpartition('-')[0].replace('__', '/')}"] * ("__" in instance),
        )
        _judge(run, ids, as_text(at(report, "failure_reasons", instance)))
        try:
            _add_evidence(run, os.path.join(named.logs or "", instance), files)
        except InputError as error:
            yield Problem.despite(error, "The run counts without it.")
        yield run
    if waiting:
        message = (
            f"has no verdict on {count(len(waiting), 'submitted instance')}, which the mean leaves "
            "out. Write the report again when the evaluation has finished."
        )
        yield Problem.warning(unit.path, message)
    resolved = len(ids["resolved_ids"])
    name = f"{resolved} resolved of {len(chosen)} submitted"
    yield reported_pass_rate(shared, name, resolved, len(chosen))


def _dataset(about: JsonObject) -> str | None:
    """Without its owner or folder, which differ between copies of one dataset."""
    name = re.split(r"[/\\]", (as_text(about.get("dataset")) or "").rstrip("/"))[-1]
    split = as_text(about.get("split")) or "test"
    return f"{name}/{split}" if name and split != "test" else name or None


def _judge(run: Run, ids: dict[str, set[str]], advice: str | None) -> None:
    failures = [cause for key, cause in _FAILURES.items() if run.card in ids.get(key, ())]
    is_resolved = run.card in ids["resolved_ids"]
    if is_resolved or failures:
        run.status, run.points, run.max_points = "scored", float(is_resolved), 1.0
        run.metrics = {"resolved": run.points}
        run.outcome = None if is_resolved else advice or failures[0]


def _add_evidence(run: Run, folder: str, files: frozenset[str]) -> None:
    if (path := os.path.join(folder, _PATCH)) in files:
        size = os.path.getsize(path)
        content = read_bytes(path) if size <= MAX_ARTIFACT_BYTES else None
        run.artifacts = [Artifact(name=_PATCH, size_bytes=size, content=content)]
        run.answer = None if content is None else content.decode(errors="replace")
    if (path := os.path.join(folder, _REPORT)) in files:
        own = as_object(as_object(read_json(path, MAX_TRANSCRIPT_BYTES)).get(run.card))
        run.criteria = list(_criteria(own))
        run.reason = "\n".join(row.evidence for row in run.criteria if row.evidence) or None


def _criteria(report: JsonObject) -> Iterator[Criterion]:
    if isinstance(applied := report.get("patch_successfully_applied"), bool):
        yield Criterion(name="patch applied", kind="gate", points=int(applied), max_points=1)
    for name in ("FAIL_TO_PASS", "PASS_TO_PASS"):
        tests = as_object(at(report, "tests_status", name))
        passed, failed = _names(tests.get("success")), _names(tests.get("failure"))
        if passed or failed:
            yield Criterion(
                name=name,
                kind="machine",
                points=len(passed),
                max_points=len(passed) + len(failed),
                evidence="\n".join(f"failed: {test}" for test in failed) or None,
            )


def _names(value: Any) -> list[str]:
    return [name for name in value if as_text(name)] if isinstance(value, list) else []


FORMAT = SweBenchFormat()
