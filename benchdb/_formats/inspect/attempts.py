"""Logs that continue others. A retry and a merge of shards copy samples under a new run id."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from benchdb._core.errors import InputError
from benchdb._core.folders import Scope, is_file_within
from benchdb._core.reading.json_values import as_count, as_time
from benchdb._formats.inspect.containers import open_log, start_of_header
from benchdb._formats.inspect.samples import Sample, fingerprint

_SHARDS = ".shards"
_IDENTITY = re.compile(rb'"(created|task|task_id|model)"\s*:\s*"([^"]*)"')
# Each retry holds what the one before it finished. Other writers give every log of a task one
# task id, and looking further would make a folder of those quadratic.
_RETRIES_CONSULTED = 3
_TAIL_BYTES = 65536
_Held = dict[tuple[str, int], set[str | None]]


@dataclass(frozen=True, slots=True)
class Relatives:
    """What reading a log depends on beyond its own file. It travels as the unit's context."""

    # From each log that may continue this one, relative to its folder, to a digest of it.
    later: dict[str, str] = field(default_factory=dict)
    # Whether the logs that this one continues were found, and so leave their samples to it.
    has_earlier: bool = False

    @classmethod
    def of(cls, context: str) -> "Relatives":
        return cls(**json.loads(context or "{}"))

    def as_context(self) -> str:
        return json.dumps(asdict(self)) if self.later or self.has_earlier else ""


def relatives(paths: Sequence[str], source: str) -> Iterator[tuple[str, Relatives]]:
    """For each of a source's logs. A retry goes to ./logs, wherever its log lies."""
    for attempts in _attempts(paths):
        for created, path in attempts:
            later = [other for when, other in attempts if when > created][:_RETRIES_CONSULTED]
            if (merged := _merged_log(path)) and is_file_within(merged, source):
                later.append(merged)
            has_shards = os.path.isdir(os.path.splitext(path)[0] + _SHARDS)
            names = (os.path.relpath(other, os.path.dirname(path)) for other in later)
            digests = {
                name.replace(os.sep, "/"): _digest(other)
                for name, other in zip(names, later, strict=True)
            }
            yield path, Relatives(digests, has_shards or attempts[0][0] < created)


def _merged_log(path: str) -> str | None:
    """Inspect merges NAME.shards/WORKER/*.eval into NAME.eval."""
    shards = os.path.dirname(os.path.dirname(path))
    return shards.removesuffix(_SHARDS) + ".eval" if shards.endswith(_SHARDS) else None


def _attempts(paths: Sequence[str]) -> list[list[tuple[str, str]]]:
    """The logs that share a task id and a model, each with its time, oldest first."""
    groups: defaultdict[object, list[tuple[str, str]]] = defaultdict(list)
    for path in paths:
        start = start_of_header(path) if len(paths) > 1 else b""
        fields = dict(reversed(_IDENTITY.findall(start)))
        created = as_time(fields.get(b"created", b"").decode(errors="replace"))
        if created and fields.get(b"task_id"):
            moment = created.isoformat(timespec="microseconds")
            groups[fields.get(b"task"), fields[b"task_id"], fields.get(b"model")].append(
                (moment, path)
            )
        else:
            groups[path].append(("", path))
    return [sorted(group) for group in groups.values()]


def _digest(path: str) -> str:
    """An archive ends with the checksums of its members, and a JSON log with its scores."""
    with suppress(OSError), open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _TAIL_BYTES, 0))
        return f"{size}:{hashlib.sha256(file.read()).hexdigest()[:16]}"
    return ""


def not_continued(
    samples: list[Sample], path: str, scope: Scope, related: Relatives, *, is_finished: bool
) -> tuple[list[Sample], list[str]]:
    """The samples that no later log took over or ran again, and a warning about the others."""
    warnings = []
    for name in related.later:
        later = os.path.normpath(os.path.join(os.path.dirname(path), name))
        held = _held(later, scope)
        seen = [held.get((sample.name, sample.epoch), set()) for sample in samples]
        copied = [
            sample.fingerprint in prints and (sample.fingerprint is not None or not is_finished)
            for sample, prints in zip(samples, seen, strict=True)
        ]
        if is_finished and not any(copied):
            continue
        kept = [
            sample
            for sample, prints, is_copied in zip(samples, seen, copied, strict=True)
            if not is_copied and not (prints and (sample.error or sample.is_invalidated))
        ]
        # Shards are part of their merged log, so they are no more worth a warning than a copy.
        if len(kept) < len(samples) and later != _merged_log(path):
            warnings.append(
                f"was retried as {name}, which took over or ran again "
                f"{len(samples) - len(kept):,} of its samples. They count there, once: ingest "
                "that log too, and delete this one when you no longer need it."
            )
        samples = kept
    return samples, warnings


def _held(path: str, scope: Scope) -> _Held:
    key = (_held, path)
    if key not in scope.cache:
        held: _Held = defaultdict(set)
        try:
            with open_log(path) as (_, samples):
                for sample in samples:
                    slot = str(sample.get("id")), as_count(sample.get("epoch")) or 1
                    held[slot].add(fingerprint(sample))
        except (InputError, RecursionError):
            # Its own unit reports it, and none of its samples count.
            held = {}
        scope.cache[key] = held
    found: _Held = scope.cache[key]
    return found
