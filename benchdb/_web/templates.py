"""The pages' templates, which a team can replace through Datasette's `--template-dir`."""

from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import jinja2

from benchdb._output.standings import CARD_HEALTH, caveats, long_ago
from benchdb._web.components import display

_OURS = jinja2.FileSystemLoader(Path(__file__).with_name("html"))
_ENVIRONMENTS: WeakKeyDictionary[Any, jinja2.Environment] = WeakKeyDictionary()


def _environment(*overrides: jinja2.BaseLoader) -> jinja2.Environment:
    """Not Datasette's own, which is asynchronous: pages render inside their transaction."""
    defaults = jinja2.PrefixLoader({"default": _OURS}, delimiter=":")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*overrides, _OURS, defaults]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(display.FILTERS)
    environment.globals.update(HEALTH=CARD_HEALTH, long_ago=long_ago, mixtures=caveats)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


_PLAIN = _environment()


def follow(datasette: Any, loader: jinja2.BaseLoader) -> None:
    """Prefers what Datasette's loader finds under benchdb/. "default:NAME" is always ours."""
    own = {name for name in loader.list_templates() if name.startswith("benchdb/")}

    def find(name: str) -> str | None:
        path = f"benchdb/{name}"
        return loader.get_source(_PLAIN, path)[0] if path in own else None

    if own:
        _ENVIRONMENTS[datasette] = _environment(jinja2.FunctionLoader(find))


def render(datasette: Any, name: str, values: dict[str, Any]) -> str:
    return _ENVIRONMENTS.get(datasette, _PLAIN).get_template(f"{name}.html").render(values)
