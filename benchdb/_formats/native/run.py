"""One run folder as a Run."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from benchdb._cards.lock import parse_hash
from benchdb._cards.project import Project, project_of
from benchdb._core.errors import InputError
from benchdb._core.folders import Scope
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.limits import MAX_ARTIFACT_BYTES, MAX_ARTIFACT_BYTES_PER_RUN
from benchdb._core.reading.values import version_label
from benchdb._core.records import Artifact, Metric, Problem, Record, Run, VersionClues
from benchdb._formats.native import meta as facts
from benchdb._formats.native.commas import load_meta
from benchdb._formats.native.folder import RunFiles
from benchdb._formats.native.identity import card_of, date_of, model_of
from benchdb._formats.native.scores import Score, read_score
from benchdb._formats.native.sheets import misnamed_sheets
from benchdb._formats.transcripts import Transcript, read_transcript

_REPEAT = re.compile(r"_(\d{1,6})$")
_NO_HISTORY = (
    "git cannot show the card at this run's commit, so only its label places the run. In a shallow "
    "clone run `git fetch --unshallow`; otherwise see why `git log` fails here."
)
_INNER_RUN = (
    "is a run inside another run's folder, and does not count. Move it beside that folder, or "
    "delete it if it is a copy."
)
_COUNTS_WITHOUT = "The run counts without it."
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def read_run(files: RunFiles, scope: Scope) -> Iterator[Record]:
    problems: list[Problem] = []
    meta = load_meta(files.meta, problems)
    meta.refuse_later_format()
    parent, folder_name = os.path.split(files.folder)
    project = project_of(scope, files.folder)
    card = card_of(meta, project, problems)
    model, harness = model_of(meta, scope.settings), meta.required_text("harness")
    declared = _declared_suite(meta, card, project, scope)
    suite = scope.suite(files.folder, declared=declared)
    score = read_score(files, meta)
    usage = facts.usage(meta)
    stack, stack_remarks = facts.stack(meta)
    case, (metrics, verdicts) = facts.case(meta), facts.measurements(meta, problems)
    details = {**facts.details(meta, stack_remarks, tuple(case)), **score.details}
    is_measured = any(value is not None for value in metrics.values())
    # Metrics stand in for a score only where none is awaited.
    is_unscored = score.status == "pending" and not (score.outcome or score.problems)
    if is_measured and is_unscored and facts.recorded_status(meta) != "pending":
        score.status = "scored"
    started_at = facts.started_at(meta)
    problems += [*score.problems, *misnamed_sheets(files.folder, files.artifacts)]
    transcript = _transcript(files, problems)
    repeat = _REPEAT.search(folder_name)
    version = _version(meta, score, project, card, declared)
    has_hash = version.card_hash or version.prompt_hash or version.hash_at_commit
    if not has_hash and facts.recorded_commit(meta) and project.history.is_cut_short:
        problems.append(Problem.warning(files.meta, _NO_HISTORY))
    place = _below_runs(parent) or meta.text("benchmark", "card") or card

    yield Run(
        run=f"{suite}/{place}/{folder_name}",
        suite=suite,
        card=card,
        version=version,
        model=model,
        harness=harness,
        setup=facts.one_line(meta, "setup", in_any_order=True) or "",
        variant=facts.one_line(meta, "variant", in_any_order=True) or "",
        batch=meta.text("batch"),
        date=date_of(meta, started_at, folder_name, problems),
        started_at=started_at,
        repeat=int(repeat[1]) if repeat else 1,
        status=score.status,
        points=score.points,
        max_points=score.max_points,
        metrics=metrics,
        outcome=score.outcome or meta.text("reason"),
        reason=meta.text("reason"),
        **case,
        is_oracle=bool(meta.boolean("oracle")),
        judge=score.judge or facts.recorded_judge(meta),
        hardware=facts.one_line(meta, "hardware"),
        **(_usage_in(transcript, usage) | usage),
        notes=facts.one_line(meta, "notes"),
        criteria=score.criteria,
        judgements=score.judgements,
        stack={**stack, **score.stack},
        steps=transcript.steps,
        artifacts=_artifacts(files, score, problems),
        details=details,
    )
    yield from (Metric(suite=suite, name=name, is_verdict=True) for name in verdicts)
    yield from problems
    for path in files.inner_runs:
        yield Problem.warning(path, _INNER_RUN)
    for key, meant in facts.misspellings(tuple(meta)).items():
        message = (
            f"`{key}` is kept as a detail and has no effect. If you meant `{meant}`, write that."
        )
        yield Problem(path=meta.path, line=meta.line(key), severity="warning", message=message)


@lru_cache(maxsize=1024)
def _below_runs(parent: str) -> str:
    """The folders between runs/ and the run. One that was copied out goes by its card instead."""
    parents = parent.split(os.sep)
    near = parents[-4:-1]
    return "/".join(parents[-1 - near[::-1].index("runs") :]) if "runs" in near else ""


def _declared_suite(meta: Fields, card: str, project: Project, scope: Scope) -> str | None:
    own, suites = meta.text("suite"), project.suites_of(card)
    if len(suites) == 1:
        is_of_deleted_namesake = own and own not in suites and project.had_card(card, own)
        return own if is_of_deleted_namesake else next(iter(suites)) or own
    if own is None and suites and None not in suites and scope.chosen_suite is None:
        names = " and ".join(sorted(filter(None, suites)))
        message = f"the suites {names} each have a card {card}. Add `suite:` to say which was run."
        raise meta.error("benchmark", message)
    return own


def _version(
    meta: Fields, score: Score, project: Project, card: str, suite: str | None
) -> VersionClues:
    if score.version is not None and score.version.card_hash:
        return score.version
    clues = VersionClues(
        label=version_label(meta.parsed(str, "prompt_version", "card_version", "version")),
        card_hash=meta.parsed(parse_hash, "card_hash"),
        prompt_hash=meta.parsed(parse_hash, "prompt_sha256"),
        rubric_shape=score.rubric_shape,
    )
    commit = None if clues.card_hash else facts.recorded_commit(meta)
    clues, then = project.with_commit(clues, commit, card), project.card_at(commit, card, suite)
    # The commit is noted when a run ends, and the card may have moved on by then.
    if then and clues.label in (None, then.label) and clues.prompt_hash in (None, then.prompt_hash):
        return replace(clues, hash_at_commit=then.card_hash)
    return clues


def _usage_in(transcript: Transcript, typed: dict[str, Any]) -> dict[str, Any]:
    """Its count of cached tokens is a part of its own total only."""
    names = ["cost_usd", "tokens_in", "tokens_out", "turns"]
    names += ["tokens_cached"] * (typed.get("tokens_in") in (None, transcript.tokens_in))
    return {name: getattr(transcript, name) for name in names}


def _transcript(files: RunFiles, problems: list[Problem]) -> Transcript:
    for path in files.transcripts:
        try:
            transcript = read_transcript(path)
        except InputError as error:
            problems.append(Problem.despite(error, _COUNTS_WITHOUT))
        else:
            if transcript.steps or path == files.transcripts[-1]:
                return transcript
    return Transcript()


def _artifacts(files: RunFiles, score: Score, problems: list[Problem]) -> list[Artifact]:
    """Images have first call on the run's allowance, since pages show them."""
    artifacts = []
    allowance = MAX_ARTIFACT_BYTES_PER_RUN
    paths = files.artifacts
    if files.further_sheets:
        # A sheet that was no judgement can still be read on the run's page.
        faulty = {problem.path for problem in score.problems}
        paths = paths + [p for p in files.further_sheets if p in faulty or not score.judgements]
    for path in sorted(paths, key=lambda p: not p.lower().endswith(_IMAGE_SUFFIXES)):
        content = None
        try:
            size = os.path.getsize(path)
            if size <= min(MAX_ARTIFACT_BYTES, allowance):
                content = read_bytes(path, MAX_ARTIFACT_BYTES)
                allowance -= size
        except OSError:
            continue
        except InputError as error:
            problems.append(Problem.despite(error, _COUNTS_WITHOUT))
        name = path[len(files.folder) + 1 :].replace(os.sep, "/")
        artifacts.append(Artifact(name=name, size_bytes=size, content=content))
    return artifacts
