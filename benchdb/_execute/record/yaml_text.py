"""Writes YAML that every reader takes alike, and edits YAML without touching the rest of it."""

import io
import re
from collections.abc import Mapping
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import fold_key
from benchdb._core.reading.files import FilePath


class _Dumper(yaml.SafeDumper):
    """Also quotes text such as 12e4567 and 0123489, which only YAML 1.2 reads as a number."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"\d+(?:\.?\d*[eE][-+]?\d+)?$"), list("0123456789")
)


def to_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class Appended(list[Mapping[str, Any]]):
    """As a change, adds its items to the list under exactly this key."""


class _AsTyped(VersionedResolver):
    """Takes plain values as text. As numbers, 12e4567 and 0123456 would not come back the same."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and value not in ("", "<<"):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


def edit_yaml(text: str, path: FilePath, changes: Mapping[str, Any]) -> str:
    """Keeps comments and other values. Keys are found in any case, and mappings are merged."""
    editor = YAML()
    editor.Resolver = _AsTyped
    editor.preserve_quotes = True
    editor.width = 2**20
    if re.search(r"^\S.*\n +- ", text, re.MULTILINE):
        editor.indent(sequence=4, offset=2)
    try:
        document = editor.load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        message = "cannot be rewritten as it is. Use plain `name: value` lines, without tabs."
        raise InputError(path, message, mark and mark.line + 1) from error
    output = io.StringIO()
    if not isinstance(document, CommentedMap):
        # The library keeps comments only beside a key.
        output.write(f"{text.rstrip()}\n".lstrip())
        document = CommentedMap()
    _merge(document, changes)
    editor.dump(document, output)
    return output.getvalue()


def _merge(mapping: CommentedMap, changes: Mapping[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, Appended):
            if not isinstance(items := mapping.get(key), list):
                items = mapping[_node(key)] = [items] if items else []
            items.extend(map(_node, value))
            continue
        typed = next((other for other in mapping if fold_key(str(other)) == fold_key(key)), key)
        if isinstance(value, Mapping) and isinstance(mapping.get(typed), CommentedMap):
            _merge(mapping[typed], value)
        else:
            # New text would inherit the quotes of the text that it replaces, even for a number.
            mapping[typed] = None
            mapping[typed] = _node(value)


def _node(value: Any) -> Any:
    if isinstance(value, Mapping):
        return CommentedMap((key, _node(item)) for key, item in value.items())
    if isinstance(value, list):
        return [_node(item) for item in value]
    if isinstance(value, str) and to_yaml(value).startswith(("'", '"')):
        return DoubleQuotedScalarString(value)
    return None if value is None else str(value)
