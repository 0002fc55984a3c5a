"""One log as a batch: a run for each sample and epoch, and Inspect's own figures."""

import datetime as dt
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.provider_errors import is_provider_error
from benchdb._core.reading.json_values import JsonObject, as_object, as_text, as_time, at
from benchdb._core.reading.limits import LONGEST_OUTCOME, MB
from benchdb._core.records import CardVersion, Problem, Record, Status, VersionClues
from benchdb._core.wording import count
from benchdb._formats.discovery import Unit
from benchdb._formats.inspect import setup
from benchdb._formats.inspect.containers import open_log
from benchdb._formats.inspect.repeats import distinct_samples, mark_repeats
from benchdb._formats.inspect.samples import Sample, condense, spelled_out
from benchdb._formats.inspect.scorers import LogScoring, is_void, scorer_options
from benchdb._formats.redaction import Redactor
from benchdb._formats.tags import tags_among
from benchdb._formats.variants import digest

# A log's runs are all in memory at once. Later samples keep their scores and lose their steps.
MAX_TRANSCRIPT_CHARACTERS = 256 * MB


def read_log(unit: Unit) -> Iterator[Record]:
    path, scope = unit.path, unit.scope
    try:
        with open_log(unit.files[0]) as (recorded, raw_samples):
            task, model, log_id = _identity(recorded, path)
            redactor = Redactor([recorded.get("eval"), recorded.get("plan")])
            header = setup.safe_header(recorded, redactor)
            samples, warnings = _samples(header, raw_samples, path, redactor)
    except RecursionError as error:
        raise InputError(path, "is nested too deeply to read. Flatten it.") from error

    specification = as_object(header.get("eval"))
    created = as_time(specification.get("created"))
    scoring = LogScoring(header, [sample.awards for sample in samples], scope.settings)
    batch: dict[str, Any] = {
        "suite": scope.suite(path, own=f"inspect:{task}"),
        "batch": f"{created.date()}_{log_id}" if created else log_id,
        "variant": setup.variant(header, scope.settings),
        "model": setup.model(header, model, scope.settings),
        "harness": setup.harness(header),
        "setup": setup.setup(header, scope.settings),
    }
    figures = list(scoring.figures(**batch, started_at=created))
    # A shard's samples count in the log that they are merged into, which has the whole figure.
    if not os.path.dirname(os.path.dirname(path)).endswith(".shards"):
        yield from figures
    yield from scoring.metrics(batch["suite"])
    warnings += scoring.warnings()
    if replays := sum(sample.is_replay for sample in samples):
        warnings.append(
            f"has {count(replays, 'sample')} whose replies came from Inspect's cache. Each reply "
            "counts once, where it was first given. For new repeats, run without the cache."
        )
    if not samples and not figures:
        warnings.append("has neither samples nor results. Run the task again, or remove the log.")
    for message in warnings:
        yield Problem.warning(path, redactor.text(message))

    scorers_hash, judge = scoring.rubric_hash(), scoring.judge()
    stack, shared_details = setup.stack(header, scope.settings), setup.details(header)
    task_version = str(specification.get("task_version") or 0)
    # Samples are numbered from 1 in every task, so in a suite of several tasks they would collide.
    prefix = "" if batch["suite"] in (task, f"inspect:{task}") else f"{task}/"
    clustered_by = setup.metric_arguments(recorded, "cluster")[:1]
    grouped_by = setup.metric_arguments(recorded, "group_key")
    task_id = specification.get("task_id")
    is_retry = any(_is_before(sample.run.started_at, created) for sample in samples)
    stated: set[tuple[str, str]] = set()
    for sample in samples:
        own = sample.run
        rubric_hash = digest([sample.target, scorers_hash, task_version])
        card_hash = digest([sample.prompt_hash, rubric_hash])
        if (own.card, card_hash) not in stated:
            stated.add((own.card, card_hash))
            yield CardVersion(
                suite=batch["suite"],
                card=prefix + own.card,
                card_hash=card_hash,
                prompt_hash=sample.prompt_hash,
                rubric_hash=rubric_hash,
                prompt=own.prompt,
                details={"target": redactor.data(sample.target)},
            )
        measured = scoring.measure(sample.awards)
        status, outcome = _verdict(sample, scoring, measured)
        award = sample.awards.get(scoring.main)
        answer = (award and award.answer) or own.answer
        # Scorers that compare text give the answer itself as their explanation.
        explanation = award.explanation if award and award.explanation != own.answer else None
        reason = (status == "error" and own.reason) or explanation
        metadata = sample.metadata
        clusters = [f"{prefix}{key}={metadata[key]}" for key in clustered_by if key in metadata]
        # A sample that a retry or a merge copied counts in the later log.
        is_copied = not own.revised_at or _is_before(own.revised_at, created)
        run = replace(
            own,
            run=f"{task}/{log_id}/{own.run}/{own.repeat}",
            **batch,
            card=prefix + own.card,
            version=VersionClues(card_hash=card_hash),
            started_at=own.started_at or created,
            is_batch_unfinished=header.get("status") != "success",
            revised_at=created if is_copied else own.revised_at,
            status=status,
            metrics=measured if status == "scored" else {},
            outcome=outcome and outcome[:LONGEST_OUTCOME],
            judge=judge,
            tags=[*tags_among(metadata, grouped_by), *own.tags],
            cluster=next(iter(clusters), None),
            answer=answer and redactor.text(spelled_out(answer, sample.choices)),
            reason=reason and redactor.text(reason),
            criteria=[scoring.criterion(*each, redactor) for each in sample.awards.items()],
            stack=stack,
            details={**own.details, "log": shared_details},
        )
        mark_repeats(run, sample, task_id, is_retry=is_retry)
        yield run


def _identity(header: JsonObject, path: str) -> tuple[str, str, str]:
    """The task, the model and an id that both containers of one log share."""
    names = ("task", "model", "run_id", "task_id")
    task, model, run_id, task_id = (as_text(at(header, "eval", n)) for n in names)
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
        room -= sum(len(step.text) for step in sample.run.steps)
        if room < 0:
            sample.run.steps = ()
        samples.append(sample)
    too_long = (
        f"has more than {MAX_TRANSCRIPT_CHARACTERS // MB} MB of messages, so its later samples "
        "keep their scores without a transcript. Split the log to search them all."
    )
    samples, warnings = distinct_samples(samples, header)
    return samples, warnings + ([too_long] if room < 0 else [])


def _is_before(first: dt.datetime | None, second: dt.datetime | None) -> bool:
    return bool(first and second and first.tzinfo == second.tzinfo and first < second)


def _verdict(
    sample: Sample, scoring: LogScoring, measured: dict[str, float | None]
) -> tuple[Status, str | None]:
    main, value = sample.awards.get(scoring.main), measured.get(scoring.name(scoring.main))
    if sample.is_invalidated:
        return "error", "the sample was invalidated"
    if value is not None and (value or not is_provider_error(sample.error)):
        return "scored", sample.run.outcome
    if sample.error:
        return "error", sample.error
    if main is not None and not is_void(main.value):
        return "pending", "the score is no number or grade"
    if main is not None and main.lacks_grade:
        return "error", "the grader's reply held no grade"
    if any(score.scorer == scoring.main.scorer for score in sample.awards):
        return "error", f"the scorer {scoring.main.scorer} gave no value"
    return "pending", "not scored"
