"""Decides each metric's scale and direction, and the main metric, from all of a suite's files.

The settings come first, then what the files state, then names and values. A scale is claimed only
where it is sure, since a mean, a rank and a paired test need none.
"""

import json
import shlex
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from benchdb._core.metric_names import NameSense, sense_of
from benchdb._core.metric_settings import Setting
from benchdb._core.metrics import RESOURCES, SuiteMetric
from benchdb._core.records import Direction, Metric

# Stands for the total of points, whose name depends on the suite's other metrics.
TOTAL = ""
_TOLERANCE = 0.05
_USAGE_TOLERANCE = 0.2
# A weighted sum can miss its bound in the last binary digits.
_ROUNDING = 1e-6
# Marks out of 5, 10 and 20 are common, so only larger ones are taken for percentages.
_LARGEST_SMALL_SCALE = 20
_Ends = tuple[float, float]
_UNSETTLED = "Until you say, no lead and no gate is settled."
_Value = TypeVar("_Value")


class Measured(NamedTuple):
    """What one file holds of one metric, and what it states of it."""

    name: str
    is_main: bool = False
    better: Direction | None = None
    ends: _Ends | None = None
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


class Rule(NamedTuple):
    """How one file's runs get their measurements and scores."""

    main: str | None
    # The values of the main metric that score 0 and 100.
    worst_and_best: _Ends | None
    # The name of the metric that a run's points give, or its own main metric.
    total: str | None
    # Metrics that are put on the suite's scale: the name, and the ends before and after.
    conversions: Sequence[tuple[str, _Ends, _Ends]]
    # The file's main metrics, with their worst and best, where the total is each run's own.
    pooled: Mapping[str, _Ends | None]
    # From the file's spelling of a metric to the suite's, which the other fields use.
    renamed: Mapping[str, str]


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
    return Measured(
        name, *said, len(values), min(values), max(values), typical, is_whole, small_share
    )


def decide(
    suite: str,
    files: Sequence[tuple[str, Sequence[Measured]]],
    setting_of: Callable[[str], Setting],
    added: Iterable[Measured] = (),
) -> tuple[list[SuiteMetric], list[Rule]]:
    """The suite's metrics, and a rule for each of the files, which come with their paths.

    added are metrics that no file need hold, such as a reviewer's. They displace no main metric.
    """
    # `Score` and `score` are one metric. Lower case sorts last, and is the spelling that is kept.
    spellings = sorted({one.name for _, held in files for one in held})
    kept = {name.casefold(): name for name in spellings}
    renamed = [_renamed(held, kept) for _, held in files]
    files = [
        (path, [one._replace(name=names.get(one.name, one.name)) for one in held])
        for (path, held), names in zip(files, renamed, strict=True)
    ]
    by_name: defaultdict[str, list[tuple[str, Measured]]] = defaultdict(list)
    for path, held in files:
        for one in held:
            by_name[one.name].append((path, one))
    has_points = by_name.pop(TOTAL, None) is not None
    own = set(by_name)
    by_name.update({one.name: [("", one)] for one in added if one.name not in own})
    metrics = {name: _metric(suite, name, held, setting_of(name)) for name, held in by_name.items()}
    total = next(name for name in ("score", "total", "total score", "points") if name not in kept)
    stated = [[one.name for one in held if one.is_main] for _, held in files]
    mains = {name for names in stated for name in names}
    # Where files lead with different verdicts, each file's own is the score.
    in_all = sorted(name for name in mains if len(by_name.get(name, ())) == len(files))
    in_all = in_all if max(map(len, stated), default=0) == 1 else []
    is_scaled = has_points or any(metrics[name].worst_and_best for name in mains)
    is_pooled = len(mains) > 1 and is_scaled and not in_all
    if has_points or is_pooled:
        fixed = {"better": "higher", "minimum": 0, "maximum": 100}
        questions = (metrics[name].question for name in sorted(mains - {TOTAL}) if is_pooled)
        metric = _metric(suite, total, [], setting_of(total) | fixed)
        metrics[total] = replace(metric, question=next(filter(None, questions), None))
    quality = [name for name, one in metrics.items() if one.is_quality]
    named = [name for name in metrics if setting_of(name).get("main")]
    candidates = (
        [max(named, key=lambda name: (setting_of(name)["main"], name))] if named else [],
        [total] if is_pooled else in_all[:1] or [name or total for name in mains],
        [name for name in quality if name in own or name == total] or quality,
    )
    chosen = next(filter(None, candidates), [])
    main = chosen[0] if len(chosen) == 1 and setting_of(chosen[0]).get("main", True) else None
    if main is not None:
        metrics[main] = replace(metrics[main], is_main=True)
    rules = [_rule(held, metrics, main, total, is_pooled) for _, held in files]
    rules = [rule._replace(renamed=names) for rule, names in zip(rules, renamed, strict=True)]
    return list(metrics.values()), rules


def _renamed(held: Sequence[Measured], kept: Mapping[str, str]) -> dict[str, str]:
    """A file that has both spellings means two things by them."""
    folded = [one.name.casefold() for one in held]
    pairs = (
        (one.name, kept[key])
        for one, key in zip(held, folded, strict=True)
        if folded.count(key) == 1
    )
    return {name: other for name, other in pairs if name != other}


