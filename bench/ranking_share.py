"""`python -m bench.ranking_share TABLE`: ingests it, and prints the seconds spent ranking."""

import sys
import time
from pathlib import Path
from typing import Any

import benchdb
from benchdb._analysis.standings import grid
from benchdb._stats.ranking import rank

spent = 0.0


def timed(*arguments: Any) -> Any:
    global spent
    start = time.perf_counter()
    try:
        return rank(*arguments)
    finally:
        spent += time.perf_counter() - start


vars(grid)["rank"] = timed
benchdb.ingest(sys.argv[1], db=Path(sys.argv[1]).with_name("results.db"))
print(spent)
