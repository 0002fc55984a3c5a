"""Transcripts as one form of steps, whichever harness wrote them."""

import os
import re
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.reading.files import parse_json, read_bytes
from benchdb._core.reading.json_values import JsonObject, as_list, as_object, as_objects, as_text
from benchdb._core.reading.limits import MAX_TRANSCRIPT_BYTES
from benchdb._formats.transcripts import atif, chat, claude_code, codex, markdown
from benchdb._formats.transcripts.transcript import Transcript

__all__ = ["Transcript", "parse_transcript", "read_transcript"]

# A harness may print a few warnings before its first event.
_STARTS_AS_JSON = re.compile(r"(?:[^\n#*`]*\n){0,20}?\s*(?:\[\s*)?\{")


def read_transcript(path: str | os.PathLike[str]) -> Transcript:
    """Raises InputError only for a file that cannot be opened or is past the size limit."""
    # Tool output holds any bytes, and a stray one must not cost a run its transcript.
    text = read_bytes(path, MAX_TRANSCRIPT_BYTES).decode("utf-8-sig", "replace")
    return parse_transcript(text)


def parse_transcript(text: str) -> Transcript:
    """Tells the form by its content. What fits no known form is kept as plain text."""
    if _STARTS_AS_JSON.match(text, 0, 8192):
        document = _json_or_none(text)
        if atif.is_trajectory(document):
            return atif.parse(document)
        events = _events(document, text)
        types = {as_text(event.get("type")) for event in events}
        if types & codex.EVENT_TYPES:
            return codex.parse(events)
        if any(map(claude_code.is_event, events)):
            return claude_code.parse(events)
        messages = as_objects(as_object(document).get("messages")) or events
        if messages and any("role" in message for message in messages):
            return chat.parse(messages, as_object(document).get("attachments"))
    return markdown.parse(text)


def _events(document: Any, text: str) -> list[JsonObject]:
    if document is not None:
        return as_objects(as_list(document))
    # A killed harness leaves half a line, and operators add lines of their own.
    return as_objects([_json_or_none(line) for line in text.split("\n") if "{" in line])


def _json_or_none(text: str) -> Any:
    try:
        return parse_json(text, "transcript")
    except InputError:
        return None
