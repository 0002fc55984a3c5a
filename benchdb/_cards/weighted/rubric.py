"""A weighted rubric, as data.

Numbers are decimals, so that a value typed on a threshold lies on it and 2.995 rounds up.
"""

import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from benchdb._core.records import Criterion

Value = bool | Decimal
# By key: "dimension.input" for an input, and "dimension" for a dimension's score.
Values = Mapping[str, Value]

RELATIONS = {"up_to": operator.le, "below": operator.lt, "from": operator.ge, "above": operator.gt}


def exact(number: float) -> Decimal:
    """The number as it was typed: 0.1, and not the binary fraction nearest to it."""
    return Decimal(repr(number))


def weighted_total(weighted_scores: Iterable[tuple[Decimal, Decimal]]) -> Decimal:
    """The sum of weight times score, to two decimals. A half rounds up."""
    exact = sum((weight * score for weight, score in weighted_scores), Decimal(0))
    return exact.quantize(Decimal("0.01"), ROUND_HALF_UP)


def show(value: Value) -> str:
    """A value with all of its digits: a rounded one could seem to lie beyond a threshold."""
    return str(value).lower() if isinstance(value, bool) else repr(as_json(value))


def as_json(value: Value) -> bool | int | float:
    if isinstance(value, bool):
        return value
    return int(value) if value == int(value) and abs(value) < 10**15 else float(value)


@dataclass(frozen=True, slots=True)
class Bound:
    """One side of a threshold."""

    relation: str
    limit: Decimal

    def holds(self, value: Value) -> bool:
        return bool(RELATIONS[self.relation](value, self.limit))

    @property
    def is_upper(self) -> bool:
        return self.relation in ("up_to", "below")

    def opposite(self) -> "Bound":
        opposites = {"up_to": "above", "above": "up_to", "below": "from", "from": "below"}
        return Bound(opposites[self.relation], self.limit)

    def __str__(self) -> str:
        words = {"up_to": "at most", "from": "at least"}.get(self.relation, self.relation)
        return f"{words} {show(self.limit)}"


@dataclass(frozen=True, slots=True)
class Condition:
    """A test of one input, or of one dimension's score."""

    key: str
    expected: bool | Bound

    def holds(self, values: Values) -> bool:
        value = values[self.key]
        if isinstance(self.expected, bool):
            return value == self.expected
        return self.expected.holds(value)

    def explain(self, values: Values) -> str:
        name = self.key.rpartition(".")[2]
        fact = f"{name} is {show(values[self.key])}"
        return fact if isinstance(self.expected, bool) else f"{fact} ({self.expected})"


class When(tuple[Condition, ...]):
    """Conditions that must all hold."""

    def holds(self, values: Values) -> bool:
        return all(condition.holds(values) for condition in self)

    def explain(self, values: Values) -> str:
        return " and ".join(condition.explain(values) for condition in self)


@dataclass(frozen=True, slots=True, kw_only=True)
class Input:
    """One fact that the evidence must state."""

    key: str
    name: str
    # boolean, integer or number.
    type: str
    description: str | None = None
    minimum: Decimal | None = None
    maximum: Decimal | None = None
    # A row of its dimension's checklist.
    is_criterion: bool = False
    # Whether it may be true only with a citation.
    is_cited: bool = False
    # The list of repeated measurements whose median stands for it, unless that list is empty.
    median_of: str | None = None
    # The figure of `benchdb time` that measures it.
    measured_by: str | None = None

    def clamp(self, value: Decimal) -> Decimal:
        if self.minimum is not None:
            value = max(value, self.minimum)
        return value if self.maximum is None else min(value, self.maximum)


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Thresholds, best first. A value stands on the first that it meets, or below them all."""

    bounds: tuple[Bound, ...]

    def row_of(self, value: Value) -> int:
        met = (index for index, bound in enumerate(self.bounds) if bound.holds(value))
        return next(met, len(self.bounds))

    def explain(self, row: int) -> str:
        missed = [bound.opposite() for bound in self.bounds[:row][-1:]]
        sides = sorted([*missed, *self.bounds[row : row + 1]], key=lambda side: side.is_upper)
        return " and ".join(map(str, sides))


@dataclass(frozen=True, slots=True)
class ScoreTable:
    """Turns one input into a score. It has one score for each row of its thresholds."""

    key: str
    thresholds: Thresholds
    scores: tuple[Decimal, ...]

    def score(self, value: Value) -> Decimal:
        return self.scores[self.thresholds.row_of(value)]


@dataclass(frozen=True, slots=True)
class Cap:
    score: Decimal
    when: When


@dataclass(frozen=True, slots=True, kw_only=True)
class Dimension:
    """Its score is the lowest that its tables, its checklist and its caps give."""

    name: str
    title: str
    weight: Decimal
    # The keys that lead to its inputs in the evidence.
    section: tuple[str, ...]
    inputs: tuple[Input, ...]
    tables: tuple[ScoreTable, ...]
    caps: tuple[Cap, ...]

    @property
    def checklist(self) -> tuple[Input, ...]:
        return tuple(item for item in self.inputs if item.is_criterion)

    @property
    def kind(self) -> Literal["judged", "machine"]:
        return "judged" if self.checklist else "machine"


@dataclass(frozen=True, slots=True)
class Ruling:
    """A gate, which holds the band down to its verdict, or a veto, which stands before it."""

    verdict: str
    when: When


@dataclass(frozen=True, slots=True, kw_only=True)
class WeightedRubric:
    lowest: Decimal
    highest: Decimal
    dimensions: tuple[Dimension, ...]
    bands: Thresholds
    # One for each row of bands.
    verdicts: tuple[str, ...]
    gates: tuple[Ruling, ...]
    vetoes: tuple[Ruling, ...]
    # How far the test of sensitivity moves a number, as a share of it.
    sensitivity: Decimal

    def inputs(self) -> Iterator[Input]:
        for dimension in self.dimensions:
            yield from dimension.inputs

    def criteria(self) -> list[Criterion]:
        return [
            Criterion(
                name=dimension.name,
                kind=dimension.kind,
                description=dimension.title,
                max_points=float(self.highest),
                weight=float(dimension.weight),
            )
            for dimension in self.dimensions
        ]
