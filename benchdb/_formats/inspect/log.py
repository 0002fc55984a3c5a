"""One log as a batch: a run for each sample and epoch, and Inspect's own figures."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.folders import Scope
from benchdb._core.reading.json_values import JsonObject, as_object, as_text, as_time
from benchdb._core.reading.limits import MB
from benchdb._core.records import (
    CardVersion,
    Criterion,
    Problem,
    Record,
    ReportedFigure,
    Run,
    Status,
    VersionClues,
)
from benchdb._formats import scales
from benchdb._formats.inspect import setup
from benchdb._formats.inspect.attempts import Relatives, not_continued
from benchdb._formats.inspect.containers import open_log
from benchdb._formats.inspect.repeated_ids import told_apart
from benchdb._formats.inspect.samples import Sample, condense, spelled_out
from benchdb._formats.inspect.scorers import LogScoring, is_void, scorer_options
from benchdb._formats.redaction import Redactor
from benchdb._formats.tags import tags_among
from benchdb._formats.variants import digest

# A log's runs are all in memory at once. Later samples keep their scores and lose their steps.
MAX_TRANSCRIPT_CHARACTERS = 256 * MB
_LONGEST_OUTCOME = 500


def read_log(path: str, scope: Scope, context: str = "") -> Iterator[Record]:
    try:
        with open_log(path) as (recorded, raw_samples):
            task, model, log_id = _identity(recorded, path)
            redactor = Redactor([recorded.get("eval"), recorded.get("plan")])
            header = setup.safe_header(recorded, redactor)
            samples, warnings = _samples(header, raw_samples, path, redactor)
    except RecursionError as error:
        raise InputError(path, "is nested too deeply to read. Flatten it.") from error

    specification = as_object(header.get("eval"))
    created = as_time(specification.get("created"))
    scoring = LogScoring(header, [sample.awards for sample in samples], scope.settings)
    related, recorded_samples = Relatives.of(context), len(samples)
    is_finished = header.get("status") == "success"
    samples, continued = not_continued(samples, path, scope, related, is_finished=is_finished)
    batch: dict[str, Any] = {
        "suite": scope.suite(path, own=f"inspect:{task}"),
        "batch": f"{created.date()}_{log_id}" if created else log_id,
        "variant": setup.variant(header, scope.settings),
        "model": setup.model(header, model, scope.settings),
        "harness": setup.harness(header),
    }
    figures = [
        ReportedFigure(
            **batch,
            started_at=created,
            name=figure.name,
            value=figure.value,
            score=figure.score,
            is_headline=figure.is_headline,
        )
        for figure in scoring.figures()
        if len(samples) == recorded_samples
    ]
    yield from figures
    warnings += [*continued, *(scoring.warnings() if samples else ())]
    if not related.has_earlier:
        warnings += _retry_warning(samples, created)
    if not recorded_samples and not figures:
        warnings.append("has neither samples nor results. Run the task again, or remove the log.")
    for message in warnings:
        yield Problem(path=path, severity="warning", message=redactor.text(message))

    scorers_hash, judge = scoring.rubric_hash(), scoring.judge()
    stack, shared_details = setup.stack(header, scope.settings), setup.details(header)
    task_version = str(specification.get("task_version") or 0)
    # Samples are numbered from 1 in every task, so in a suite of several tasks they would collide.
    prefix = "" if batch["suite"] in (task, f"inspect:{task}") else f"{task}/"
    clustered_by = setup.metric_arguments(recorded, "cluster")[:1]
    grouped_by = setup.metric_arguments(recorded, "group_key")
    stated: set[tuple[str, str]] = set()
    for sample in samples:
        rubric_hash = digest([sample.target, scorers_hash, task_version])
        card_hash = digest([sample.prompt_hash, rubric_hash])
        if (sample.card, card_hash) not in stated:
            stated.add((sample.card, card_hash))
            yield CardVersion(
                suite=batch["suite"],
                card=prefix + sample.card,
                card_hash=card_hash,
                prompt_hash=sample.prompt_hash,
                rubric_hash=rubric_hash,
                prompt=sample.prompt,
                details={"target": redactor.data(sample.target)},
            )
        criteria = {
            score: _redacted(scoring.criterion(score, award), redactor)
            for score, award in sample.awards.items()
        }
        main = None if sample.is_invalidated else criteria.get(scoring.main)
        status, outcome = _verdict(sample, scoring, main)
        metadata = sample.metadata
        clusters = [f"{prefix}{key}={metadata[key]}" for key in clustered_by if key in metadata]
        namesake = f"~{sample.namesake}" if sample.namesake else ""
        yield Run(
            run=f"{task}/{log_id}/{sample.name}{namesake}/{sample.epoch}",
            **batch,
            card=prefix + sample.card,
            version=VersionClues(card_hash=card_hash),
            started_at=sample.started_at or created,
            revised_at=sample.revised_at,
            repeat=sample.epoch,
            status=status,
            points=main.points if main else None,
            max_points=main.max_points if main else None,
            outcome=outcome and outcome[:_LONGEST_OUTCOME],
            judge=judge,
            cost_usd=sample.cost_usd,
            duration_s=sample.duration_s,
            tokens_in=sample.tokens_in,
            tokens_cached=sample.tokens_cached,
            tokens_out=sample.tokens_out,
            turns=sample.turns,
            tags=tags_among(metadata, grouped_by),
            cluster=next(iter(clusters), None),
            criteria=list(criteria.values()),
            stack=stack,
            steps=sample.steps,
            details={
                **sample.details,
                **redactor.data(_answers(sample, scoring)),
                "log": shared_details,
            },
        )


def _identity(header: JsonObject, path: str) -> tuple[str, str, str]:
    """The task, the model and an id that both containers of one log share."""
    names = ("task", "model", "run_id", "task_id")
    task, model, run_id, task_id = (as_text(as_object(header.get("eval")).get(n)) for n in names)
    if not task or not model or not (run_id or task_id):
        missing = "task" if not task else "model" if not model else "run_id"
        raise InputError(path, f"has no `eval.{missing}`. Restore the log as it was written.")
    # A retry keeps the task id, and some writers give every model the same one.
    return task, model, f"{(task_id or 'log')[:8]}-{digest([run_id, task_id, model])[:10]}"


def _samples(
    header: JsonObject, raw_samples: Iterator[JsonObject], path: str, redactor: Redactor
) -> tuple[list[Sample], list[str]]:
    release = setup.release(header)
    first_scorer = next(iter(scorer_options(header)), "score")
    samples = []
    room = MAX_TRANSCRIPT_CHARACTERS
    for raw in raw_samples:
        sample = condense(raw, path, release=release, first_scorer=first_scorer, redactor=redactor)
        room -= sum(len(step.text) for step in sample.steps)
        if room < 0:
            sample.steps = ()
        samples.append(sample)
    too_long = (
        f"has more than {MAX_TRANSCRIPT_CHARACTERS // MB} MB of messages, so its later samples "
        "keep their scores without a transcript. Split the log to search them all."
    )
    samples, warnings = told_apart(samples, header)
    return samples, warnings + ([too_long] if room < 0 else [])


def _answers(sample: Sample, scoring: LogScoring) -> dict[str, str]:
    award = sample.awards.get(scoring.main)
    answer = (award.answer if award else None) or sample.completion
    if not sample.expected or answer is None:
        return {}
    return {"expected": sample.expected, "answer": spelled_out(answer, sample.choices)}


def _retry_warning(samples: list[Sample], created: dt.datetime | None) -> Iterator[str]:
    carried_over = sum(
        sample.started_at.tzinfo == created.tzinfo and sample.started_at < created
        for sample in samples
        if sample.started_at and created
    )
    if carried_over:
        yield (
            f"took over {carried_over} of its samples from an earlier log, as a retry or a merge "
            "does. If that log is ingested as another source, they count twice: ingest a "
            "folder that holds both, or leave it out."
        )


def _redacted(criterion: Criterion, redactor: Redactor) -> Criterion:
    return replace(criterion, evidence=criterion.evidence and redactor.text(criterion.evidence))


def _verdict(
    sample: Sample, scoring: LogScoring, main: Criterion | None
) -> tuple[Status, str | None]:
    if sample.is_invalidated:
        return "error", "the sample was invalidated"
    if main is not None and main.max_points is not None:
        return "scored", sample.error or (sample.limit and f"reached its {sample.limit} limit")
    if main is not None and not is_void(sample.awards[scoring.main].value):
        return "pending", scales.UNKNOWN_SCALE
    if sample.error:
        return "error", sample.error
    if main is not None and sample.awards[scoring.main].lacks_grade:
        return "error", "the grader's reply held no grade"
    if any(score.scorer == scoring.main.scorer for score in sample.awards):
        return "error", f"the scorer {scoring.main.scorer} gave no value"
    return "pending", "not scored"
