"""What a metric's values are out of. That is claimed only where it is sure."""

import json
import shlex
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from benchdb._core.metric_names import NameSense
from benchdb._core.metric_settings import Setting
from benchdb._core.records import Direction, Metric

# A weighted sum can miss its bound in the last binary digits.
_ROUNDING = 1e-6
# Marks out of 5, 10 and 20 are common, so only larger ones are taken for percentages.
_LARGEST_SMALL_SCALE = 20
Ends = tuple[float, float]
_UNSETTLED = "Until you say, no lead and no gate is settled."


class Measured(NamedTuple):
    """What one file holds of one metric, and what it states of it."""

    name: str
    is_main: bool = False
    better: Direction | None = None
    ends: Ends | None = None
    unit: str | None = None
    is_verdict: bool = False
    threshold: float | None = None
    values: int = 0
    low: float = 0.0
    high: float = 0.0
    # The median of the values above 0.
    typical: float = 0.0
    is_whole: bool = True
    # The share of those that are at most 1.
    small_share: float = 0.0
    # The largest value but for a few strays far beyond 1 or 100, where there are such.
    high_of_most: float | None = None
    # The only value far outside 0 to 1 or 0 to 100, where too few others show it to be a stray.
    odd_one: float | None = None


# What each file holds of one metric, with its path.
Files = Sequence[tuple[str, Measured]]


