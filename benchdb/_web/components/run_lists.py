"""Turns an address into a condition on runs. Which runs a figure counts is decided elsewhere."""

import json
import math

from benchdb._analysis.counting import COUNTABLE, RankScope
from benchdb._core.errors import BenchdbError
from benchdb._web.components import comparisons, standings
from benchdb._web.components.filters import Filters
from benchdb._web.components.versions import matching_versions
from benchdb._web.visit import Row, Visit

_VERSIONS = "select card_versions.id from cards inner join card_versions on cards.id = card_id"
HAS_TAG = (
    "(+runs.card_version_id in "
    "(select id from card_versions inner join card_tags using (card_id) where tag = :tag) "
    "or exists (select 1 from run_tags where run_tags.run = runs.run and tag = :tag))"
)
_ON_CARDS = {
    "suite": "suite = :suite",
    "card": "card = :card",
    "version": "iif(:version = 'current', is_current, card_versions.id = :version_id)",
}
_ON_RUNS = {
    "variant": "runs.variant = :variant",
    "model": "runs.model = :model",
    "system": "runs.system = :system",
    "cause": "runs.cause = :cause",
    "label": "runs.run in (select run from reviews where label = :label)",
    "tag": HAS_TAG,
    "harness": "runs.harness = :harness",
    "batch": "runs.batch = :batch",
    "from": "runs.date >= :from",
    "to": "runs.date <= :to",
    "min_score": "{value} >= :min_score",
    "max_score": "{value} <= :max_score",
    "note": "runs.run in (select run from run_annotations where annotation_id = :note)",
    "failed": (
        "exists (select 1 from rubric_scores as scores where scores.run = runs.run "
        "and criterion = :failed and scores.points < scores.max_points and runs.status = 'scored')"
    ),
    "ids": "runs.run in (select value from json_each(:ids))",
}
STATUSES = {
    "scored": "+runs.status = 'scored' and {value} is not null and runs.excluded is null",
    "failed": "runs.cause is not null and runs.excluded is null",
    # Spelled out so that the index of unscored runs applies.
    "pending": "runs.status != 'scored' and runs.status = 'pending' and runs.excluded is null",
    "error": "runs.status != 'scored' and runs.status = 'error' and runs.excluded is null",
    "excluded": "runs.excluded is not null",
}
_VIEWS_OF_A_CARD = ("leaderboard", "model_days")
_VIEWS = ("overall", "model_harnesses", "suite_days", "batch_summary", *_VIEWS_OF_A_CARD)
_NAMED = ("card", "version", "system", "model", "batch", "cause", "label", "note", "failed")
# For figures that no detected change narrows.
_ALL_TIME = "all_time"
# Any of these finds the runs sooner than walking through a suite's cards.
_SELECTIVE = ("ids", "batch", "model", "note", "cause", "label")


def read_list(visit: Visit, filters: Filters) -> Row:
    """The parameters of `condition`, None where the address gives none."""
    given: Row = {name: visit.text(name) for name in (*_NAMED, "status", "counted")}
    given |= {**filters.parameters, "value": filters.measure.sql}
    given |= {name: _score(visit, name) for name in ("min_score", "max_score")}
    if given["status"] not in (None, *STATUSES):
        raise BenchdbError(f"“status” must be one of {', '.join(STATUSES)}.")
    if given["counted"] not in (None, *_VIEWS, _ALL_TIME):
        raise BenchdbError(f"“counted” must be one of {', '.join(_VIEWS)} or {_ALL_TIME}.")
    versions = visit.rows("card.versions", given) if given["card"] else []
    found = matching_versions(versions, given["version"])
    given["version_id"] = found[0]["id"] if found else None
    ids = _compared(visit, filters) or visit.if_allowed(_of_view, visit, filters, given)
    # A visitor who may not see what narrows a figure gets the wider list, which does not claim it.
    if ids is None and given["counted"] in _VIEWS:
        given["counted"] = None
    return {**given, "ids": ids}


def condition(given: Row, *, is_wide: bool = False) -> str:
    """SQL on the table runs. Where a suite is wide, reading every run beats going card by card."""
    parts = [sql for name, sql in _ON_RUNS.items() if given.get(name) is not None]
    if on_cards := [sql for name, sql in _ON_CARDS.items() if given.get(name) is not None]:
        is_rare = given.get("status") not in (None, "scored")
        is_selective = is_rare or any(given.get(name) for name in _SELECTIVE)
        plus = "+" if not given.get("card") and (is_wide or is_selective) else ""
        parts.append(f"{plus}runs.card_version_id in ({_VERSIONS} where {' and '.join(on_cards)})")
    if given.get("status"):
        parts.append(STATUSES[given["status"]])
    if given.get("counted") == _ALL_TIME:
        parts.append(COUNTABLE)
    return " and ".join(parts).replace("{value}", given.get("value", "")) or "true"


def _score(visit: Visit, name: str) -> float | None:
    text = visit.text(name)
    try:
        score = None if text is None else float(text)
    except ValueError:
        score = math.nan
    if score is not None and not math.isfinite(score):
        raise BenchdbError(f"“{name}” must be a number, not “{text}”.")
    return score


def _compared(visit: Visit, filters: Filters) -> str | None:
    """As JSON, the runs of the side of a comparison that the address names, if it names one."""
    base, head = visit.text("base"), visit.text("head")
    if not (base and head):
        return None
    # What narrowed the comparison is kept apart from what narrows this list of its runs.
    within = {name: visit.arguments.get(f"within_{name}") for name in comparisons.NARROWING}
    asked = comparisons.question(base, head, within, filters.metric)
    side, part = visit.text("side"), visit.text("part")
    return json.dumps(visit.remembered(comparisons.runs_of_side, asked, side, part))


def _of_view(visit: Visit, filters: Filters, given: Row) -> str | None:
    """As JSON, the runs behind the rows of the view that the address names, if it names one."""
    view = given["counted"]
    if view not in _VIEWS:
        return None
    if not filters.suite or filters.variant is None:
        raise BenchdbError("“counted” needs a suite and a variant.")
    if view in _VIEWS_OF_A_CARD and not given["version_id"]:
        # The visitor has widened the list from one card to all.
        view = "overall" if view == "leaderboard" else "suite_days"
    row = (given["system"], given["model"], filters.harness, given["version_id"], given["batch"])
    return visit.remembered(_counted, standings.scope_of(filters), view, *row)


def _counted(
    visit: Visit,
    scope: RankScope,
    view: str,
    system: str | None,
    model: str | None,
    harness: str | None,
    version_id: int | None,
    batch: str | None,
) -> str:
    everyone = standings.ranking(visit, RankScope(scope.suite, scope.variant, metric=scope.metric))
    rows = [r for r in everyone if model in (None, r["model"]) and harness in (None, r["harness"])]
    rows = [row for row in rows if system in (None, row["system"])]
    lists = (standings.runs_behind(visit, scope, view, row, version_id, batch) for row in rows)
    return json.dumps([run for runs in lists for run in runs])
