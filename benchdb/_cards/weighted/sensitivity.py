"""Whether a verdict would survive a small error in one input."""

from decimal import Decimal
from typing import Any

from benchdb._cards.weighted.applying import evaluate
from benchdb._cards.weighted.rubric import Input, Value, Values, WeightedRubric, as_json


def measure_sensitivity(rubric: WeightedRubric, values: Values) -> dict[str, Any]:
    """As the scorecard holds it."""
    actual = evaluate(rubric, values)
    changes = [
        {
            "input": item.key,
            "from": as_json(values[item.key]),
            "to": as_json(after),
            **evaluate(rubric, {**values, item.key: after}).summary(),
        }
        for item in rubric.inputs()
        for after in _neighbours(item, values[item.key], rubric.sensitivity)
    ]
    deciding = [change for change in changes if change["verdict"] != actual.verdict]
    if deciding:
        stamp = "fragile"
    else:
        # Nothing can lower the bottom band, so holding it is weaker evidence.
        stamp = "robust-at-floor" if actual.band == rubric.verdicts[-1] else "robust"
    return {"stamp": stamp, "tested": len(changes), "deciding": deciding}


def _neighbours(item: Input, value: Value, share: Decimal) -> list[Value]:
    if isinstance(value, bool):
        return [not value]
    step = Decimal(1) if item.type == "integer" else abs(value) * share
    return [item.clamp(value - step), item.clamp(value + step)]
