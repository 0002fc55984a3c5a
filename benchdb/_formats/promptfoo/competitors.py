"""The model and variant of each of promptfoo's columns: one provider with one prompt."""

from typing import Any, NamedTuple

from benchdb._core.reading.json_values import JsonObject, as_count, as_object, as_objects, as_text
from benchdb._core.settings import Settings
from benchdb._formats.names import shortened
from benchdb._formats.variants import digest, variant_of
from benchdb._formats.weights import model_name

_ANSWER_SETTINGS = ("temperature", "top_p", "reasoning", "reasoning_effort", "thinking")


class Column(NamedTuple):
    provider: str | None
    label: str | None
    prompt: str
    position: int | None


class Competitor(NamedTuple):
    model: str
    variant: str
    stack: dict[str, str]


def column_of(row: JsonObject) -> Column:
    provider, prompt = as_object(row.get("provider")), as_object(row.get("prompt"))
    return Column(
        as_text(provider.get("id")) or as_text(row.get("provider")),
        as_text(provider.get("label")),
        as_text(prompt.get("label")) or as_text(prompt.get("display")) or "",
        as_count(row.get("promptIdx")),
    )


def competitors(
    columns: set[Column], config: JsonObject, prompts: Any, settings: Settings
) -> dict[Column, Competitor]:
    """The configuration must have been through a Redactor."""
    providers, templates = _providers(config), dict(enumerate(as_objects(prompts)))
    found: dict[Column, Competitor] = {}
    namesakes: dict[tuple[Any, ...], int] = {}
    taken: set[tuple[str, str]] = set()
    for column in sorted(columns, key=lambda column: (column.position or 0, str(column))):
        number = namesakes[column[:3]] = namesakes.get(column[:3], -1) + 1
        fitting = [one for one in providers if _is_same(one, column, len(providers))]
        provider = fitting[min(number, len(fitting) - 1)] if fitting else {}
        name = column.provider or as_text(provider.get("id")) or "unknown"
        own = as_object(provider.get("config"))
        if (chosen := as_text(own.get("model"))) and chosen not in name:
            name = f"{name}:{chosen}"
        model = model_name(column.label or name, own, settings)
        # A label is the user's own name for a provider with its settings.
        arguments = {} if column.label else {key: own.get(key) for key in _ANSWER_SETTINGS}
        parts = (shortened(column.prompt), variant_of(arguments, settings.ignored_arguments))
        variant = " ".join(filter(None, parts))
        if (model, variant) in taken:
            variant = f"{variant} column={column.position}".strip()
        taken.add((model, variant))
        stack = {"provider": name} if column.label else {}
        template = templates.get(-1 if column.position is None else column.position, {}).get("raw")
        if template and template != column.prompt:
            stack["prompt"] = digest(template)[:8]
        found[column] = Competitor(model, variant, stack)
    return found


def _providers(config: JsonObject) -> list[JsonObject]:
    """Each is a name, a record with an `id`, or a record under its name."""
    given = config.get("providers")
    providers = []
    for one in given if isinstance(given, list) else [given]:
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
