"""The keys that every meta.yaml starts with."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

from benchdb._cards import Card
from benchdb._core.errors import BenchdbError
from benchdb._execute.record.environment import Environment


def card_keys(card: Card) -> dict[str, Any]:
    return {
        "benchmark": card.id,
        # A suite that benchdb.yml names is left out, so that it can be renamed there.
        "suite": card.suite,
        "prompt_version": version_value(card.label),
        "prompt_sha256": card.prompt_hash,
        "card_hash": card.card_hash,
        "expected": card.expected,
    }


def stamp(
    of_card: Mapping[str, Any],
    environment: Environment,
    *,
    model: str,
    harness: str,
    setup: str = "",
    variant: str = "",
    batch: str | None = None,
    started_at: dt.datetime | None = None,
) -> dict[str, Any]:
    for name, value in (("model", model), ("harness", harness)):
        if not value.strip() or not value.isprintable():
            raise BenchdbError(f"The {name}'s name is blank or unprintable. Give one line of text.")
    started_at = (started_at or dt.datetime.now(dt.UTC)).astimezone(dt.UTC)
    meta = {
        **of_card,
        "date": started_at.date().isoformat(),
        "started_at": started_at.isoformat(timespec="seconds"),
        "model": model.strip(),
        "harness": harness.strip(),
        "setup": setup.strip() or None,
        "variant": variant.strip() or None,
        "batch": (batch or "").strip() or None,
        "assistant_sha": environment.commit or "unknown",
        "uncommitted_changes": bool(environment.edits) or None,
        "stack": dict(environment.stack),
        "hardware": dict(environment.hardware),
    }
    return {key: value for key, value in meta.items() if value is not None}


def version_value(label: str | None) -> int | str | None:
    """The autolens harness expects a whole number, where the label is one."""
    return int(label) if label and label.isdecimal() and str(int(label)) == label else label
