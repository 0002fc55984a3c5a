"""VERSIONS.lock: the hashes under which each card version was frozen."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from benchdb._cards.card import Card
from benchdb._cards.datasets import MAX_DATASET_BYTES
from benchdb._cards.tree import CARD_FOLDER_NAMES
from benchdb._core.reading.fields import Fields, parse_yaml
from benchdb._core.reading.files import FilePath, read_text
from benchdb._core.reading.values import version_label

LOCK_FILE = "VERSIONS.lock"


@dataclass(frozen=True, slots=True, kw_only=True)
class LockEntry:
    card: str
    # Needed only where several suites use the card's id.
    suite: str | None
    label: str
    prompt_hash: str
    # None where the prompt alone was frozen.
    card_hash: str | None
    line: int | None

    def is_for(self, card: Card) -> bool:
        return self.card == card.id and self.suite in (None, card.suite)

    def holds(self, card: Card) -> bool:
        """Whether the card's content is what this entry froze."""
        return self.prompt_hash == card.prompt_hash and self.card_hash in (None, card.card_hash)


def lock_path(card_path: FilePath) -> Path:
    """Where a card's lock is, or would be: beside its card folder, else beside the card."""
    path = Path(os.path.abspath(card_path))
    folder = next((p for p in path.parents[:5] if p.name.lower() in CARD_FOLDER_NAMES), None)
    if folder is None:
        return path.parent / LOCK_FILE
    return folder / LOCK_FILE if (folder / LOCK_FILE).exists() else folder.parent / LOCK_FILE


def load_lock(path: FilePath) -> list[LockEntry]:
    """The entries in the file's order; none where there is no such file."""
    if not os.path.exists(path):
        return []
    fields = parse_yaml(read_text(path, MAX_DATASET_BYTES), path)
    fields.refuse_later_format()
    entries = []
    for card, listed in fields.items():
        if card == "format_version":
            continue
        for entry in listed if isinstance(listed, list) else [listed] if listed else []:
            if not isinstance(entry, Fields):
                message = (
                    f"`{card}` must list entries with `version` and `prompt_sha256`. Add them."
                )
                raise fields.error(card, message)
            entries.append(_entry(card, entry))
    return entries


def _entry(card: str, fields: Fields) -> LockEntry:
    label = fields.required_text("version")
    prompt_hash = fields.parsed(parse_hash, "prompt_sha256")
    if prompt_hash is None:
        raise fields.error("prompt_sha256", "`prompt_sha256` is missing or blank. Fill it in.")
    return LockEntry(
        card=card,
        suite=fields.text("suite"),
        label=version_label(label) or label,
        prompt_hash=prompt_hash,
        card_hash=fields.parsed(parse_hash, "card_hash"),
        line=fields.start_line,
    )


def parse_hash(text: str) -> str:
    digits = text.lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise ValueError("is not a SHA-256 hash. Give all 64 hexadecimal digits.")
    return digits
