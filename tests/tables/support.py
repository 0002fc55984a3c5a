"""Small synthetic result files, with made-up names."""

import json
import os
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

from benchdb._core.folders import Scope
from benchdb._core.questions import Reading
from benchdb._core.records import Metric, Problem, RunColumns
from benchdb._core.settings import Settings
from benchdb._formats.tables import FORMAT
from benchdb._formats.tables.choosing import choose_tables
from benchdb._formats.tables.mapping import new_mapping
from tests.imports.support import tuples
from tests.support import benchdb, write

CLEAN = (
    "model,task,score,date\n"
    "heron-1,sort,0.5,2026-03-25\n"
    "heron-1,merge,1,2026-03-04\n"
    "wren-2,sort,0,2026-03-04\n"
)
CLEAN_RUNS = [
    ("heron-1", "merge", 100, "2026-03-04"),
    ("heron-1", "sort", 50, "2026-03-25"),
    ("wren-2", "sort", 0, "2026-03-04"),
]


def read(content, name=None, **mapping):
    """What the reader alone makes of a file. Text is a CSV, and anything else JSON."""
    is_text = isinstance(content, str)
    path = os.path.abspath(name or ("results.csv" if is_text else "results.json"))
    if content is not None:
        write(Path(path), content if is_text else json.dumps(content, indent=1))
    given = new_mapping(**mapping).to_json() if mapping else None
    scope = Scope(os.path.dirname(path), Settings())
    (unit,) = choose_tables({path: scope}, {path: given})
    records = defaultdict(list)
    for record in FORMAT.read(unit):
        records[type(record)].append(record)
    found = [run for columns in records[RunColumns] for run in columns.runs()]
    values = defaultdict(list)
    for run in found:
        for metric, value in run.metrics.items():
            if value is not None:
                values[" ".join(filter(None, (run.model, run.setup, metric)))].append(value)
    return SimpleNamespace(
        runs=found,
        cards=list(dict.fromkeys(run.card for run in found)),
        means={key: round(fmean(own), 4) for key, own in values.items()},
        metrics={one.name: one for one in records[Metric]},
        main=next((one.name for one in records[Metric] if one.is_main), None),
        reading=records[Reading][0],
        problems=[(one.line, one.message) for one in records[Problem]],
    )


def ingest(*arguments, exit_code=0):
    """Into results.db in the current folder. Returns what was said on standard error."""
    result = benchdb("ingest", *arguments)
    assert result.exit_code == exit_code, result.stdout + result.stderr
    return result.stderr


def query(sql):
    return tuples("results.db", sql)


def runs(columns="model, card, score, date"):
    return query(f"select {columns} from run_details order by {columns}")


def ids():
    return dict(query("select run, score from runs"))
