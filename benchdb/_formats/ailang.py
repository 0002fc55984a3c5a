"""AILANG's evaluation results: one JSON file a run, in a folder for each release."""

import datetime as dt
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from benchdb._cards.hashes import hash_rubric
from benchdb._cards.project import Project, project_of
from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, Scope, is_file_within
from benchdb._core.reading.fields import load_json
from benchdb._core.reading.files import read_json
from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_text,
    as_time,
    required_text,
)
from benchdb._core.reading.limits import MAX_TRANSCRIPT_BYTES
from benchdb._core.records import Criterion, Problem, Record, Run, Step, VersionClues
from benchdb._core.wording import last_words
from benchdb._formats.discovery import Unit, file_unit
from benchdb._formats.side_files import side_files
from benchdb._formats.transcripts import parse_transcript
from benchdb._formats.verdicts import verdict_metric

_BASELINE_FILE = "baseline.json"
_SUMMARY_FILE = "summary.jsonl"
_RESULT_NAME = re.compile(r".+_.+_.+_\d{10}\.json")
_RELEASE_NAME = re.compile(r"v?\d+\.\d+\S*")
_MODE_FOLDERS = ("standard", "agent")
# These say nothing about the model. A spent budget or a timeout does, and scores 0.
_INFRASTRUCTURE_ERRORS = ("api_error", "quota_exhausted", "rate_limit")
_STAGES = {
    "compile_ok": "The program compiles",
    "runtime_ok": "The program runs without an error",
    "stdout_ok": "The program prints the expected output",
}
_OWN_COLUMNS = frozenset(
    {"id", "lang", "model", "executor", "timestamp", "input_tokens", "output_tokens", "cost_usd"}
    | {"duration_ms", "agent_turns", "prompt_version", "code", "stdout", "stderr", *_STAGES}
    | {"agent_transcript", "expected_stdout"}
)


@dataclass(frozen=True, slots=True)
class _Release:
    batch: str | None
    version: str | None
    commit: str | None = None
    problem: Problem | None = None


class AilangFormat:
    name = "ailang"

    def find(self, folder: Folder) -> Iterator[Unit]:
        if "meta.yaml" in folder.files:
            # A run folder's JSON files would otherwise be opened at every ingest.
            return
        names = [name for name in folder.files if name.lower().endswith(".json")]
        if folder.path.split(os.sep)[-2:] == ["eval_results", "performance_tables"]:
            yield from side_files(folder, names)
            return
        usual = {name for name in names if _RESULT_NAME.fullmatch(name)}
        # Beside one valid result, all files named like it count, so that a broken one is reported.
        if "eval_results" not in folder.path.split(os.sep)[-4:] and not any(
            _starts_like_result(folder.head(name, 65536)) for name in sorted(usual)
        ):
            usual = set()
        own = [name for name in names if name in usual or _starts_like_result(folder.head(name))]
        has_results = own or any(mode in folder.folders for mode in _MODE_FOLDERS)
        if (
            has_results
            and _SUMMARY_FILE in folder.files
            and _starts_like_result(folder.head(_SUMMARY_FILE))
        ):
            yield from side_files(folder, [_SUMMARY_FILE])
        if not own:
            return
        release = _release(folder.path, folder.scope)
        cards = project_of(folder.scope, os.path.join(folder.path, own[0])).digest
        context = f"{cards} {release.batch} {release.version} {release.commit}"
        yield from (file_unit(folder, name, context) for name in own)
        if release.problem and _BASELINE_FILE in folder.files:
            yield Unit(release.problem.path, (release.problem.path,), folder.scope)
        else:
            yield from side_files(folder, [_BASELINE_FILE])

    def read(self, unit: Unit) -> Iterator[Record]:
        release = _release(os.path.dirname(unit.path), unit.scope)
        if release.problem and release.problem.path == unit.path:
            yield release.problem
            return
        result = read_json(unit.files[0], MAX_TRANSCRIPT_BYTES)
        is_result = isinstance(result, dict) and ("stdout_ok" in result or "compile_ok" in result)
        if is_result:
            yield (run := _run(result, unit, release))
            for name in run.metrics:
                yield verdict_metric(run.suite, name, is_main=name == "stdout_ok")
        elif _RESULT_NAME.fullmatch(os.path.basename(unit.path)):
            raise InputError(unit.path, "is named like a result but holds none. Restore the file.")


def _starts_like_result(head: bytes) -> bool:
    is_object = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return is_object and b'"lang"' in head and (b'"stdout_ok"' in head or b'"compile_ok"' in head)


def _release(folder: str, scope: Scope) -> _Release:
    """Later releases sort results by mode, and below that by condition."""
    for candidate in (folder, os.path.dirname(folder)):
        if os.path.basename(candidate) in _MODE_FOLDERS:
            folder = os.path.dirname(candidate)
            break
    return scope.once((_Release, folder), lambda: _read_release(folder))


