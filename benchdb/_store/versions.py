"""Matches what a run recorded about its card to one of the card's known versions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchdb._core.records import VersionClues

_LABEL_FROM_HASH = 12
# A label that was cut from a hash may be all digits too, but is longer.
_NUMBERED = re.compile(r"\d{1,9}([.-]\d{1,9})*")


@dataclass(frozen=True, slots=True)
class KnownVersion:
    label: str | None
    card_hash: str
    prompt_hash: str | None = None
    rubric_hash: str | None = None
    rubric_shape: str | None = None


class VersionMatch(NamedTuple):
    label: str | None
    card_hash: str | None
    # Why the run stands apart from the known versions, where a user can mend that.
    warning: str | None = None


def shown_label(label: str | None, card_hash: str | None) -> str | None:
    return card_hash[:_LABEL_FROM_HASH] if label is None and card_hash else label


def label_numbers(label: str | None) -> list[int]:
    """For ordering: [1, 10] for 1.10, and none for a label that is no number."""
    is_numbered = label is not None and _NUMBERED.fullmatch(label)
    return [int(part) for part in re.findall(r"\d+", label or "")] if is_numbered else []


def match_version(clues: VersionClues, known: Sequence[KnownVersion]) -> VersionMatch:
    """By the run's own hash, else by its commit, else by a label that names only one version."""
    fitting = _fitting(clues, known)
    if len(fitting) != 1:
        own_hash = clues.card_hash or clues.prompt_hash or clues.rubric_hash or clues.hash_at_commit
        warning = None if own_hash else _why_unmatched(clues, known, fitting)
        return VersionMatch(shown_label(clues.label, own_hash), own_hash, warning)
    (version,) = fitting
    if clues.rubric_shape and version.rubric_shape not in (None, clues.rubric_shape):
        return VersionMatch(clues.label, None, _rubric_difference(clues.rubric_shape, version))
    return VersionMatch(shown_label(version.label, version.card_hash), version.card_hash)


def _fitting(clues: VersionClues, known: Sequence[KnownVersion]) -> list[KnownVersion]:
    if clues.card_hash:
        by_hash = [version for version in known if version.card_hash == clues.card_hash]
    elif clues.prompt_hash or clues.rubric_hash:
        by_hash = [
            version
            for version in known
            if clues.prompt_hash in (None, version.prompt_hash)
            and clues.rubric_hash in (None, version.rubric_hash)
        ]
        by_hash = [v for v in by_hash if v.card_hash == clues.hash_at_commit] or by_hash
    elif clues.hash_at_commit:
        by_hash = [version for version in known if version.card_hash == clues.hash_at_commit]
    else:
        return [version for version in known if version.label == clues.label]
    if labelled := [version for version in by_hash if version.label == clues.label]:
        return labelled
    # A new label on the same text is a deliberate new version, as after a scorer fix. So the hash
    # overrules the run's label only where that label is known to stand for other text.
    if clues.label is None or any(version.label == clues.label for version in known):
        return by_hash
    return []


def _why_unmatched(
    clues: VersionClues, known: Sequence[KnownVersion], fitting: Sequence[KnownVersion]
) -> str | None:
    if fitting:
        cause = f"{len(fitting)} versions of its card fit this run's label"
        remedy = "Record the commit or the card_hash that it was run with."
    elif clues.label is None and known:
        cause = "this run does not say which version of its card it used"
        remedy = "Record its prompt_version."
    else:
        return None
    return f"{cause}, so it is counted apart from them all. {remedy}"


def _rubric_difference(shape: str, version: KnownVersion) -> str:
    in_run, on_card = set(shape.split()), set((version.rubric_shape or "").split())
    sides = (("only on the card", on_card - in_run), ("only in the run", in_run - on_card))
    difference = "; ".join(f"{side}: {', '.join(sorted(rows))}" for side, rows in sides if rows)
    return (
        f"this run's rubric rows and maxima differ from its card version's ({difference}), so it "
        "is counted apart. Restore the rows, or give the card a new version if its rubric changed."
    )
