"""Card versions and reported figures, as one unit gave them."""

import dataclasses
from dataclasses import dataclass

from benchdb._core.records import CardVersion, ReportedFigure, rubric_shape
from benchdb._store.values import as_json, storable, stored_name, timestamp

_RUBRIC_FIELDS = ("name", "kind", "description", "max_points", "weight")


@dataclass(slots=True)
class Statement:
    kind: str
    suite: str
    card: str | None
    content: str


def card_statement(version: CardVersion, path: str | None) -> Statement:
    rubric = [{field: getattr(row, field) for field in _RUBRIC_FIELDS} for row in version.rubric]
    tags = sorted({stored_name(tag) for tag in version.tags})
    content = {
        "label": version.label,
        "card_hash": version.card_hash,
        "prompt_hash": version.prompt_hash,
        "rubric_hash": version.rubric_hash,
        "rubric_shape": rubric_shape(version.rubric) or None,
        "is_current": version.is_current,
        "title": version.title,
        "prompt": version.prompt,
        "rubric": as_json(rubric) if rubric else None,
        "path": path,
        "commit": version.commit,
        "committed_at": timestamp(version.committed_at),
        "traits": as_json([tags, version.cluster]) if tags or version.cluster else None,
        "group": version.group and stored_name(version.group),
        "details": as_json(dict(version.details)) if version.details else None,
    }
    content = {key: storable(v) if isinstance(v, str) else v for key, v in content.items()}
    return Statement(
        "card_version", stored_name(version.suite), stored_name(version.card), as_json(content)
    )


def figure_statement(figure: ReportedFigure) -> Statement:
    content = dataclasses.asdict(figure) | {"started_at": timestamp(figure.started_at)}
    content = {key: stored_name(v) if isinstance(v, str) else v for key, v in content.items()}
    return Statement("figure", stored_name(figure.suite), None, as_json(content))
