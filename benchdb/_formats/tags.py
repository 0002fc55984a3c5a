"""Turns the categories that another tool recorded of a task into tags."""

from collections.abc import Iterable, Mapping
from typing import Any

from benchdb._core.reading.fields import fold_key
from benchdb._core.reading.json_values import as_list

_PLAIN = frozenset({"tags", "keywords"})
_CATEGORIES = {
    **{name: name for name in ("category", "difficulty", "domain", "level", "subcategory")},
    **{name: name for name in ("subdomain", "subject", "topic")},
    "categories": "category",
    "tasktype": "task_type",
}
_LONGEST_TAG = 80


def tags_among(fields: Mapping[str, Any], declared: Iterable[str] = ()) -> list[str]:
    """Such as "shell" and "difficulty:hard". declared names more fields that are categories."""
    names = {**{fold_key(name): name for name in declared}, **_CATEGORIES}
    tags = []
    for field, value in fields.items():
        key = fold_key(field)
        if key in _PLAIN:
            tags += _labels(value)
        elif key in names:
            tags += [f"{names[key]}:{label}" for label in _labels(value)]
    return tags


def _labels(value: Any) -> list[str]:
    labels = (str(item).strip() for item in as_list(value) if isinstance(item, str | int))
    return [label for label in labels if 0 < len(label) <= _LONGEST_TAG and "\n" not in label]
