"""Each system's figures and rank on each card version."""

import datetime as dt

import numpy as np

from benchdb._analysis.standings.columns import Columns, taken
from benchdb._analysis.standings.measure import Measure
from benchdb._stats.cells import Cells, Indexes, places
from benchdb._stats.eligibility import ALONE, NO_SCORES
from benchdb._stats.intervals import card_intervals

# The Julian day before the first of the calendar.
_JULIAN = 1_721_425


def leaderboard(measure: Measure, positions: Indexes) -> Columns:
    """A row for each entrant on each version, unless all of its runs there are pending."""
    runs = measure.runs
    entrant, is_in = runs.entrant[positions], measure.is_in_window[positions]
    cells, cell = measure.cells(positions, entrant)
    size, figures = len(cells.runs), _figures(measure, cells)
    current = cells if is_in.all() else measure.cells(positions, entrant, is_in)[0]
    of_current = figures if current is cells else _figures(measure, current)
    number, windows = measure.window_of
    window = np.zeros(size, np.int64)
    window[cell] = number[positions]
    since = np.array([one.since and one.since[:10] for one in windows], object)[window]
    totals = runs.totals(positions, cell, size)
    del totals["last_date"]
    columns = {
        "entrant": cells.system,
        "card_version_id": runs.catalogue.ids[cells.version],
        "rank": _ranks(measure, current),
        "since": since,
        **figures,
        **{f"current_{name}": column for name, column in of_current.items()},
        **_spread(measure, positions, cell, cells),
        **totals,
    }
    return taken(columns, totals["pending"] < cells.runs + cells.missing)


def as_stored(columns: Columns) -> Columns:
    """In the order of the table's key, and without what it need not repeat."""
    all_count = (
        columns["current_runs"] + columns["current_missing"] == columns["runs"] + columns["missing"]
    )
    repeats = {name: all_count for name in columns if name.startswith("current_")}
    repeats |= dict.fromkeys(("median", "best", "worst", "latest"), columns["runs"] < 2)
    stored = columns | {
        name: np.where(where, np.nan, columns[name]) for name, where in repeats.items()
    }
    dates = columns["latest_date"].tolist()
    days = {day: day and dt.date.fromisoformat(day).toordinal() + _JULIAN for day in set(dates)}
    stored["latest_date"] = np.array([days[day] for day in dates], object)
    return taken(stored, np.argsort(columns["card_version_id"], kind="stable"))


def why_unranked(row: Columns, withheld: str | None) -> str | None:
    """As the view `leaderboard` says it."""
    if row["current_runs"]:
        return None if row["rank"] else withheld or ALONE
    if not row["runs"]:
        return NO_SCORES
    since = row["since"]
    return f"{NO_SCORES} since the change of {since}" if since else "ran only during an incident"


def _figures(measure: Measure, cells: Cells) -> Columns:
    bounds = measure.scale.bounds
    low, high = card_intervals(cells.mean, cells.runs, cells.variance, cells.trials, bounds)
    counts = {"runs": cells.runs, "missing": cells.missing, "errors": cells.errors}
    return counts | measure.shown(mean=cells.mean, ci_low=low, ci_high=high)


def _ranks(measure: Measure, cells: Cells) -> np.ndarray:
    ranks, is_scored = np.full(len(cells.runs), None), cells.runs > 0
    if not measure.withheld:
        variant = np.unique(measure.runs.entrants["variant"], return_inverse=True)[1]
        board = variant[cells.system] * len(measure.runs.catalogue.versions) + cells.version
        _, board, sizes = np.unique(board[is_scored], return_inverse=True, return_counts=True)
        found = places(measure.scale.sign * cells.mean[is_scored], board)
        ranks[np.flatnonzero(is_scored)[sizes[board] > 1]] = found[sizes[board] > 1]
    return ranks


def _spread(measure: Measure, positions: Indexes, cell: Indexes, cells: Cells) -> Columns:
    """A cell's runs lie together, in order of time."""
    has_value = ~np.isnan(measure.values[positions])
    positions, cell, sign = positions[has_value], cell[has_value], measure.scale.sign
    values, date = measure.values[positions], measure.runs.date
    ordered = np.append(values[np.lexsort((sign * values, cell))], np.nan)
    end = np.cumsum(cells.runs)
    worst, best = (np.where(cells.runs > 0, one, -1) for one in (end - cells.runs, end - 1))
    is_pass = values == 100 if measure.is_score else np.zeros(len(values), bool)
    return {
        "passes": np.bincount(cell[is_pass], minlength=len(end)) if measure.is_score else None,
        "latest_date": date.names[np.append(date.codes[positions], 0)[best]],
        **measure.shown(
            median=(ordered[(worst + best) // 2] + ordered[(worst + best + 1) // 2]) / 2,
            best=ordered[best],
            worst=ordered[worst],
            latest=np.append(values, np.nan)[best],
        ),
    }
