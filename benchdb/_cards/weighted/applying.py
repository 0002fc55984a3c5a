"""Applies a rubric to the values of its inputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from benchdb._cards.weighted.rubric import Dimension, Values, WeightedRubric, show, weighted_total


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    scores: Mapping[str, Decimal]
    total: Decimal
    # The total's own band, and the band after gates.
    ungated_band: str
    band: str
    # Why each gate that lowers the band, and each veto by its verdict, applies.
    gates: tuple[str, ...]
    vetoes: Mapping[str, str]

    @property
    def verdict(self) -> str:
        return "; ".join([*self.vetoes, self.band])

    def summary(self) -> dict[str, float | str]:
        return {"total": float(self.total), "verdict": self.verdict}


def evaluate(rubric: WeightedRubric, values: Values) -> Outcome:
    scores = {
        dimension.name: min(score for score, _ in derive(rubric, dimension, values))
        for dimension in rubric.dimensions
    }
    total = weighted_total((each.weight, scores[each.name]) for each in rubric.dimensions)
    known = {**values, **scores}
    earned = rubric.bands.row_of(total)
    gates = [
        gate
        for gate in rubric.gates
        if gate.when.holds(known) and rubric.verdicts.index(gate.verdict) > earned
    ]
    allowed = max((rubric.verdicts.index(gate.verdict) for gate in gates), default=earned)
    return Outcome(
        scores=scores,
        total=total,
        ungated_band=rubric.verdicts[earned],
        band=rubric.verdicts[allowed],
        gates=tuple(f"{gate.when.explain(known)}: at best {gate.verdict}" for gate in gates),
        vetoes={
            veto.verdict: veto.when.explain(known)
            for veto in rubric.vetoes
            if veto.when.holds(known)
        },
    )


def derive(
    rubric: WeightedRubric, dimension: Dimension, values: Values
) -> list[tuple[Decimal, str]]:
    """Each score that a table, the checklist or a cap gives this dimension, with its reason."""
    steps = []
    for table in dimension.tables:
        value = values[table.key]
        row = table.thresholds.row_of(value)
        fact = f"{table.key.rpartition('.')[2]} is {show(value)} ({table.thresholds.explain(row)})"
        steps.append((table.scores[row], f"{fact}: {show(table.scores[row])}"))
    if dimension.checklist:
        score = checklist_score(rubric, dimension, values)
        met = sum(values[item.key] is True for item in dimension.checklist)
        steps.append((score, f"{met} of {len(dimension.checklist)} criteria met: {show(score)}"))
    for cap in dimension.caps:
        if cap.when.holds(values):
            steps.append((cap.score, f"{cap.when.explain(values)}: at most {show(cap.score)}"))
    return steps


def checklist_score(rubric: WeightedRubric, dimension: Dimension, values: Values) -> Decimal:
    """From the lowest score with no criterion met to the highest with all, to two decimals."""
    met = sum(values[item.key] is True for item in dimension.checklist)
    span = rubric.highest - rubric.lowest
    return weighted_total([(Decimal(1), rubric.lowest + span * met / len(dimension.checklist))])
