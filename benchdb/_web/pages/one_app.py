"""The overview of one system: what moved since its last batch, and where it is weak."""

from dataclasses import replace

from benchdb._analysis.comparisons.results import MetricMove
from benchdb._analysis.counting import RankScope
from benchdb._analysis.report.progress import Progress, progress
from benchdb._analysis.selection import Selection
from benchdb._core.errors import BenchdbError
from benchdb._output.standings import unordered_verdict
from benchdb._web.components import standings
from benchdb._web.components.answers import openings
from benchdb._web.components.causes import causes, selection_of
from benchdb._web.components.comparisons import MOST_RUNS_A_SIDE, explained_if_allowed
from benchdb._web.components.filters import Filters
from benchdb._web.components.measures import Measure, metrics_of
from benchdb._web.components.series import series
from benchdb._web.components.verdicts import headline
from benchdb._web.visit import Row, Visit

_MOST_METRICS = 9
_POINTS_OF_A_TILE = 40
_CARDS_SHOWN = 5


def one_app(visit: Visit, filters: Filters, changes: Row | None) -> Row:
    (system,) = filters.systems
    visit.styles.tell_apart([system])
    scope, within = standings.scope_of(filters), {**filters.parameters, "system": system}
    rows = standings.ranking(visit, scope)
    found = _progress(visit, selection_of(within), filters.metric) if rows else None
    moved = found.comparison if found else None
    moves = {move.metric: move for move in moved.metrics} if moved else {}
    tiles = [
        _tile(visit, replace(filters, measure=one), changes, moves.get(one.metric.metric))
        for one in _shown(filters, moves)
        if one.metric
    ]
    worse = [card for card in moved.cards[:_CARDS_SHOWN] if card.is_worse] if moved else []
    runs = [run for card in worse for run in (card.base_run, card.head_run)]
    batch = found.batch if found else None
    shown = sorted(filter(None, tiles), key=lambda tile: not tile["is_bad"])
    bad = {tile["measure"].name for tile in shown if tile["is_bad"]}
    return {
        "template": "one_app",
        "system": rows[0] if rows else None,
        "headline": headline(visit, scope, filters.metric) | _unordered(visit, scope, found),
        "progress": found,
        "sides": found and {"base": f"batch:{found.previous_batch}", "head": f"batch:{batch}"},
        "tiles": shown,
        "weakest": found and sorted(found.weakest, key=lambda row: row["metric"] not in bad),
        "measures": {one.name: one for one in filters.metrics},
        "series": filters.metric
        and visit.if_allowed(series, visit, filters, changes, system=system),
        "causes": rows
        and visit.if_allowed(causes, visit, {**within, "system": None, "batch": batch}),
        "worse": worse,
        "texts": visit.if_allowed(openings, visit, runs) or {},
        "weakest_cards": [] if worse else visit.if_allowed(_weakest_cards, visit, filters),
    }


def latest_moves(visit: Visit, scope: RankScope) -> Row:
    """The verdict on a suite's only system, where it has two batches to compare."""
    systems = [row["system"] for row in standings.ranking(visit, scope)]
    if len(systems) != 1:
        return {}
    within = Selection(suite=scope.suite, variant=scope.variant, system=systems[0])
    found = _progress(visit, within, None, is_brief=True)
    moved = found and found.comparison
    return (
        {"heading": moved.heading, "verdict": moved.verdict}
        if moved
        else _unordered(visit, scope, found)
    )


def _unordered(visit: Visit, scope: RankScope, found: Progress | None) -> Row:
    """A mean over batches that have no order may mix an app's old and new state."""
    metrics = [one.metric for one in metrics_of(visit, scope.suite) if one.metric]
    return (
        unordered_verdict(found.unordered, metrics)._asdict() if found and found.unordered else {}
    )


def _progress(
    visit: Visit, within: Selection, metric: str | None, *, is_brief: bool = False
) -> Progress | None:
    """None where the batches are too large to compare within a request."""
    try:
        return visit.if_allowed(explained_if_allowed, visit, _read, within, metric, is_brief)
    except BenchdbError:
        return None


def _read(
    visit: Visit, within: Selection, metric: str | None, is_brief: bool, explained: bool
) -> Progress:
    limits = {"most_runs": MOST_RUNS_A_SIDE, "explained": explained and not is_brief}
    return visit.call_in_steps(progress, within, metric, with_weak_spots=not is_brief, **limits)


def _shown(filters: Filters, moves: dict[str, MetricMove]) -> list[Measure]:
    """Where not all fit, those that fell do."""
    if filters.metric or not filters.metrics:
        return [filters.measure]
    fallen = {name for name, move in moves.items() if move.failures or move.verdict == "regression"}
    measures = [one for one in filters.metrics if one.is_prominent or one.name in fallen]
    return sorted(measures, key=lambda one: one.name not in fallen)[:_MOST_METRICS]


def _tile(
    visit: Visit, filters: Filters, changes: Row | None, move: MetricMove | None
) -> Row | None:
    """The latest point where batches can be compared, and else the mean of all that counts."""
    measure = filters.measure
    rows = standings.ranking(visit, standings.scope_of(filters))
    history = visit.if_allowed(
        series, visit, filters, changes, system=filters.systems[0], most=_POINTS_OF_A_TILE
    )
    latest = history["latest"] if history and move else None
    row = latest or next(iter(rows), None)
    if row is None or row["mean"] is None or measure.metric is None:
        return None
    events = changes["each"] if changes else ()
    drop = next((e for e in events if e.is_standing and e.metric == measure.metric.metric), None)
    limit = next(
        (one for one in measure.limits if one["side"] * (row["mean"] - one["value"]) > 0), None
    )
    return {
        "measure": measure,
        "row": row,
        "is_latest": bool(latest),
        "move": move,
        "drop": drop,
        "limit": limit,
        "history": history,
        "is_bad": bool(drop or limit or (move and move.verdict == "regression")),
    }


def _weakest_cards(visit: Visit, filters: Filters) -> list[Row]:
    sign = filters.measure.sign
    cards = [
        c for c in standings.cards(visit, standings.scope_of(filters)) if c["mean"] is not None
    ]
    cards.sort(key=lambda card: sign * card["mean"])
    return [card for card in cards[:_CARDS_SHOWN] if sign and card["mean"] != cards[-1]["mean"]]
