"""Takes credentials out of what any format or plugin read, before it is stored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from benchdb._core.credentials import (
    REDACTED,
    holds_credential,
    is_credential,
    name_words,
    without_credentials,
)
from benchdb._core.records import Artifact, CardVersion, Criterion, Run

# In the repr of some details: a field that may be named for a credential.
_TELLING_NAME = re.compile(
    r"key|token['\"]|secret|passw|passphrase|credential|auth|bearer|cookie|headers|pwd|_pat['\"]"
)
# A table's column may have one of these names and hold no secret.
_ORDINARY_NAMES = frozenset({("key",), ("keys",), ("token",), ("headers",), ("pat",), ("pwd",)})


def redacted_run(run: Run) -> Run:
    if not _may_hold_credential(run):
        return run
    return replace(
        run,
        variant=without_credentials(run.variant),
        outcome=_data(run.outcome),
        notes=_data(run.notes),
        hardware=_data(run.hardware),
        criteria=_criteria(run.criteria),
        judgements=[
            replace(one, criteria=_criteria(one.criteria), details=_data(one.details))
            for one in run.judgements
        ],
        stack={name: without_credentials(version) for name, version in run.stack.items()},
        steps=[replace(step, text=without_credentials(step.text)) for step in run.steps],
        artifacts=[_artifact(artifact) for artifact in run.artifacts],
        details=_data(run.details),
    )


def redacted_version(version: CardVersion) -> CardVersion:
    details = repr(version.details) if version.details else ""
    if not (holds_credential(f"{version.prompt}\n{details}") or _is_telling(details)):
        return version
    return replace(version, prompt=_data(version.prompt), details=_data(version.details))


def _may_hold_credential(run: Run) -> bool:
    """One search through all of a run's text, since nearly every run is clean."""
    details = repr(run.details) if run.details else ""
    texts = [run.variant, run.outcome, run.notes, run.hardware, details, *run.stack.values()]
    if run.steps:
        texts += [step.text for step in run.steps]
    if run.criteria:
        texts += [text for row in run.criteria for text in (row.evidence, row.description)]
    if run.artifacts:
        texts += [one.content.decode("latin-1") for one in run.artifacts if one.content]
    if run.judgements:
        texts.append(repr(run.judgements))
    text = "\n".join(filter(None, texts))
    return bool(text) and (holds_credential(text) or _is_telling(details))


def _is_telling(details: str) -> bool:
    return _TELLING_NAME.search(details.lower()) is not None


def _criteria(rows: Sequence[Criterion]) -> list[Criterion]:
    return [
        replace(row, evidence=_data(row.evidence), description=_data(row.description))
        for row in rows
    ]


def _artifact(artifact: Artifact) -> Artifact:
    if artifact.content is None:
        return artifact
    text = without_credentials(artifact.content.decode("latin-1"))
    return replace(artifact, content=text.encode("latin-1"))


def _data(value: Any) -> Any:
    if isinstance(value, str):
        return without_credentials(value)
    if isinstance(value, list | tuple):
        return [_data(item) for item in value]
    if isinstance(value, Mapping):
        return {
            name: REDACTED if _names_credential(str(name), item) else _data(item)
            for name, item in value.items()
        }
    return value


def _names_credential(name: str, value: Any) -> bool:
    is_text = isinstance(value, str)
    return is_text and name_words(name) not in _ORDINARY_NAMES and is_credential(name, value)