def _read_release(folder: str) -> _Release:
    name = os.path.basename(folder)
    batch = None if name in ("eval_results", "baselines", "") else name
    named_version = name if _RELEASE_NAME.fullmatch(name) else None
    path = os.path.join(folder, _BASELINE_FILE)
    if not is_file_within(path, folder):
        return _Release(batch, named_version)
    try:
        baseline = load_json(path)
        version = baseline.parsed(str, "version") or named_version
        return _Release(batch, version, baseline.parsed(str, "git_commit"))
    except InputError as error:
        problem = Problem.despite(error, "The release's runs count without it.")
        return _Release(batch, named_version, problem=problem)


def _run(result: JsonObject, unit: Unit, release: _Release) -> Run:
    card, language, model = (
        required_text(result, key, unit.path) for key in ("id", "lang", "model")
    )
    started_at = as_time(result.get("timestamp"))
    if started_at is None:
        raise InputError(unit.path, "has no ISO 8601 `timestamp`. Restore the file.")
    category = as_text(result.get("error_category"))
    passed = result.get("stdout_ok")
    is_error = category in _INFRASTRUCTURE_ERRORS and passed is not True
    if not is_error and not isinstance(passed, bool):
        raise InputError(unit.path, "has a `stdout_ok` that is neither true nor false. Mend it.")
    project = project_of(unit.scope, unit.path)
    suites = project.suites_of(card)
    declared = next(iter(suites)) if len(suites) == 1 else None
    condition = as_text(result.get("condition"))
    duration_ms = as_amount(result.get("duration_ms"))
    is_agent = result.get("eval_mode") == "agent"
    stack = {
        "ailang": release.version,
        "commit": release.commit,
        "teaching_prompt": as_text(result.get("prompt_version")),
        "microrag": as_text(result.get("microrag_state")),
    }
    checks = {name: float(result[name]) for name in _STAGES if isinstance(result.get(name), bool)}
    expected = as_text(result.get("expected_stdout"))
    return Run(
        run=f"{card}/{language}/{model}/{_compact(started_at)}",
        suite=unit.scope.suite(unit.path, declared=declared),
        card=card,
        version=_version(result, project, release, declared),
        model=model,
        harness=as_text(result.get("executor")) or ("agent" if is_agent else "ailang-eval"),
        setup=f"condition={condition}" if condition else "",
        variant=language,
        batch=release.batch,
        started_at=started_at,
        status="error" if is_error else "scored",
        points=None if is_error else float(passed is True),
        max_points=None if is_error else 1.0,
        metrics={} if is_error else checks,
        outcome=None if category == "none" else category,
        cost_usd=as_amount(result.get("cost_usd")),
        duration_s=None if duration_ms is None else duration_ms / 1000,
        tokens_in=as_count(result.get("input_tokens")),
        tokens_out=as_count(result.get("output_tokens")),
        turns=as_count(result.get("agent_turns")),
        criteria=() if is_error else _stages(result),
        stack={name: version for name, version in stack.items() if version},
        steps=_steps(result),
        # A result leaves out a `stdout` that is empty.
        answer=as_text(result.get("stdout")) or (None if is_error or not expected else ""),
        expected=expected,
        reason=None if passed is True else as_text(result.get("stderr")),
        details={key: value for key, value in result.items() if key not in _OWN_COLUMNS},
    )


def _compact(moment: dt.datetime) -> str:
    return moment.strftime("%Y%m%dT%H%M%S.%f") + ("Z" if moment.tzinfo else "")


def _version(
    result: JsonObject, project: Project, release: _Release, suite: str | None
) -> VersionClues:
    """The expected output is all that a result keeps of its card."""
    rubric_hash = hash_rubric(expected_stdout=as_text(result.get("expected_stdout")))
    then = project.card_at(release.commit, result["id"], suite)
    # Releases are often run on a tree with uncommitted edits.
    agrees = then is not None and rubric_hash in (None, then.rubric_hash)
    clues = VersionClues(
        rubric_hash=rubric_hash, hash_at_commit=then.card_hash if then and agrees else None
    )
    return project.with_commit(clues, release.commit, result["id"])


def _stages(result: JsonObject) -> list[Criterion]:
    evidence = {"stdout_ok": as_text(result.get("stdout"))}
    broken = next((name for name in ("compile_ok", "runtime_ok") if result.get(name) is False), "")
    evidence[broken] = last_words(as_text(result.get("stderr")) or "")
    return [
        Criterion(
            name=name,
            kind="gate",
            description=description,
            max_points=1,
            points=int(result[name]),
            evidence=evidence.get(name),
        )
        for name, description in _STAGES.items()
        if isinstance(result.get(name), bool)
    ]


def _steps(result: JsonObject) -> list[Step]:
    conversation = as_text(result.get("agent_transcript"))
    steps = list(parse_transcript(conversation).steps) if conversation else []
    if code := as_text(result.get("code")):
        steps.append(Step("assistant", code))
    if stderr := as_text(result.get("stderr")):
        steps.append(Step("error", stderr, is_error=True))
    return steps


FORMAT = AilangFormat()
