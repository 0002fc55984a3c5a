"""Decides each metric's scale and direction, and the main metric, from all of a suite's files.

The settings come first, then what the files state, then names and values.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from benchdb._core.grouping import grouped
from benchdb._core.metric_names import NameSense, sense_of
from benchdb._core.metric_scales import Ends, Files, Measured, as_setting, has_strays, scale_of
from benchdb._core.metric_settings import Setting
from benchdb._core.metrics import RESOURCES, SuiteMetric

# Stands for the total of points, whose name depends on the suite's other metrics.
TOTAL = ""
_TOLERANCE = 0.05
_USAGE_TOLERANCE = 0.2
_Held = Sequence[Measured]
_Value = TypeVar("_Value")


class Rule(NamedTuple):
    """How one file's runs get their measurements and scores."""

    main: str | None
    # The values of the main metric that score 0 and 100.
    worst_and_best: Ends | None
    # The name of the metric that a run's points give, or its own main metric.
    total: str | None
    # Metrics that are put on the suite's scale: the name, and the ends before and after.
    conversions: Sequence[tuple[str, Ends, Ends]]
    # The file's main metrics, with their worst and best, where the total is each run's own.
    pooled: Mapping[str, Ends | None]
    # Metrics whose values beyond this maximum count as missing.
    strays: Mapping[str, float]
    # From the file's spelling of a metric to the suite's, which the other fields use.
    renamed: Mapping[str, str]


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
    by_name = grouped(((path, one) for path, held in files for one in held), lambda p: p[1].name)
    has_points = by_name.pop(TOTAL, None) is not None
    own = set(by_name)
    by_name.update({one.name: [("", one)] for one in added if one.name not in own})
    metrics = {name: _metric(suite, name, held, setting_of(name)) for name, held in by_name.items()}
    total = next(name for name in ("score", "total", "total score", "points") if name not in kept)
    stated = [[one.name for one in held if one.is_main] for _, held in files]
    mains = {name for names in stated for name in names}
    # Where files lead with different verdicts, each file's own is the score.
    leading = [held for _, held in files if any(one.is_main for one in held)]
    in_all = sorted(mains.intersection(*({one.name for one in held} for held in leading)) - {TOTAL})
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
    sole = (one.name for one in held if folded.count(one.name.casefold()) == 1)
    return {name: kept[name.casefold()] for name in sole if name != kept[name.casefold()]}


def _rule(
    held: _Held, metrics: Mapping[str, SuiteMetric], main: str | None, total: str, is_pooled: bool
) -> Rule:
    conversions, pooled, strays = [], {}, {}
    for one in (one for one in held if one.name != TOTAL):
        metric = metrics[one.name]
        if metric.minimum is not None and metric.maximum is not None:
            ends = metric.minimum, metric.maximum
            if one.ends and tuple(one.ends) != ends:
                conversions.append((one.name, one.ends, ends))
            if metric.better == "higher" and has_strays(one, metric.maximum):
                strays[one.name] = metric.maximum
        if is_pooled and one.is_main:
            pooled[one.name] = metric.worst_and_best
    has_total = bool(pooled) or any(one.name == TOTAL for one in held)
    worst_and_best = None if main is None else metrics[main].worst_and_best
    return Rule(main, worst_and_best, total if has_total else None, conversions, pooled, strays, {})


def _metric(suite: str, name: str, held: Files, setting: Setting) -> SuiteMetric:
    sense, files = sense_of(name), [one for _, one in held]
    # A flag such as `fast_latency` is no time.
    are_flags = all(one.is_verdict or (one.is_whole and one.ends == (0, 1)) for one in files)
    if files and are_flags and sense.better == "lower" and not sense.is_quality:
        sense = NameSense()
    stated = {one.better for one in files} - {None}
    better = setting.get("better") or _only(stated)
    if not (better or stated):
        better = sense.better or ("higher" if any(one.is_main for one in files) else None)
    unit = setting.get("unit") or _only(one.unit for one in files)
    unit = unit or RESOURCES.get(name, sense.unit)
    sense = sense._replace(better=better, unit=unit)
    ends, question = scale_of(name, held, setting, sense)
    if not (ends or question) and better == "higher":
        question = _overshoot(name, held, setting, sense)
    if better is None and stated:
        question = (
            f"files disagree on whether `{name}` should be high or low. Say which in benchdb.yml: "
            f"{as_setting(name, 'better: higher')} or {as_setting(name, 'better: lower')}."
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
        # A column that is called a percentage often holds shares.
        unit=None if unit == "%" and not (ends and ends[1] == 100) else unit,
        is_verdict=is_binary and ends == (0, 1),
        is_quality=is_quality,
        threshold=_only(one.threshold for one in files),
        floor=_limit(setting.get("floor"), ends),
        ceiling=_limit(setting.get("ceiling"), ends),
        tolerance=None if is_of_base else move * (width or 0) / 100 if is_share else move,
        tolerance_share=move / 100 if is_of_base else None,
        question=question,
    )


def _overshoot(name: str, held: Files, setting: Setting, sense: NameSense) -> str | None:
    """The question, where values just past 1 or 100 are all that costs the others their scale."""
    bare = [(path, one) for path, one in held if one.values and not one.ends]
    if not bare:
        return None
    path, highest = max(bare, key=lambda file: (file[1].high, file[0]))
    values = sum(one.values for _, one in bare)
    for top in (1, 100):
        is_near = top < highest.high <= 1.5 * top
        within = sum(one.values for _, one in bare if one.typical <= top)
        capped = [(p, one._replace(high=min(one.high, top))) for p, one in held]
        if is_near and 2 * within > values and scale_of(name, capped, setting, sense)[0]:
            setting_text = as_setting(name, f"maximum: {highest.high:g}")
            return (
                f"is `{name}` on one scale? Most of its values are at most {top}, yet {path} has "
                f"{highest.high:g}. Until you say, no lead and no gate is settled. Correct or "
                f"empty it, or if it is right put {setting_text} in benchdb.yml, or its true "
                "maximum."
            )
    return None


def _limit(typed: tuple[float, bool] | None, ends: Ends | None) -> float | None:
    if typed is None:
        return None
    amount, is_share = typed
    return ends[0] + amount * (ends[1] - ends[0]) / 100 if is_share and ends else amount


def _only(values: Iterable[_Value | None]) -> _Value | None:
    distinct = {value for value in values if value is not None}
    return distinct.pop() if len(distinct) == 1 else None
