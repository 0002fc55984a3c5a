"""The system of each of promptfoo's columns: one provider with one prompt."""

import re
from typing import Any, NamedTuple

from benchdb._core.reading.json_values import (
    JsonObject,
    as_count,
    as_list,
    as_object,
    as_objects,
    as_text,
    at,
)
from benchdb._core.settings import Settings
from benchdb._formats.names import shortened
from benchdb._formats.variants import digest, spelled
from benchdb._formats.weights import model_name

_ANSWER_SETTINGS = ("temperature", "top_p", "reasoning", "reasoning_effort", "thinking")
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
# A script or one of promptfoo's own strategies may only lead the talk with the column's provider.
_HOSTED_MODEL = re.compile(r"(?!(?:promptfoo|python|exec|golang|ruby):)[\w-]+:(?!//).+")


class Column(NamedTuple):
    provider: str | None
    label: str | None
    prompt: str
    position: int | None


class System(NamedTuple):
    model: str
    setup: str
    stack: dict[str, str]
    # Its prompt and settings, whether or not the other columns share them.
    description: str


def own_provider(row: JsonObject) -> JsonObject:
    """The one that a test names for itself, if any."""
    given = at(row, "testCase", "provider")
    return {"id": given} if isinstance(given, str) else as_object(given)


def column_of(row: JsonObject) -> Column:
    provider, prompt = as_object(row.get("provider")), as_object(row.get("prompt"))
    position, own = as_count(row.get("promptIdx")), own_provider(row)
    # The row names its column's provider even where another model answered.
    if own.get("id") != provider.get("id") and _HOSTED_MODEL.fullmatch(str(own.get("id"))):
        provider, position = own, None
    return Column(
        as_text(provider.get("id")) or as_text(row.get("provider")),
        as_text(provider.get("label")),
        as_text(prompt.get("label")) or as_text(prompt.get("display")) or "",
        position,
    )


def systems(
    columns: set[Column], config: JsonObject, prompts: Any, settings: Settings
) -> dict[Column, System]:
    """What differs between one model's columns is being compared, and makes the setup.

    What they share is a version, so that an edited prompt keeps its history. The configuration
    must have been through a Redactor.
    """
    providers, templates = _providers(config), dict(enumerate(as_objects(prompts)))
    described: dict[Column, tuple[str, dict[str, str], dict[str, str]]] = {}
    duplicates: dict[tuple[Any, ...], int] = {}
    for column in sorted(columns, key=lambda one: (one.position is None, one.position, str(one))):
        number = duplicates[column[:3]] = duplicates.get(column[:3], -1) + 1
        fitting = [one for one in providers if _is_same(one, column, len(providers))]
        provider = fitting[min(number, len(fitting) - 1)] if fitting else {}
        name = column.provider or as_text(provider.get("id")) or "unknown"
        own = as_object(provider.get("config"))
        if (chosen := _chosen_model(own)) and chosen not in name:
            name = f"{name}:{chosen}"
        model = model_name(column.label or name, own, settings)
        options = spelled(
            {key: own.get(key) for key in (*_ANSWER_SETTINGS, *_TOKEN_LIMITS)},
            settings.ignored_arguments,
        )
        stack = options | ({"provider": name} if column.label else {})
        template = templates.get(-1 if column.position is None else column.position, {}).get("raw")
        if template or column.prompt:
            stack["prompt"] = digest(template or column.prompt)[:8]
        # A label is the user's own name for a provider with its settings.
        fields = {"prompt": shortened(column.prompt)} | ({} if column.label else options)
        described[column] = model, fields, stack
    found: dict[Column, System] = {}
    taken: set[tuple[str, str]] = set()
    for column, (model, fields, stack) in described.items():
        own_columns = [others for name, others, _ in described.values() if name == model]
        parts = [
            f"{name}={value}"
            for name, value in fields.items()
            if any(others.get(name) != value for others in own_columns)
        ]
        words = [
            fields["prompt"],
            *(f"{k}={v}" for k, v in fields.items() if k in _ANSWER_SETTINGS),
        ]
        words += [part for part in parts if part.startswith(_TOKEN_LIMITS)]
        if (model, ", ".join(parts)) in taken and column.position is not None:
            for each in (parts, words):
                each.append(f"column={column.position}")
        found[column] = System(model, ", ".join(parts), stack, " ".join(filter(None, words)))
        taken.add(found[column][:2])
    return found


def _chosen_model(options: JsonObject) -> str | None:
    """An address or a script may serve many models."""
    places = (as_object(options.get("body")), as_object(options.get("passthrough")), options)
    names = (place.get(key) for place in places for key in ("model", "modelName", "model_name"))
    return next(filter(None, map(as_text, names)), None)


def _providers(config: JsonObject) -> list[JsonObject]:
    """Each is a name, a record with an `id`, or a record under its name."""
    providers = []
    for one in as_list(config.get("providers")):
        if isinstance(one, str):
            providers.append({"id": one})
        elif isinstance(one, dict) and "id" not in one and len(one) == 1:
            ((name, options),) = one.items()
            providers.append({"id": name, **as_object(options)})
        elif isinstance(one, dict):
            providers.append(one)
    return providers


def _is_same(provider: JsonObject, column: Column, provider_count: int) -> bool:
    if column.provider is None:
        return provider_count == 1
    if column.label:
        return provider.get("label") == column.label
    # A row may drop a part of the id, as `openai:chat:x` becomes `openai:x`.
    named, used = str(provider.get("id")).split(":"), column.provider.split(":")
    return not provider.get("label") and named[-1] == used[-1] and set(used) <= set(named)
