"""The smallest changes that would lift each dimension."""

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from benchdb._cards.weighted.applying import checklist_score, evaluate
from benchdb._cards.weighted.rubric import (
    Bound,
    Dimension,
    Input,
    Value,
    Values,
    WeightedRubric,
    When,
    as_json,
    show,
)

# What each input, by key, must become.
_Targets = dict[str, bool | Bound]


def find_fixes(rubric: WeightedRubric, values: Values) -> list[dict[str, Any]]:
    """As the scorecard holds them, largest gain first. A fix needs all of its changes."""
    actual = evaluate(rubric, values)
    inputs = {item.key: item for item in rubric.inputs()}
    fixes: list[dict[str, Any]] = []
    for dimension in rubric.dimensions:
        score = actual.scores[dimension.name]
        for targets in _ways_up(rubric, dimension, values, score):
            changed = {key: _nearest(inputs[key], target) for key, target in targets.items()}
            outcome = evaluate(rubric, {**values, **changed})
            if (lifted := outcome.scores[dimension.name]) > score:
                fix = {"dimension": dimension.name, "changes": _describe(targets, inputs, values)}
                fixes.append({**fix, "score": as_json(lifted), **outcome.summary()})
    return sorted(fixes, key=lambda fix: -fix["total"])


def _ways_up(
    rubric: WeightedRubric, dimension: Dimension, values: Values, score: Decimal
) -> Iterator[_Targets]:
    """Whatever holds the score where it is must all give way at once."""
    targets: _Targets = {}
    for table in dimension.tables:
        row = table.thresholds.row_of(values[table.key])
        if table.scores[row] == score and row > 0:
            targets[table.key] = table.thresholds.bounds[row - 1]
    for cap in dimension.caps:
        if cap.score == score and cap.when.holds(values):
            targets = _release(cap.when) | targets
    if dimension.checklist and checklist_score(rubric, dimension, values) == score:
        unmet = (item.key for item in dimension.checklist if not values[item.key])
        yield from ({key: True} | targets for key in unmet)
    else:
        yield targets


def _release(when: When) -> _Targets:
    """Undoes one condition: a yes-or-no one if possible, as that names a thing to mend."""
    condition = min(when, key=lambda each: not isinstance(each.expected, bool))
    expected = condition.expected
    return {condition.key: not expected if isinstance(expected, bool) else expected.opposite()}


def _nearest(item: Input, target: bool | Bound) -> Value:
    if isinstance(target, bool):
        return target
    limit = target.limit
    if item.type == "integer":
        whole = Decimal(math.floor(limit) if target.is_upper else math.ceil(limit))
        candidates = [whole, whole - 1, whole + 1]
    else:
        candidates = [limit, limit.next_minus(), limit.next_plus()]
    return item.clamp(next(filter(target.holds, candidates)))


def _describe(targets: _Targets, inputs: Mapping[str, Input], values: Values) -> list[str]:
    changes = []
    for key, target in targets.items():
        item = inputs[key]
        if isinstance(target, bool):
            change = f"make {item.name} {show(target)}"
        else:
            side = "to " if target.relation in ("up_to", "from") else "to a value "
            change = f"bring {item.name} from {show(values[key])} {side}{target}"
        changes.append(f"{change} ({item.description})" if item.description else change)
    return changes
