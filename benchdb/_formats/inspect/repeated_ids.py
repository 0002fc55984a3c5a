"""Older releases of Inspect, and other writers, let several samples have one id."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from benchdb._core.reading.json_values import JsonObject, as_object
from benchdb._core.wording import some
from benchdb._formats.inspect.samples import Sample
from benchdb._formats.variants import digest


def told_apart(samples: Iterable[Sample], header: JsonObject) -> tuple[list[Sample], list[str]]:
    """Each sample once, under a card and a run of its own, and a warning where ids repeat."""
    listed = as_object(as_object(header.get("eval")).get("dataset")).get("sample_ids")
    planned = Counter(map(str, listed if isinstance(listed, list) else ()))
    slots: defaultdict[tuple[str, int], dict[object, Sample]] = defaultdict(dict)
    for sample in samples:
        # Inspect updates a sample by writing it again, so of one question the last counts,
        # unless the dataset itself lists that id twice.
        attempt = sample.fingerprint if planned[sample.name] > 1 else None
        slots[sample.name, sample.epoch][sample.prompt_hash, *sample.target, attempt] = sample
    repeated = sorted({name for (name, _), slot in slots.items() if len(slot) > 1})
    is_repeated = set(repeated)
    distinct = []
    for (name, _), slot in sorted(slots.items()):
        for earlier, sample in enumerate(reversed(slot.values())):
            if name in is_repeated:
                sample.card = f"{name}~{digest([sample.prompt_hash, sample.target])[:6]}"
                sample.duplicate = earlier
            distinct.append(sample)
    warning = (
        f"gives several samples one id ({some(repeated)}). All of them count, on cards named "
        "after the id and a hash of the question. Give each sample an id of its own."
    )
    return distinct, [warning] if repeated else []
