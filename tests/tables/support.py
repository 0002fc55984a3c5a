"""Small synthetic tables, with made-up models."""

from tests.imports.support import tuples
from tests.support import benchdb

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
