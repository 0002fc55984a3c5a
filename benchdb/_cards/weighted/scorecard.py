"""The scorecard: all that follows from a rubric and its evidence, as JSON values.

It holds no time and no path, so the same card and evidence always give the same bytes.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from benchdb._cards.weighted.applying import derive, evaluate
from benchdb._cards.weighted.evidence import Evidence, evidence_digest, read_evidence
from benchdb._cards.weighted.fixes import find_fixes
from benchdb._cards.weighted.rubric import Dimension, WeightedRubric, as_json, show
from benchdb._cards.weighted.sensitivity import measure_sensitivity
from benchdb._core.reading.fields import fold_key

FORMAT_NAME = "benchdb-scorecard"
FORMAT_VERSION = 1
FEWEST_REPEATS = 3


def build_scorecard(
    rubric: WeightedRubric, content: Any, path: str, card: Mapping[str, str | None]
) -> dict[str, Any]:
    """Scores the content of the evidence file at path. card identifies the rubric's version."""
    evidence = read_evidence(rubric, content, path)
    outcome = evaluate(rubric, evidence.values)
    sections = {fold_key(dimension.section[0]) for dimension in rubric.dimensions}
    return {
        "format": FORMAT_NAME,
        "format_version": FORMAT_VERSION,
        "verdict": outcome.verdict,
        "total": float(outcome.total),
        "max_total": as_json(rubric.highest),
        "band": outcome.band,
        "ungated_band": outcome.ungated_band,
        "gates": list(outcome.gates),
        "vetoes": dict(outcome.vetoes),
        "scores": {name: as_json(score) for name, score in outcome.scores.items()},
        "sensitivity": measure_sensitivity(rubric, evidence.values),
        "dimensions": [
            {
                "name": dimension.name,
                "title": dimension.title,
                "kind": dimension.kind,
                "weight": float(dimension.weight),
                "score": as_json(outcome.scores[dimension.name]),
                "derivation": [why for _, why in derive(rubric, dimension, evidence.values)],
                "inputs": {
                    item.name: as_json(evidence.values[item.key]) for item in dimension.inputs
                },
                "citations": evidence.citations[dimension.name],
            }
            for dimension in rubric.dimensions
        ],
        "cautions": [text for each in rubric.dimensions for text in _cautions(each, evidence)],
        "fixes": find_fixes(rubric, evidence.values),
        "card": dict(card),
        "about": {
            key: content[key]
            for key in sorted(content)
            if fold_key(key) not in sections and not key.startswith("_")
        },
        "evidence_sha256": evidence_digest(content),
    }


def _cautions(dimension: Dimension, evidence: Evidence) -> Iterator[str]:
    for item in dimension.inputs:
        repeats = evidence.repeats.get(item.key)
        if repeats is None:
            continue
        if len(repeats) < FEWEST_REPEATS:
            basis = "only two measurements" if len(repeats) == 2 else "a single measurement"
            yield (
                f"{item.name} rests on {basis}. List at least {FEWEST_REPEATS} in {item.median_of}."
            )
        if item.key in evidence.overruled:
            yield (
                f"{item.name} is stated as {show(evidence.overruled[item.key])}, but the median "
                f"of {item.median_of} is scored: {show(evidence.values[item.key])}."
            )
        for table in (table for table in dimension.tables if table.key == item.key):
            scores = sorted(set(map(table.score, repeats)))
            if len(scores) > 1:
                yield (
                    f"The repeats of {item.name} ({show(min(repeats))} to {show(max(repeats))}) "
                    f"fall in different bands: alone, they score {' or '.join(map(show, scores))}."
                )
