"""Whether a verdict would survive a small error in one input."""

from dataclasses import dataclass
from decimal import Decimal

from benchdb._cards.weighted.applying import Outcome, evaluate
from benchdb._cards.weighted.rubric import Input, Value, Values, WeightedRubric


@dataclass(frozen=True, slots=True)
class InputChange:
    key: str
    before: Value
    after: Value
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Sensitivity:
    stamp: str
    tested: int
    deciding: tuple[InputChange, ...]


def measure_sensitivity(rubric: WeightedRubric, values: Values) -> Sensitivity:
    actual = evaluate(rubric, values)
    changes = [
        InputChange(
            item.key, values[item.key], after, evaluate(rubric, {**values, item.key: after})
        )
        for item in rubric.inputs()
        for after in _neighbours(item, values[item.key], rubric.sensitivity)
    ]
    deciding = tuple(change for change in changes if change.outcome.verdict != actual.verdict)
    if deciding:
        stamp = "fragile"
    else:
        # Nothing can lower the bottom band, so holding it is weaker evidence.
        stamp = "robust-at-floor" if actual.band == rubric.verdicts[-1] else "robust"
    return Sensitivity(stamp, len(changes), deciding)


def _neighbours(item: Input, value: Value, share: Decimal) -> list[Value]:
    if isinstance(value, bool):
        return [not value]
    step = Decimal(1) if item.type == "integer" else abs(value) * share
    return [item.clamp(value - step), item.clamp(value + step)]