def _rule(
    held: Sequence[Measured],
    metrics: Mapping[str, SuiteMetric],
    main: str | None,
    total: str,
    is_pooled: bool,
) -> Rule:
    conversions, pooled = [], {}
    for one in (one for one in held if one.name != TOTAL):
        metric = metrics[one.name]
        if metric.minimum is not None and metric.maximum is not None:
            ends = metric.minimum, metric.maximum
            if one.ends and tuple(one.ends) != ends:
                conversions.append((one.name, one.ends, ends))
        if is_pooled and one.is_main:
            pooled[one.name] = metric.worst_and_best
    has_total = bool(pooled) or any(one.name == TOTAL for one in held)
    worst_and_best = None if main is None else metrics[main].worst_and_best
    return Rule(main, worst_and_best, total if has_total else None, conversions, pooled, {})


def _metric(
    suite: str, name: str, held: Sequence[tuple[str, Measured]], setting: Setting
) -> SuiteMetric:
    sense, files = sense_of(name), [one for _, one in held]
    stated = {one.better for one in files} - {None}
    better = setting.get("better") or _only(stated)
    if not (better or stated):
        better = sense.better or ("higher" if any(one.is_main for one in files) else None)
    unit = (
        setting.get("unit") or _only(one.unit for one in files) or RESOURCES.get(name, sense.unit)
    )
    ends, question = _scale(name, held, setting, sense._replace(better=better, unit=unit))
    if better is None and stated:
        question = (
            f"files disagree on whether `{name}` should be high or low. Say which in benchdb.yml: "
            f"{_answer(name, 'better: higher')} or {_answer(name, 'better: lower')}."
        )
    is_binary = all(one.is_verdict or (one.is_whole and not one.ends) for one in files)
    is_quality = sense.is_quality or (bool(files) and all(one.is_verdict for one in files))
    width = ends and ends[1] - ends[0]
    default = 100 * (_TOLERANCE if is_quality else _USAGE_TOLERANCE)
    move, is_share = setting.get("tolerance", (default, True))
    is_of_base = is_share and not (width and is_quality)
    return SuiteMetric(
        suite=suite,
        metric=name,
        better=better,
        minimum=ends and ends[0],
        maximum=ends and ends[1],
        unit=unit,
        is_verdict=is_binary and ends == (0, 1),
        is_quality=is_quality,
        threshold=_only(one.threshold for one in files),
        floor=_limit(setting.get("floor"), ends),
        ceiling=_limit(setting.get("ceiling"), ends),
        tolerance=None if is_of_base else move * (width or 0) / 100 if is_share else move,
        tolerance_share=move / 100 if is_of_base else None,
        question=question,
    )


def _scale(
    name: str, held: Sequence[tuple[str, Measured]], setting: Setting, sense: NameSense
) -> tuple[_Ends | None, str | None]:
    """The ends, or a question, or neither. A file that states other ends is converted."""
    bare = [(path, one) for path, one in held if one.values and not one.ends]
    low = min((one.low for _, one in bare), default=0.0)
    high = max((one.high for _, one in bare), default=0.0)

    def fits(ends: _Ends) -> bool:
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
    if sense.unit == "%":
        # A column that is called a percentage often holds shares.
        return (0, 100) if fits((0, 100)) and high > 1 else None, None
    # So is what a file leads with or calls good, whatever its name.
    is_marked = any(one.is_main or one.better == "higher" for _, one in bare)
    is_share = sense.is_share or (is_marked and not sense.is_unbounded)
    if is_share and fits((0, 1)):
        return (0, 1), None
    is_large = high > _LARGEST_SMALL_SCALE and max(one.typical for _, one in bare) > 10
    is_percentage = is_share and sense.better == "higher" and is_large and fits((0, 100))
    return (0, 100) if is_percentage else None, None


def _question(
    name: str,
    bare: Sequence[tuple[str, Measured]],
    stated: Sequence[tuple[str, Measured]],
    sense: NameSense,
) -> str | None:
    """Where one file's values are too small for the scale that another's suggest."""
    for path, one in bare if sense.better == "higher" and not sense.is_unbounded else ():
        if one.high > _LARGEST_SMALL_SCALE and one.small_share >= (0.75 if one.is_whole else 0.25):
            return (
                f"is `{name}` on one scale? In {path}, {one.small_share:.0%} of its values above 0 "
                f"are at most 1, yet others reach {one.high:g}. {_UNSETTLED} Correct the values, "
                f"or if they are right put {_maximum(name, one.high)} in benchdb.yml."
            )
    # Zeros fit any scale, and so do a few whole numbers.
    telling = [
        (p, one) for p, one in bare if one.high > 0 and (one.values >= 5 or not one.is_whole)
    ]
    if not telling or sense.is_unbounded:
        return None
    small_path, small = min(telling, key=lambda file: (file[1].high, file[0]))
    # A file that states its scale suggests values at the top of that.
    tops = [
        (p, one._replace(typical=one.ends[1], high=one.ends[1])) for p, one in stated if one.ends
    ]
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
    return _answer(name, f"maximum: {next((top for top in (5, 10, 100) if high <= top), high):g}")


def _answer(name: str, entry: str) -> str:
    key = name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
    return f"`metrics: {{{key}: {{{entry}}}}}`"


def _limit(typed: tuple[float, bool] | None, ends: _Ends | None) -> float | None:
    if typed is None:
        return None
    amount, is_share = typed
    return ends[0] + amount * (ends[1] - ends[0]) / 100 if is_share and ends else amount


def _only(values: Iterable[_Value | None]) -> _Value | None:
    distinct = {value for value in values if value is not None}
    return distinct.pop() if len(distinct) == 1 else None
