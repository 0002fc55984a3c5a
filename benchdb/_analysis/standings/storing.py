"""Works out and stores those of a suite's figures that need Python."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from benchdb._analysis.card_health.rows import card_columns
from benchdb._analysis.counting import Windows
from benchdb._analysis.judges.agreement import store_judges
from benchdb._analysis.plans.stored import store_plan
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._analysis.standings.columns import insert
from benchdb._analysis.standings.grid import Grid
from benchdb._analysis.standings.leaderboard import as_stored, leaderboard
from benchdb._analysis.standings.means import breakdowns, by_batch
from benchdb._analysis.standings.measure import Measure, distinct
from benchdb._analysis.standings.run_columns import pack_columns, read_columns
from benchdb._analysis.standings.slides import slides
from benchdb._analysis.standings.suite_runs import SuiteRuns
from benchdb._core.metrics import read_metrics
from benchdb._stats.cells import Indexes, by_group

_REDONE_WHOLE = (
    "_standings",
    "_packed_runs",
    "_slides",
    "_left_out",
    "_card_health",
    "_next_runs",
    "_judge_agreement",
    "_judge_ranks",
)
# Sorts after every moment.
_FOREVER = "~"
_RUNS_AT_ONCE = 30_000


def store_standings(
    connection: sqlite3.Connection,
    suite: str,
    stale_cards: Iterable[str],
    stale_models: Iterable[str] | None,
) -> set[str] | None:
    """Ranks are redone whole, and the long tables only for the stale cards and models.

    Returns the cards that were redone, or None for all.
    """
    metrics = read_metrics(connection, suite)
    catalogue = Catalogue(connection, suite)
    runs = SuiteRuns(
        catalogue, read_columns(connection, catalogue, [one.metric for one in metrics])
    )
    for table in _REDONE_WHOLE:
        connection.execute(f"delete from {table} where suite = ?", (suite,))
    pack_columns(connection, suite, runs.columns)
    main = _without_slides(Measure.main(runs, metrics, Windows(connection, suite)))
    others = [
        _without_slides(Measure.of(runs, one, Windows(connection, suite, metric=one.metric)))
        for one in metrics
        if not one.is_main
    ]
    _store_main_ranks(main)
    for measure in others:
        for grid in Grid.of_variants(measure, measure.eligible):
            insert(connection, "_standings", grid.columns | {"metric": measure.name})
    store_judges(main)
    is_all_stale = _is_framed_anew(main, others) or stale_models is None
    cards = None if is_all_stale else set(stale_cards)
    _store_leaderboard(main, cards)
    _store_means(main, others, None if is_all_stale else set(stale_models or ()))
    return cards


def _without_slides(measure: Measure) -> Measure:
    connection, suite = measure.runs.connection, measure.runs.suite
    if not (found := [(suite, measure.name, *slide) for slide in slides(measure)]):
        return measure
    connection.executemany("insert into _slides values (?, ?, ?, ?, ?)", found)
    return replace(measure, windows=Windows(connection, suite, metric=measure.name))


def _store_main_ranks(main: Measure) -> None:
    runs, connection = main.runs, main.runs.connection
    is_counted = np.zeros(len(runs.rowid), bool)
    for grid in list(Grid.of_variants(main, main.eligible)) or [Grid(main, main.eligible)]:
        is_counted[grid.counted] = True
        insert(connection, "_standings", grid.columns | {"entrant": grid.entrants})
        if main.metric:
            insert(connection, "_standings", main.in_own_unit(grid.columns))
        insert(connection, "_card_health", card_columns(grid))
        if len(grid.entrants):
            store_plan(grid)
    spans = _left_out(main, main.eligible[~is_counted[main.eligible]], np.flatnonzero(is_counted))
    connection.executemany("insert into _left_out values (?, ?, ?, ?, ?, ?)", spans)
    for tag, positions in runs.slices("tag"):
        for grid in Grid.of_variants(main, main.in_slice(positions)):
            insert(connection, "_standings", grid.columns | {"tag": tag})


def _left_out(main: Measure, positions: Indexes, counted: Indexes) -> Iterator[tuple[object, ...]]:
    runs, size = main.runs, len(main.runs.catalogue.ids)
    cell_of = runs.entrant * size + runs.version
    cells = distinct(cell_of[positions])[0]
    number, windows = main.window_of
    firsts, is_partly = cell_of.searchsorted(cells), np.isin(cells, cell_of[counted])
    for first, counts_partly in zip(firsts.tolist(), is_partly.tolist(), strict=True):
        names = [runs.entrants[name][runs.entrant[first]] for name in ("variant", "system")]
        version = int(runs.catalogue.ids[runs.version[first]])
        spans = windows[number[first]].spans_left_out() if counts_partly else [("", _FOREVER)]
        yield from ((runs.suite, version, *names, *span) for span in spans)


def _is_framed_anew(main: Measure, others: list[Measure]) -> bool:
    """Whether anything has changed that shapes the rows of every card and every model."""
    runs, catalogue = main.runs, main.runs.catalogue
    frame = [
        catalogue.versions,
        [runs.entrants[name].tolist() for name in ("variant", "system")],
        np.unique(runs.entrant[runs.is_oracle]).tolist(),
        main.windows.changes,
        [one.metric for one in (main, *others)],
        [np.unique(runs.version[~one.applies]).tolist() for one in others],
    ]
    digest, name = hashlib.sha256(repr(frame).encode()).hexdigest(), f"summaries of {runs.suite}"
    query = "delete from _state where name = ? returning value"
    before = runs.connection.execute(query, (name,)).fetchall()
    if catalogue.versions:
        runs.connection.execute("insert into _state values (?, ?)", (name, digest))
    return [value for (value,) in before] != [digest]


def _store_leaderboard(main: Measure, cards: Collection[str] | None) -> None:
    runs, catalogue = main.runs, main.runs.catalogue
    is_stale = np.array([cards is None or one.card in cards for one in catalogue.versions], bool)
    if cards is None:
        runs.connection.execute("delete from _leaderboard where suite = ?", (runs.suite,))
    else:
        query = "delete from _leaderboard where suite = ? and card_version_id = ?"
        runs.connection.executemany(
            query, [(runs.suite, i) for i in catalogue.ids[is_stale].tolist()]
        )
    # A few cards at a time, to bound the memory, and in the order of the table's key.
    stale = main.eligible[is_stale[runs.version[main.eligible]]]
    parts = 1 + len(stale) // _RUNS_AT_ONCE
    part_of = np.argsort(np.argsort(catalogue.ids)) * parts // max(len(catalogue.ids), 1)
    for own in by_group(part_of[runs.version[stale]], parts):
        columns = as_stored(leaderboard(main, stale[own]))
        insert(runs.connection, "_leaderboard", columns | {"suite": runs.suite})


def _store_means(main: Measure, others: list[Measure], models: Collection[str] | None) -> None:
    runs = main.runs
    runs.connection.execute(
        # The index starts with the kind, so without those it would read every suite's rows.
        "delete from _means where kind in ('batch', 'day', 'stack', 'harness', 'passes') "
        "and suite = :suite "
        "and (:models is null or model in (select value from json_each(:models)))",
        {"suite": runs.suite, "models": None if models is None else json.dumps(list(models))},
    )
    of_entrant = [models is None or model in models for model in runs.entrants["model"]]
    is_stale = np.array(of_entrant, bool)[runs.entrant]
    tables = [by_batch(main, np.flatnonzero(is_stale))]
    tables += [main.in_own_unit(tables[0])] if main.metric else []
    tables += breakdowns(main, main.eligible[is_stale[main.eligible]])
    tables += (by_batch(one, one.eligible[is_stale[one.eligible]]) for one in others)
    for columns in tables:
        insert(runs.connection, "_means", columns)
