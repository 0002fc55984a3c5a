"""YAML and JSON as trees of text, so that `no`, `1.10` and `0123456` stay as they were typed."""

from collections.abc import Mapping
from typing import Any

import yaml

from benchdb._core.errors import InputError
from benchdb._core.reading.files import FilePath, parse_json, refuse_conflict_markers
from benchdb._core.reading.limits import MAX_ALIAS_EXPANSION, MAX_DEPTH, MB

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_BARE_STARTS = frozenset("0123456789+-.tTfF")
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep. Flatten it."
_MERGE_KEY = "<<"


class Bare(str):
    """Text that stood without quotes, and so may be a number, true or false."""

    __slots__ = ()


class Entries(dict[str, Any]):
    """A mapping that knows the line of each key."""

    __slots__ = ("lines",)

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        if values:
            self.update(values)
        self.lines: dict[str, int] = {}


def parse_yaml_document(text: str, path: FilePath, first_line: int = 1) -> Any:
    refuse_conflict_markers(text, path, first_line)
    try:
        documents = _YamlBuilder(path, first_line).build(_Parser(text))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, path, first_line) from error
    except yaml.YAMLError as error:
        message = "holds a control character, which YAML forbids. Delete it, and save as UTF-8."
        raise InputError(path, message) from error
    documents = [document for document in documents if document is not None]
    if len(documents) > 1:
        raise InputError(path, "holds several YAML documents. Delete the `---` between them.")
    return documents[0] if documents else None


def _syntax_error(
    error: yaml.MarkedYAMLError, text: str, path: FilePath, first_line: int
) -> InputError:
    if "nesting depth" in str(error.problem):
        # Recent versions of libyaml look ahead, and meet a limit of their own first.
        return InputError(path, _TOO_DEEP)
    # An unclosed quote or a key without its colon is noticed only lines later.
    starts_earlier = "scanning a simple key" in str(error.context) or "quoted" in str(error.context)
    mark = (error.context_mark if starts_earlier else None) or error.problem_mark
    index = mark.line if mark else 0
    typed = "".join(text.split("\n")[index : index + 1])
    if "\t" in typed[: len(typed) - len(typed.lstrip())]:
        remedy = "Indent with spaces, not tabs."
    elif ":\u00a0" in text:
        remedy = "Replace the no-break space after a colon with a plain one."
    elif typed.startswith("```"):
        remedy = "Delete the Markdown fence around it."
    else:
        remedy = "Check the indentation, put a space after each key's colon, and quote odd values."
    return InputError(path, f"is not valid YAML: {error.problem}. {remedy}", first_line + index)


class _YamlBuilder:
    """Works from the parser's events, without recursion, so that limits hold from the start."""

    def __init__(self, path: FilePath, first_line: int) -> None:
        self._path = path
        self._first_line = first_line
        self._anchors: dict[str, Any] = {}
        self._expansion = 0

    def build(self, parser: Any) -> list[Any]:
        documents: list[Any] = []
        parents: list[tuple[Any, str | None, str | None]] = []
        container: Any = documents
        key: str | None = None
        value: Any
        while (event := parser.get_event()) is not None:
            kind = type(event)
            if kind is yaml.ScalarEvent:
                value = event.value
                if key is None and type(container) is Entries:
                    key = value
                    self._note_key(container, value, event)
                    continue
                if event.implicit[0]:
                    if value in _NULLS:
                        value = None
                    elif value[0] in _BARE_STARTS:
                        value = Bare(value)
                if event.anchor:
                    self._anchors[event.anchor] = value
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                if len(parents) >= MAX_DEPTH:
                    raise self._error(_TOO_DEEP, event)
                parents.append((container, key, event.anchor))
                container, key = (Entries() if kind is yaml.MappingStartEvent else []), None
                continue
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                value = container
                if kind is yaml.MappingEndEvent and _MERGE_KEY in value:
                    self._merge(value, event)
                container, key, anchor = parents.pop()
                if anchor:
                    self._anchors[anchor] = value
            elif kind is yaml.AliasEvent:
                value = self._expand(event, len(parents))
            else:
                continue
            if type(container) is list:
                container.append(value)
            elif key is None:
                raise self._error("has a key that is not plain text. Put it in quotes.", event)
            else:
                container[key] = value
                key = None
        return documents

    def _note_key(self, mapping: Entries, key: str, event: Any) -> None:
        if "\u00a0" in key[:1]:
            # YAML takes these for part of the key, which would then leave its section unnoticed.
            raise self._error("is indented with no-break spaces. Use plain ones.", event)
        if key in mapping.lines:
            message = (
                f"repeats the key `{key}` of line {mapping.lines[key]}. Delete one of the two."
            )
            raise self._error(message, event)
        mapping.lines[key] = self._first_line + event.start_mark.line

    def _merge(self, mapping: Entries, event: Any) -> None:
        merged = mapping.pop(_MERGE_KEY)
        for source in merged if isinstance(merged, list) else [merged]:
            if not isinstance(source, Entries):
                raise self._error("has a `<<` that names no mapping. Point it at one.", event)
            for key, value in source.items():
                mapping.setdefault(key, value)
                mapping.lines.setdefault(key, source.lines[key])

    def _expand(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            message = f"uses `*{event.anchor}`, which no earlier anchor defines. Put it in quotes."
            raise self._error(message, event)
        pending = [(self._anchors[event.anchor], depth)]
        while pending:
            value, depth = pending.pop()
            # A node weighs more than its text, or a file of empty lists would cost nothing.
            self._expansion += 16 + (len(value) if isinstance(value, str) else 0)
            if self._expansion > MAX_ALIAS_EXPANSION:
                limit = f"{MAX_ALIAS_EXPANSION / MB:g} MB"
                raise self._error(f"has aliases that expand past {limit}. Use fewer.", event)
            if isinstance(value, dict | list):
                if depth >= MAX_DEPTH:
                    raise self._error(_TOO_DEEP, event)
                children = [*value, *value.values()] if isinstance(value, dict) else value
                pending.extend((child, depth + 1) for child in children)
        return self._anchors[event.anchor]

    def _error(self, message: str, event: Any) -> InputError:
        return InputError(self._path, message, self._first_line + event.start_mark.line)


def parse_json_document(text: str, path: FilePath) -> Any:
    def entries(pairs: list[tuple[str, Any]]) -> Entries:
        mapping = Entries()
        for key, value in pairs:
            if key in mapping:
                raise InputError(path, f"repeats the key `{key}`. Delete one of the two.")
            mapping[key] = value
        return mapping

    def as_text(value: Any, depth: int) -> Any:
        if isinstance(value, dict | list):
            if depth >= MAX_DEPTH:
                raise InputError(path, _TOO_DEEP)
            for place, item in value.items() if isinstance(value, dict) else enumerate(value):
                value[place] = as_text(item, depth + 1)
        return Bare(str(value).lower()) if isinstance(value, bool) else value

    numbers = {"parse_int": Bare, "parse_float": Bare, "parse_constant": Bare}
    return as_text(parse_json(text, path, object_pairs_hook=entries, **numbers), 0)
