"""What identifies a card version. Runs and locks store these hashes, so they never change."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from benchdb._cards.rubric import RubricRow
from benchdb._core.reading.fields import Fields, fold_key

# The fields of a card that decide how an answer is scored.
SCORING_FIELDS = ("checks", "weighted", "scorer", "gates", "metrics")
# What the answer is given when it is run.
CONDITION_FIELDS = ("stdin", "args", "files", "budget", "system")


def hash_prompt(prompt: str) -> str:
    """SHA-256 of the stripped text: the `prompt_sha256` of cards, runs and the lock."""
    return _sha256(prompt.replace("\r\n", "\n").strip())


def hash_rubric(
    *,
    rows: Sequence[RubricRow] = (),
    expected_stdout: str | None = None,
    fields: Fields | None = None,
) -> str | None:
    """Covers what judges an answer, whatever its layout; None where nothing does."""
    parts = {} if fields is None else _chosen(fields, SCORING_FIELDS)
    if rows:
        parts["rows"] = {
            row.name: [" ".join((row.description or "").split()), _canonical(row.max_points)]
            for row in rows
        }
    if expected_stdout is not None:
        parts["expected_stdout"] = expected_stdout.replace("\r\n", "\n").strip()
    return _sha256(json.dumps(parts, sort_keys=True)) if parts else None


def hash_card(prompt_hash: str, rubric_hash: str | None, fields: Fields) -> str:
    """The prompt's own hash where there is no rubric, so that a lock entry names a version."""
    if rubric_hash is None and not fields.get("system"):
        return prompt_hash
    conditions = _chosen(fields, CONDITION_FIELDS)
    # The same words are another task when the teaching prompt no longer comes before them.
    conditions["is_sent_alone"] = "prompt" in fields and "task_prompt" not in fields
    return _sha256(json.dumps([prompt_hash, rubric_hash, conditions], sort_keys=True))


def fingerprint(text: str) -> str:
    """Short enough for a stack entry or a file's name."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _chosen(fields: Fields, keys: tuple[str, ...]) -> dict[str, Any]:
    return {
        fold_key(key): _canonical(value)
        for key, value in fields.to_data(as_typed=False).items()
        if fold_key(key) in keys and value not in (None, "", [], {})
    }


def _canonical(value: Any) -> Any:
    """Scalars become text, so that 0.20 and 0.2 agree, as do 4, 4.0 and "4"."""
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    if isinstance(value, bool | int | float):
        return json.dumps(value).removesuffix(".0")
    return value


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
