"""The files that a trial leaves beside its result. None of them decides its score."""

import os
from contextlib import suppress

from benchdb._core.errors import InputError
from benchdb._core.reading import limits
from benchdb._core.reading.files import read_bytes, read_json
from benchdb._core.reading.json_values import as_object, sum_of_known
from benchdb._core.records import Artifact, Problem
from benchdb._formats.discovery import Unit
from benchdb._formats.redaction import Redactor
from benchdb._formats.transcripts import Transcript, atif, read_transcript

# What an agent printed, for trials that have no trajectory.
_AGENT_LOGS = ("claude-code.txt", "codex.txt", "oracle.txt")
# A test runner's verdict comes last.
_EVIDENCE_CHARACTERS = 4000


def transcript(unit: Unit, step_names: list[str]) -> tuple[Transcript, list[Problem]]:
    """The transcripts of a trial and its steps, as one."""
    parts, problems = [], []
    for step in [None, *dict.fromkeys(step_names)]:
        for path in _transcript_paths(unit, _path(unit, step, "agent")):
            try:
                parts.append(_read(path))
            except InputError as error:
                problems.append(Problem.despite(error, "The run is kept without this transcript."))
    whole = Transcript(
        steps=[step for part in parts for step in part.steps],
        turns=sum_of_known(part.turns for part in parts),
        tokens_in=sum_of_known(part.tokens_in for part in parts),
        tokens_cached=sum_of_known(part.tokens_cached for part in parts),
        tokens_out=sum_of_known(part.tokens_out for part in parts),
        cost_usd=sum_of_known(part.cost_usd for part in parts),
    )
    return whole, problems


def test_output(unit: Unit, step: str | None, redactor: Redactor) -> str | None:
    text = _text(unit, _path(unit, step, "verifier", "test-stdout.txt"))
    return redactor.text(text)[-_EVIDENCE_CHARACTERS:] or None


def exit_code(unit: Unit) -> str | None:
    """A failing reference solution raises no exception, and leaves only this."""
    code = _text(unit, _path(unit, None, "agent", "exit-code.txt"))
    return code if code != "0" and code.lstrip("-").isdecimal() else None


def artifacts(unit: Unit, redactor: Redactor) -> list[Artifact]:
    found, room = [], limits.MAX_ARTIFACT_BYTES_PER_RUN
    for path in unit.files:
        parts = os.path.relpath(path, unit.path).split(os.sep)
        if parts[0] != "artifacts" and parts[2:3] != ["artifacts"]:
            continue
        size, content = os.path.getsize(path), None
        with suppress(InputError):
            content = redactor.content(read_bytes(path, min(room, limits.MAX_ARTIFACT_BYTES)))
            room -= size
        name = "/".join(parts).removeprefix("artifacts/")
        found.append(Artifact(name=name, size_bytes=size, content=content))
    return found


def _path(unit: Unit, step: str | None, *names: str) -> str:
    """Only paths among the unit's files are opened, whatever a step is called."""
    return os.path.join(unit.path, *(() if step is None else ("steps", step)), *names)


def _transcript_paths(unit: Unit, folder: str) -> list[str]:
    paths = [path for path in unit.files if os.path.dirname(path) == folder]
    # trajectory.json, then trajectory.cont-1.json and so on.
    trajectories = sorted((path for path in paths if path.endswith(".json")), key=len)
    return trajectories or [path for path in paths if os.path.basename(path) in _AGENT_LOGS]


def _read(path: str) -> Transcript:
    if path.endswith(".json"):
        return atif.parse(as_object(read_json(path, limits.MAX_TRANSCRIPT_BYTES)))
    return read_transcript(path)


def _text(unit: Unit, path: str) -> str:
    if path in unit.files:
        with suppress(InputError):
            return read_bytes(path, limits.MAX_TRANSCRIPT_BYTES).decode(errors="replace").strip()
    return ""
