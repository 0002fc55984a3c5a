"""Reviewing runs: what the forms of a run's page offer, and what each one asks for."""

import math

from benchdb._core.errors import BenchdbError
from benchdb._core.reviews import CauseName, Review
from benchdb._web.components.measures import Measure, metrics_of
from benchdb._web.components.run_lists import condition
from benchdb._web.visit import Row, Visit, statement

# What a list passes on to its runs, so that the next failure is one of the same list.
_AMONG = ("cause", "batch", "system", "card", "tag", "from", "to")
_LONGEST_TEXT = 200


def among(visit: Visit) -> Row:
    return {name: visit.text(name) for name in _AMONG} if visit.token else {}


def forms(visit: Visit, run: Row) -> Row:
    given = {**run, **dict.fromkeys(_AMONG), **among(visit)}
    narrowed = condition({name: given[name] for name in ("suite", *_AMONG)})
    found = visit.select(
        statement("reviews.next_failure").format(condition=narrowed), given | {"day": run["date"]}
    )
    return {
        "among": among(visit),
        "next": found[0]["run"] if found else None,
        "metrics": _correctable(visit, run),
        "labels": [row["label"] for row in visit.rows("reviews.labels")],
        "causes": [row["cause"] for row in visit.rows("reviews.causes", run)],
    }


def entry(visit: Visit, run: Row) -> Review | CauseName:
    """Refuses here what ingest would, so that no faulty entry is written."""
    action, text = visit.text("action"), " ".join((visit.text("text") or "").split())
    if action in ("pass", "fail"):
        return Review(run=run["run"], verdict=action == "pass")
    if not 0 < len(text) <= _LONGEST_TEXT:
        raise BenchdbError(f"Nothing was saved. Type from 1 to {_LONGEST_TEXT} characters.")
    if action == "label":
        return Review(run=run["run"], label=text)
    if action == "cause" and run["cause"]:
        return Review(run=run["run"], cause=text)
    if action == "rename" and run["cause"]:
        return CauseName(causes=(run["cause"],), name=text)
    for measure in _correctable(visit, run) if action == "metric" else ():
        if measure.name and measure.name == visit.text("name"):
            return Review(run=run["run"], metrics={measure.name: _value(text, measure)})
    raise BenchdbError("Nothing was saved: this run does not offer that. Reload its page.")


def _correctable(visit: Visit, run: Row) -> list[Measure]:
    return [one for one in metrics_of(visit, run["suite"]) if one.metric and one.metric.is_quality]


def _value(text: str, measure: Measure) -> float:
    low, high = measure.bounds or (-math.inf, math.inf)
    try:
        value = float(text)
    except ValueError:
        value = next((end for end in measure.bounds or () if measure.single(end) == text), math.nan)
    if not (math.isfinite(value) and low <= value <= high):
        scale = f" from {low:g} to {high:g}" if measure.bounds else ""
        raise BenchdbError(
            f"Nothing was saved. {measure.label} takes a number{scale}, not “{text}”."
        )
    return value
