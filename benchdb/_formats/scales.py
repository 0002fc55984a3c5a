"""The maximum of another tool's numeric scores, which neither Harbor nor Inspect records."""

from collections.abc import Iterable

from benchdb._core.settings import Settings

UNKNOWN_SCALE = "the score has no known scale"
# A weighted sum can miss its bound in the last binary digits.
_ROUNDING = 1e-9


def maximum_of(name: str, values: Iterable[float], settings: Settings) -> float | None:
    """The maximum from the settings, else 1. None where one of the values does not fit it.

    Give all values of a job or log: a 1 beside a 7 is no full score.
    """
    maxima = settings.fields.section("max_scores")
    maximum = maxima.number(name)
    if maximum is None:
        maximum = 1.0
    elif maximum <= 0:
        raise maxima.error(name, f"`max_scores` gives {name} {maximum:g}. Give a number above 0.")
    fits = all(-_ROUNDING <= value / maximum <= 1 + _ROUNDING for value in values)
    return maximum if fits else None


def within(points: float, maximum: float | None) -> float:
    return points if maximum is None else min(max(points, 0.0), maximum)


def out_of_range_message(name: str, values: Iterable[float]) -> str:
    ordered = sorted(values)
    return (
        f"`{name}` has no known scale (values from {ordered[0]:g} to {ordered[-1]:g}), so its runs "
        "keep their raw points and stay pending. If it runs from 0 to a maximum, state that in "
        f"benchdb.yml: `max_scores: {{{name}: MAXIMUM}}`, and list this folder under `folders`."
    )
