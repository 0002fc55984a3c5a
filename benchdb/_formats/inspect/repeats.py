"""Tells samples that share an id from copies of one sample, which are no new evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from benchdb._core.reading.json_values import JsonObject, at
from benchdb._core.records import Run
from benchdb._core.wording import some
from benchdb._formats.inspect.samples import Sample
from benchdb._formats.variants import digest


def distinct_samples(
    samples: Iterable[Sample], header: JsonObject
) -> tuple[list[Sample], list[str]]:
    """Each sample once, under a card and a run of its own, and a warning where ids repeat.

    Older releases of Inspect, and other writers, let several samples have one id.
    """
    listed = at(header, "eval", "dataset", "sample_ids")
    planned = Counter(map(str, listed if isinstance(listed, list) else ()))
    slots: defaultdict[tuple[str, int], dict[object, Sample]] = defaultdict(dict)
    for sample in samples:
        # Inspect updates a sample by writing it again, so of one question the last counts,
        # unless the dataset itself lists that id twice.
        attempt = sample.fingerprint if planned[sample.run.card] > 1 else None
        slot = slots[sample.run.card, sample.run.repeat]
        slot[sample.prompt_hash, *sample.target, attempt] = sample
    repeated = sorted({name for (name, _), slot in slots.items() if len(slot) > 1})
    is_repeated = set(repeated)
    distinct = []
    for (name, _), slot in sorted(slots.items()):
        for earlier, sample in enumerate(reversed(slot.values())):
            if name in is_repeated:
                sample.run.card = f"{name}~{digest([sample.prompt_hash, sample.target])[:6]}"
                sample.run.run += f"~{earlier}" if earlier else ""
            distinct.append(sample)
    warning = (
        f"gives several samples one id ({some(repeated)}). All of them count, on cards named "
        "after the id and a hash of the question. Give each sample an id of its own."
    )
    return distinct, [warning] if repeated else []


def mark_repeats(run: Run, sample: Sample, task_id: object, *, is_retry: bool) -> None:
    """For a retry, a merge and the cache. A retry keeps the task id, but so do other writers."""
    # What stands for a failed attempt at this sample, in a log that stopped and in one that ended.
    unfinished = _key(run, task_id, run.repeat, "unfinished")
    finished = _key(run, task_id, run.repeat, "finished")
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
        run.result = _key(run, run.repeat, sample.fingerprint, sample.run.answer)
    if sample.cached_replies and not sample.is_replay:
        run.supersedes = [*run.supersedes, replay]


def _key(run: Run, *parts: object) -> str:
    system = run.model, run.harness, run.setup
    return digest([run.suite, run.card, *system, run.variant, *parts])[:20]
