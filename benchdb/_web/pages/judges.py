"""How far a suite's judges agree, where they differ, and whether it changes the ranking."""

import json
from itertools import groupby
from operator import itemgetter

from benchdb._web.components.filters import read_filters
from benchdb._web.components.paging import Page, fetched_page, page_of, window
from benchdb._web.visit import MissingError, Row, Visit

_ROWS_A_PAGE = 10


def build(visit: Visit) -> Row:
    filters = read_filters(visit)
    if filters is None:
        return {"template": "empty", "problems": None}
    pairs = visit.rows("judges.pairs", suite=filters.suite)
    pair = _chosen(visit, pairs)
    content = {"filters": filters, "pair": pair, "pairs": page_of(visit, pairs, 20, "pairs")}
    if pair is None:
        return content
    given = {"suite": filters.suite, "a": pair["judge_a"], "b": pair["judge_b"]}
    ranks = visit.if_allowed(visit.rows, "judges.ranks", given, variant=filters.variant)
    return content | {
        "criteria": page_of(visit, visit.rows("judges.criteria", given), _ROWS_A_PAGE, "rows"),
        "ranks": None if ranks is None else page_of(visit, ranks, 50, "models"),
        "moves": _moves(ranks or []),
        "runs": visit.if_allowed(_differing_runs, visit, given),
    }


def _chosen(visit: Visit, pairs: list[Row]) -> Row | None:
    names = {visit.text("a"), visit.text("b")} - {None}
    pair = next((one for one in pairs if names <= {one["judge_a"], one["judge_b"]}), None)
    if pair is None and names and pairs:
        raise MissingError("These two judges have finished no run in common in this suite.")
    return pair


def _moves(ranks: list[Row]) -> Row:
    leaders = [[row for row in ranks if row[rank] == 1] for rank in ("rank_a", "rank_b")]
    moved = sum(row["rank_a"] != row["rank_b"] for row in ranks)
    return {"models": moved, "leaders": leaders if leaders[0] != leaders[1] else None}


def _differing_runs(visit: Visit, given: Row) -> Page[Row]:
    rows = visit.rows("judges.runs", given, window(visit, _ROWS_A_PAGE))
    page = fetched_page(visit, rows, _ROWS_A_PAGE)
    listed = json.dumps([run["run"] for run in page.items])
    awards = visit.rows("judges.differing_awards", given, runs=listed)
    by_run = {run: list(own) for run, own in groupby(awards, itemgetter("run"))}
    for run in page.items:
        run["awards"] = by_run.get(run["run"], [])
    return page
