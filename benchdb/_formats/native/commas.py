"""Numbers with commas between braces, where YAML takes `{tokens_in: 12,000}` for two entries."""

import re
from collections.abc import Iterator

import yaml

from benchdb._core.reading.fields import Fields, parse_yaml
from benchdb._core.reading.files import FilePath, read_text
from benchdb._core.reading.values import parse_integer, parse_number
from benchdb._core.records import Problem

_COMMA_IN_NUMBER = re.compile(r"\d, ?\d")
_ENTRY = re.compile(
    r"([\w-]{1,40})[\"']? *: +([$]?\d+(?:, ?\d+)+(?:\.\d+)?(?: ?[a-zA-Z%$]+)?)(?=\s*[,}])"
)
# The scanner is slow, and nobody types more than this.
_SCANNED = 16_384
_COUNT_KEY = re.compile(r"(?i)token|turns|cache|^(?:in|out|input|output)$")
_AMOUNT_KEY = re.compile(r"(?i)cost|seconds|duration|^(?:machine|judged|total|max\w*)$")


def load_meta(path: FilePath, problems: list[Problem] | None = None) -> Fields:
    return parse_yaml(meta_text(path, [] if problems is None else problems), path)


def meta_text(path: FilePath, problems: list[Problem]) -> str:
    """With such numbers in quotes. One that can be read in two ways is left unknown."""
    text = read_text(path)
    if "{" in text and _COMMA_IN_NUMBER.search(text):
        for entry in reversed(list(_split_entries(text[:_SCANNED]))):
            value = entry[2].replace(", ", ",")
            try:
                _check(entry[1], value)
                value = f"'{value}'"
            except ValueError as error:
                line = text.count("\n", 0, entry.start()) + 1
                message = f"`{entry[1]}: {value}` {error} It is left out."
                problems.append(Problem.warning(path, message, line))
                value = "null"
            text = text[: entry.start(2)] + value + text[entry.end(2) :]
    return text


def _split_entries(text: str) -> Iterator[re.Match[str]]:
    """Only YAML's own scanner can tell braces that open a mapping from braces in a note."""
    entries = {entry.start(2): entry for entry in _ENTRY.finditer(text)}
    opened: list[type] = []
    try:
        for token in yaml.scan(text) if entries else ():
            if isinstance(token, yaml.FlowMappingStartToken | yaml.FlowSequenceStartToken):
                opened.append(type(token))
            elif isinstance(token, yaml.FlowMappingEndToken | yaml.FlowSequenceEndToken):
                del opened[-1:]
            elif opened[-1:] == [yaml.FlowMappingStartToken] and token.start_mark.index in entries:
                yield entries.pop(token.start_mark.index)
    except yaml.YAMLError:
        # Parsing reports it.
        return


def _check(key: str, value: str) -> None:
    number = re.sub(r"[^\d,.]", "", value)
    if _COUNT_KEY.search(key):
        parse_integer(value)
    elif _AMOUNT_KEY.search(key):
        parse_number(number)