def measured(name: str, values: Sequence[float], stated: Metric | None) -> Measured:
    stated = stated or Metric(suite="", name=name)
    maximum = stated.maximum
    if maximum is None:
        maximum = 1 if stated.is_verdict else 100 if stated.unit == "%" else None
    minimum = stated.minimum or 0
    ends = (minimum, maximum) if maximum is not None and maximum > minimum else None
    said = (stated.is_main, stated.better, ends, stated.unit, stated.is_verdict, stated.threshold)
    if not values:
        return Measured(name, *said)
    above_zero = sorted(value for value in values if value > 0)
    typical = above_zero[(len(above_zero) - 1) // 2] if above_zero else 0.0
    is_whole = all(map(float.is_integer, map(float, values)))
    small_share = round(bisect_right(above_zero, 1) / (len(above_zero) or 1), 2)
    high_of_most = None
    for top, far in ((100, 150), (1, 10 if is_whole else 1.5)):
        within = bisect_right(above_zero, top + _ROUNDING)
        if 0.9 * len(above_zero) <= within < len(above_zero) and above_zero[within] > far:
            high_of_most = above_zero[within - 1]
    found = (min(values), max(values), typical, is_whole, small_share, high_of_most)
    odd_one = None if high_of_most else _odd_one(values, above_zero, is_whole)
    return Measured(name, *said, len(values), *found, odd_one)


def _odd_one(values: Sequence[float], above_zero: Sequence[float], is_whole: bool) -> float | None:
    """A slip of the finger, or the -1 that stands for no result."""
    if len(above_zero) < 2:
        return None
    if min(values) < 0:
        is_mark = not is_whole and above_zero[-1] <= 1
        return -1 if is_mark and {value for value in values if value < 0} == {-1} else None
    second, highest = above_zero[-2:]
    # Among few, a 3 beside zeros and ones is as likely a mark out of 5.
    is_past_one = second <= 1 and highest > (5 if is_whole else 1.5)
    is_past_100 = _LARGEST_SMALL_SCALE < second <= 100 and highest > 150
    return highest if len(values) > 2 and (is_past_one or is_past_100) else None


def scale_of(
    name: str, held: Files, setting: Setting, sense: NameSense
) -> tuple[Ends | None, str | None]:
    """The ends, or a question, or neither. A mistyped cell takes no other run's score away."""
    ends, question = _scale(name, held, setting, sense)
    if ends is None and sense.better == "higher":
        most = [(path, one._replace(high=one.high_of_most or one.high)) for path, one in held]
        if most != held and (ends := _scale(name, most, setting, sense)[0]):
            return ends, None
    return ends, question


def has_strays(one: Measured, maximum: float) -> bool:
    return one.high_of_most is not None and not one.ends and one.high > maximum + _ROUNDING


def _scale(
    name: str, held: Files, setting: Setting, sense: NameSense
) -> tuple[Ends | None, str | None]:
    """A file that states other ends than the widest is converted to those."""
    bare = [(path, one) for path, one in held if one.values and not one.ends]
    low = min((one.low for _, one in bare), default=0.0)
    high = max((one.high for _, one in bare), default=0.0)

    def fits(ends: Ends) -> bool:
        return not bare or (low >= ends[0] - _ROUNDING and high <= ends[1] + _ROUNDING)

    if "maximum" in setting:
        ends = setting.get("minimum", 0), setting["maximum"]
        # An error rate or a latency has no ceiling, so past a stated maximum it simply scores 0.
        if fits((ends[0], max(high, ends[1])) if sense.better == "lower" else ends):
            return ends, None
        return None, (
            f"`{name}` has values from {low:g} to {high:g}, outside the scale of {ends[0]:g} to "
            f"{ends[1]:g} that its settings give. Correct the values or the settings."
        )
    stated = [(path, one) for path, one in held if one.ends]
    if sense.is_quality and (question := _question(name, bare, stated, sense)):
        return None, question
    widest = max((one.ends for _, one in stated if one.ends), key=lambda e: e[::-1], default=None)
    if widest and fits(widest):
        return (widest[0], widest[1]), None
    if not bare or "minimum" in setting:
        return None, None
    if sense.unit == "%" and high > 1:
        return (0, 100) if fits((0, 100)) else None, None
    # What a file leads with or calls good is a share too, whatever its name.
    is_marked = any(one.is_main or one.better == "higher" for _, one in bare)
    is_share = sense.is_share or (is_marked and not sense.is_unbounded)
    if is_share and fits((0, 1)):
        return (0, 1), None
    is_large = high > _LARGEST_SMALL_SCALE and max(one.typical for _, one in bare) > 10
    is_percentage = is_share and sense.better == "higher" and is_large and fits((0, 100))
    return (0, 100) if is_percentage else None, None


def _question(name: str, bare: Files, stated: Files, sense: NameSense) -> str | None:
    """Where one file's values are too small for the scale that another's suggest."""
    for path, one in bare if sense.better == "higher" and not sense.is_unbounded else ():
        is_large, is_mostly_small = one.high > _LARGEST_SMALL_SCALE, one.small_share >= 0.75
        is_mixed = (is_large and one.small_share >= 0.25) or (is_mostly_small and one.high > 1.5)
        if (is_large and is_mostly_small) if one.is_whole else is_mixed:
            return (
                f"is `{name}` on one scale? In {path}, {one.small_share:.0%} of its values above 0 "
                f"are at most 1, yet others reach {one.high:g}. {_UNSETTLED} Correct the values, "
                f"or if they are right put {_maximum(name, one.high)} in benchdb.yml."
            )
        if one.odd_one is not None and sense.is_share:
            signed = as_setting(name, "minimum: -1, maximum: 1")
            ends = signed if one.odd_one < 0 else _maximum(name, one.high)
            return (
                f"is `{name}` on one scale? In {path}, {one.odd_one:g} lies far from all its other "
                f"values. {_UNSETTLED} Correct or empty it, or if it is right put {ends} in "
                "benchdb.yml."
            )
    # Zeros fit any scale, and so do a few whole numbers.
    telling = [(p, m) for p, m in bare if m.high > 0 and (m.values >= 5 or not m.is_whole)]
    if not telling or sense.is_unbounded:
        return None
    small_path, small = min(telling, key=lambda file: (file[1].high, file[0]))
    # A file that states its scale suggests values at the top of that.
    tops = [(p, m._replace(typical=m.ends[1], high=m.ends[1])) for p, m in stated if m.ends]
    large_path, large = max([*bare, *tops], key=lambda file: (file[1].typical, file[0]))
    is_mark = sense.better == "higher" and small.values >= 3
    if small.high <= 1 + _ROUNDING:
        is_apart = large.typical > (1.5 if is_mark and not small.is_whole else 10)
    else:
        is_apart = is_mark and small.high <= 10 and large.typical > max(20, 5 * small.high)
    if not is_apart:
        return None
    smaller = next(end for end in (1, 5, 10) if small.high <= end + _ROUNDING)
    return (
        f"is `{name}` on one scale? It reaches {small.high:g} in {small_path} and {large.high:g} "
        f"in {large_path}. {_UNSETTLED} If it is, put {_maximum(name, large.high)} in benchdb.yml. "
        "If not, correct the values or, for a table, run "
        f"`benchdb ingest {shlex.quote(small_path)} --set max_score={smaller}`."
    )


def _maximum(name: str, high: float) -> str:
    top = next((top for top in (5, 10, 100) if high <= top), high)
    return as_setting(name, f"maximum: {top:g}")


def as_setting(name: str, entry: str) -> str:
    key = name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
    return f"`metrics: {{{key}: {{{entry}}}}}`"
