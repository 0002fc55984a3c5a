"""Long values in Datasette's own tables. The whole one is in the tooltip, the CSV and the JSON."""

from markupsafe import Markup

_HASH_SHOWN = 8


def shown_briefly(column: str, value: object) -> Markup | None:
    """None leaves the value to Datasette."""
    if isinstance(value, float):
        brief = str(round(value, 2) if abs(value) >= 1 else float(f"{value:.3g}"))
    elif isinstance(value, str) and column.endswith("_hash") and len(value) > _HASH_SHOWN:
        brief = f"{value[:_HASH_SHOWN]}…"
    else:
        return None
    return (
        None if brief == str(value) else Markup('<span title="{}">{}</span>').format(value, brief)
    )
