"""The maximum and direction of another tool's numeric scores, which such tools seldom record."""

from collections.abc import Iterable
from typing import NamedTuple

from benchdb._core.reading.fields import fold_key
from benchdb._core.settings import Settings

UNKNOWN_SCALE = "the score has no known scale"
# A weighted sum can miss its bound in the last binary digits.
_ROUNDING = 1e-9


class Scale(NamedTuple):
    # None where it is not known.
    maximum: float | None
    is_lower_better: bool = False

    def points(self, value: float) -> float:
        """From 0 to the maximum, more being better. The value itself where there is no maximum."""
        if self.maximum is None:
            return value
        value = min(max(value, 0.0), self.maximum)
        return self.maximum - value if self.is_lower_better else value

    def score(self, value: float) -> float | None:
        return self.maximum and 100 * self.points(value) / self.maximum

    def remark(self, value: object) -> str | None:
        """For a criterion's evidence, where its points are not the value that the tool wrote."""
        is_turned = self.is_lower_better and self.maximum is not None
        return f"value: {value}, where lower is better" if is_turned else None


def scale_of(name: str, values: Iterable[float], settings: Settings) -> Scale:
    """The maximum is that in the settings, else 1, and unknown where a value does not fit it.

    Give all values of a job or log: a 1 beside a 7 is no full score.
    """
    maxima = settings.fields.section("max_scores")
    stated = maxima.number(name)
    if stated is not None and stated <= 0:
        raise maxima.error(name, f"`max_scores` gives {name} {stated:g}. Give a number above 0.")
    maximum, is_lower_better = stated or 1.0, lower_is_better(name, settings)
    # An error rate or a latency has no ceiling, so past a stated maximum it simply scores 0.
    is_open_ended = is_lower_better and stated is not None
    fits = all(
        value / maximum >= -_ROUNDING and (is_open_ended or value / maximum <= 1 + _ROUNDING)
        for value in values
    )
    return Scale(maximum if fits else None, is_lower_better)


def lower_is_better(name: str, settings: Settings) -> bool:
    return fold_key(name) in map(fold_key, settings.fields.names("lower_is_better"))


def out_of_range_message(name: str, values: Iterable[float]) -> str:
    ordered = sorted(values)
    return (
        f"`{name}` has no known scale (values from {ordered[0]:g} to {ordered[-1]:g}), so its runs "
        "keep their raw points and stay pending. If it runs from 0 to a maximum, state that in "
        f"benchdb.yml: `max_scores: {{{name}: MAXIMUM}}`, and list this folder under `folders`."
    )
