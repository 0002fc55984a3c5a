"""The rows of `_means`: a system's mean over cards, in a batch, on a day or under a version."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.standings.columns import Columns, taken
from benchdb._analysis.standings.measure import Measure, distinct
from benchdb._analysis.standings.suite_runs import Labels, SuiteRuns
from benchdb._stats.cells import Indexes, by_group, own_newest, ratio
from benchdb._stats.intervals import means_over_cards

# A prime, so that different sets of card versions seldom have equal sums.
_MODULUS = 1_000_000_007


def by_batch(measure: Measure, positions: Indexes) -> Columns:
    return _stepped(measure, positions, measure.runs.batch) | {"kind": "batch"}


def breakdowns(measure: Measure, positions: Indexes) -> Iterator[Columns]:
    """The other kinds of row, which are kept for the main metric only."""
    runs = measure.runs
    yield _stepped(measure, of_days(measure, positions), runs.date) | {"kind": "day"}
    scored = positions[~np.isnan(measure.values[positions])]
    current = scored[runs.catalogue.is_current[runs.version[scored]]]
    for name, versions in _stack_entries(runs, current):
        own = current[versions.codes[current] > 0]
        yield _stepped(measure, own, versions) | {"kind": "stack", "name": name}

    scored = scored[measure.is_up_to_date[scored]]
    entrants, system = distinct(runs.entrant[scored])
    since = {"since": measure.since(entrants)}
    every = _means(measure, scored, system, entrants) | since
    if measure.is_score:
        yield every | {"kind": "passes", "outcomes": _outcomes(measure, scored, system)}
    shared, harnesses = in_all_harnesses(measure, scored)
    if len(shared) < len(scored):
        every = _means(measure, shared, entrants.searchsorted(runs.entrant[shared]), entrants)
    yield every | since | {"kind": "harness", "harnesses": harnesses[entrants]}


def of_days(measure: Measure, positions: Indexes) -> Indexes:
    runs = measure.runs
    is_current = runs.catalogue.is_current[runs.version[positions]]
    return positions[is_current & (runs.date.codes[positions] > 0) & ~runs.is_pending[positions]]


def on_newest_versions(measure: Measure, positions: Indexes) -> Indexes:
    cells, cell = measure.cells(positions, measure.runs.entrant[positions])
    return positions[own_newest(cells)[cell]]


def in_all_harnesses(measure: Measure, scored: Indexes) -> tuple[Indexes, Indexes]:
    """The runs on versions that a model scored in all its harnesses, and how many each one has."""
    runs, size = measure.runs, len(measure.runs.catalogue.versions)
    keys = zip(*(runs.entrants[name] for name in ("variant", "model", "setup")), strict=True)
    numbers: dict[tuple[str, ...], int] = {}
    family = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
    harnesses = np.bincount(family[distinct(runs.entrant[scored])[0]], minlength=len(numbers))
    if harnesses.max(initial=0) > 1:
        cells, cell = distinct(runs.entrant[scored] * size + runs.version[scored])
        own = family[cells // size]
        place = distinct(own * size + cells % size)[1]
        scored = scored[(np.bincount(place)[place] == harnesses[own])[cell]]
    return scored, harnesses[family]


def _stepped(measure: Measure, positions: Indexes, steps: Labels) -> Columns:
    size = len(steps.names)
    keys, row = distinct(measure.runs.entrant[positions] * size + steps.codes[positions])
    return _means(measure, positions, row, keys // size) | {"step": steps.names[keys % size]}


def _means(measure: Measure, positions: Indexes, row: Indexes, entrants: Indexes) -> Columns:
    """Where a row has runs on two versions of a card, only the newer one with a value counts."""
    runs, rows = measure.runs, len(entrants)
    cells, cell = measure.cells(positions, row)
    is_newest = own_newest(cells)
    cells, is_counted = cells.take(is_newest), is_newest[cell]
    scored = cells.take(cells.runs > 0)
    mean, low, high = means_over_cards(scored, rows, measure.scale.bounds)
    counts = {
        name: np.bincount(cells.system, getattr(cells, name), rows).astype(np.int64)
        for name in ("runs", "missing", "errors")
    }
    total = np.bincount(scored.system, scored.mean * scored.runs, rows)
    marks = np.fmod(runs.catalogue.ids[scored.version], _MODULUS)
    moments = runs.moment.first(positions, row, rows)
    return {
        "suite": runs.suite,
        "metric": measure.name,
        **taken(runs.entrants, entrants),
        "is_oracle": 1 * runs.is_oracle[runs.entrant.searchsorted(entrants)],
        # A moment with no time of day is the date with a repeat number.
        "started_at": [moment and moment.partition("#")[0][:27].rstrip() for moment in moments],
        "first_date": runs.date.first(positions, row, rows),
        "cards": np.bincount(scored.system, minlength=rows),
        **counts,
        "other_version_runs": np.bincount(row[~is_counted], minlength=rows),
        **measure.shown(mean=mean, ci_low=low, ci_high=high, run_mean=ratio(total, counts["runs"])),
        "card_set": np.where(counts["runs"], np.bincount(scored.system, marks, rows), np.nan),
        # No view shows these for the other metrics.
        **({} if measure.name else runs.totals(positions[is_counted], row[is_counted], rows)),
    }


def _outcomes(measure: Measure, scored: Indexes, system: Indexes) -> list[str]:
    """For each system, as JSON: how many cards had so many runs and so many passes."""
    cells, cell = measure.cells(scored, system)
    passes = np.bincount(cell[measure.values[scored] == 100], minlength=len(cells.runs))
    is_newest = own_newest(cells)
    runs, passes = cells.runs[is_newest], passes[is_newest]
    found = []
    for own in by_group(cells.system[is_newest], system.max(initial=-1) + 1):
        cards = Counter(zip(runs[own].tolist(), passes[own].tolist(), strict=True))
        rows = [{"runs": n, "passes": c, "cards": k} for (n, c), k in sorted(cards.items())]
        found.append(json.dumps(rows))
    return found


def _stack_entries(runs: SuiteRuns, positions: Indexes) -> Iterator[tuple[str, Labels]]:
    """Each name in the stacks, with each run's version of it. One run stands for its stack."""
    stacks, first = np.unique(runs.stack.codes[positions], return_index=True)
    stack_of = dict(zip(runs.rowid[positions[first]].tolist(), stacks.tolist(), strict=True))
    entries: defaultdict[str, dict[int, Any]] = defaultdict(dict)
    query, given = sql.named("standings/queries.stacks"), (json.dumps(list(stack_of)),)
    for rowid, name, version in runs.connection.execute(query, given):
        entries[name][stack_of[rowid]] = version
    for name, versions in entries.items():
        names, codes = np.unique(np.array(list(versions.values()), object), return_inverse=True)
        of_stack = np.zeros(len(runs.stack.names), np.int64)
        of_stack[list(versions)] = codes + 1
        yield name, Labels(of_stack[runs.stack.codes], np.append(np.array([None]), names))
