"""Samples that are no new evidence: those that a retry or a merge copied, and cache replays."""

from benchdb._core.records import Run
from benchdb._formats.inspect.samples import Sample
from benchdb._formats.variants import digest


def mark_repeats(run: Run, sample: Sample, task_id: object, *, is_retry: bool) -> None:
    """A retry keeps the task id. Other writers reuse that too, so alone it proves nothing."""
    # What stands for a failed attempt at this sample, in a log that stopped and in one that ended.
    unfinished = _key(run, task_id, sample.epoch, "unfinished")
    finished = _key(run, task_id, sample.epoch, "finished")
    replay = _key(run, run.version.card_hash, sample.cached_replies)
    if sample.error or sample.is_invalidated:
        run.result = unfinished if run.is_batch_unfinished else finished
        run.supersedes = [] if run.is_batch_unfinished else [unfinished]
        return
    run.supersedes = [unfinished, *[finished] * is_retry]
    if sample.is_replay:
        # What the cache took says nothing about the model.
        run.result, run.duration_s = replay, None
    elif sample.fingerprint:
        run.result = _key(run, sample.epoch, sample.fingerprint, sample.completion)
    if sample.cached_replies and not sample.is_replay:
        run.supersedes = [*run.supersedes, replay]


def _key(run: Run, *parts: object) -> str:
    return digest([run.suite, run.card, run.model, *parts])[:20]
