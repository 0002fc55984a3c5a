"""Reads a scorecard, ours or QuantEcon's, and holds it to its own dimensions and its evidence."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from benchdb._cards.weighted.applying import evaluate
from benchdb._cards.weighted.evidence import evidence_digest, read_evidence
from benchdb._cards.weighted.loading import load_rubric
from benchdb._cards.weighted.rubric import exact, show, weighted_total
from benchdb._cards.weighted.scorecard import FORMAT_NAME, FORMAT_VERSION
from benchdb._core.errors import InputError
from benchdb._core.folders import is_file_within
from benchdb._core.reading.fields import Fields, load_json
from benchdb._core.reading.files import FilePath
from benchdb._core.reading.values import version_label
from benchdb._core.records import Criterion, Problem, VersionClues
from benchdb._formats.scorecard.files import EVIDENCE, RESULTS, SCORECARD, find_file, load_evidence
from benchdb._formats.scorecard.review import REVIEW_ID, review_card

_THEIR_TOTAL = "weighted_total_out_of_5"
_THEIR_MAXIMUM = 5.0
_REMEDY = "Run `benchdb score` on its folder."
_STALE = "the evidence changed after it was scored"


@dataclass(frozen=True, slots=True, kw_only=True)
class Scorecard:
    card: str
    suite: str | None = None
    version: VersionClues
    # None where the scorecard is stale. verdict then says so.
    points: float | None
    max_points: float
    criteria: Sequence[Criterion]
    verdict: str | None
    # The keys at the top of its evidence.
    about: Fields
    details: Mapping[str, Any] = field(default_factory=dict)
    problems: Sequence[Problem] = ()


def read_scorecard(folder_path: FilePath) -> Scorecard | None:
    """The scorecard of a run folder, if it has one."""
    folder = os.path.realpath(folder_path)

    def within(path: str | None) -> str | None:
        return path if path and is_file_within(path, folder) else None

    path = within(find_file(folder, SCORECARD))
    path = path or within(find_file(os.path.join(folder, RESULTS), SCORECARD))
    return load_scorecard(path, within(find_file(folder, EVIDENCE))) if path else None


def load_scorecard(path: str, evidence_path: str | None) -> Scorecard:
    fields = load_json(path)
    if fields.get("format") == FORMAT_NAME:
        return _ours(fields, evidence_path)
    if _THEIR_TOTAL in fields:
        return _theirs(fields, evidence_path)
    raise InputError(path, f"is not the scorecard of a weighted rubric. Move it away. {_REMEDY}")


def _ours(fields: Fields, evidence_path: str | None) -> Scorecard:
    fields.refuse_later_format(FORMAT_VERSION)
    card, maximum = fields.section("card"), _required_number(fields, "max_total")
    criteria = _criteria(fields, maximum)
    points, problems = _total(fields, "total", criteria)
    scorecard = Scorecard(
        card=card.required_text("id"),
        suite=card.text("suite"),
        version=VersionClues(
            label=version_label(card.text("version")), card_hash=card.text("card_hash")
        ),
        points=points,
        max_points=maximum,
        criteria=criteria,
        verdict=fields.text("verdict"),
        about=load_json(evidence_path) if evidence_path else fields.section("about"),
        details=fields.to_data(without=("format", "format_version", "dimensions", "total")),
        problems=problems,
    )
    digest = fields.text("evidence_sha256")
    if evidence_path is None or evidence_digest(load_evidence(evidence_path)) == digest:
        return scorecard
    stale = Problem(path=fields.path, message=f"{_STALE}, so the run counts as pending. {_REMEDY}")
    return replace(
        scorecard, points=None, criteria=(), verdict=_STALE, details={}, problems=[stale]
    )


def _theirs(fields: Fields, evidence_path: str | None) -> Scorecard:
    criteria = _criteria(fields, _THEIR_MAXIMUM)
    points, problems = _total(fields, _THEIR_TOTAL, criteria)
    about, details = fields, fields.to_data(without=("dimensions", _THEIR_TOTAL))
    if evidence_path is not None:
        try:
            difference = _difference_from_evidence(fields, criteria, evidence_path)
        except InputError as error:
            cause = " ".join(error.message.split())
            message = f"its scorecard could not be checked against it: {cause}"
            problems.append(Problem.warning(evidence_path, message, error.line))
        else:
            about = load_json(evidence_path)
            details |= about.to_data(without=("quantitative", "structural"))
            if difference:
                # No error: their scorecards do not say which release of the rubric made them.
                message = f"is stale, or follows other rules: {difference}. {_REMEDY}"
                problems.append(Problem.warning(fields.path, message))
    weights = " ".join(sorted(f"{row.name}={row.weight}" for row in criteria))
    return Scorecard(
        card=REVIEW_ID,
        version=VersionClues(card_hash=hashlib.sha256(weights.encode()).hexdigest()),
        points=points,
        max_points=_THEIR_MAXIMUM,
        criteria=criteria,
        verdict=fields.text("verdict"),
        about=about,
        details=details,
        problems=problems,
    )


def _difference_from_evidence(fields: Fields, criteria: Sequence[Criterion], path: str) -> str:
    """Their scorecards hold no digest of the evidence, so it is scored again."""
    rubric = load_rubric(review_card().fields)
    assert rubric is not None
    outcome = evaluate(rubric, read_evidence(rubric, load_evidence(path), path).values)
    stored = {row.name: exact(row.points or 0) for row in criteria}
    differences = [
        f"{name} is {show(stored[name]) if name in stored else 'absent'} here "
        f"and {show(score)} by the evidence"
        for name, score in outcome.scores.items()
        if stored.get(name) != score
    ]
    if fields.boolean("no_conversion") not in (None, bool(outcome.vetoes)):
        differences.append(f"the evidence gives the verdict {outcome.verdict!r}")
    return "; ".join(differences)


def _criteria(fields: Fields, maximum: float) -> list[Criterion]:
    criteria = []
    for dimension in fields.sections("dimensions"):
        name = dimension.required_text("name", "dim")
        score, weight = (_required_number(dimension, key) for key in ("score", "weight"))
        if not (0 <= score <= maximum and maximum > 0 and 0 <= weight <= 1):
            message = f"{name} has a score of {score:g} of {maximum:g} and a weight of {weight:g}."
            raise InputError(fields.path, f"{message} That is out of range. {_REMEDY}")
        criteria.append(
            Criterion(
                name=name,
                kind="judged" if dimension.text("kind") in ("judged", "structural") else "machine",
                description=dimension.text("title"),
                max_points=maximum,
                points=score,
                weight=weight,
                evidence="\n".join(_evidence_lines(dimension)) or None,
            )
        )
    weights = sum((exact(row.weight or 0) for row in criteria), Decimal(0))
    if weights != 1:
        message = f"its dimensions' weights add up to {show(weights)}, not to 1. {_REMEDY}"
        raise InputError(fields.path, message)
    return criteria


def _evidence_lines(dimension: Fields) -> list[str]:
    lines = dimension.texts("derivation") + dimension.texts("reason")
    if dimension.is_section("citations"):
        return lines + [f"{name}: {text}" for name, text in dimension.section("citations").items()]
    return lines + dimension.texts("citations")


def _total(fields: Fields, key: str, criteria: Sequence[Criterion]) -> tuple[float, list[Problem]]:
    total = weighted_total((exact(row.weight or 0), exact(row.points or 0)) for row in criteria)
    stored = fields.number(key)
    if stored is None or exact(stored) == total:
        return float(total), []
    message = (
        f"its total is stored as {show(exact(stored))}, but its dimensions give {show(total)}, "
        f"which is what counts. {_REMEDY}"
    )
    return float(total), [Problem.warning(fields.path, message)]


def _required_number(fields: Fields, key: str) -> float:
    number = fields.number(key)
    if number is None:
        raise fields.error(key, f"`{key}` is missing. {_REMEDY}")
    return number
