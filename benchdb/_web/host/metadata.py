"""Hands metadata.yml to Datasette, under the names that our databases really have."""

import copy
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import yaml

from benchdb._core.errors import InputError

_IN_WHEEL = Path(__file__).parents[1] / "metadata.yml"
_IN_CHECKOUT = Path(__file__).parents[3] / "metadata.yml"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# Datasette merges the user's metadata into what it is given, so each instance gets its own copy.
_COPIES: WeakKeyDictionary[Any, dict[tuple[str, ...], dict[str, Any]]] = WeakKeyDictionary()


def read_metadata(path: Path) -> dict[str, Any]:
    """A Datasette metadata file, in YAML or JSON."""
    try:
        metadata = yaml.load(path.read_bytes(), _LOADER)
    except yaml.YAMLError as error:
        raise InputError(path, f"This is not valid YAML or JSON: {error}") from error
    if not isinstance(metadata, dict):
        raise InputError(path, "Expected Datasette metadata, such as `title: Our benchmarks`.")
    return metadata


@cache
def _packaged() -> dict[str, Any]:
    return read_metadata(_IN_WHEEL if _IN_WHEEL.exists() else _IN_CHECKOUT)


def database_section() -> dict[str, Any]:
    section: dict[str, Any] = _packaged()["databases"]["results"]
    return section


class _WithoutRules(dict[str, Any]):
    """The answer for the key "tables", which Datasette asks for to find facets.

    It also asks at each permission check, and then takes a deep copy. Ours holds no rule, so the
    copy is empty: that is quicker, and hides none of the rules in a user's top-level "tables".
    """

    def __deepcopy__(self, memo: object) -> dict[str, Any]:
        return {}


def metadata_for(
    datasette: Any, key: str | None, names: tuple[str, ...], *, is_whole_site: bool
) -> dict[str, Any]:
    copies = _COPIES.setdefault(datasette, {})
    if names not in copies:
        databases = {name: copy.deepcopy(database_section()) for name in names}
        copies[names] = {**(_packaged() if is_whole_site else {}), "databases": databases}
    return _WithoutRules(copies[names]) if key == "tables" else copies[names]
