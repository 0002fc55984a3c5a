"""`python -m bench.ranking_share TABLE`: ingests it, and prints the seconds spent on ranks.

They include reading the cells, card health, and writing the rows.
"""

import sys
import time
from pathlib import Path
from typing import Any

import benchdb
from benchdb._analysis.standings import ranked_summaries

spent = 0.0
untimed = ranked_summaries.refresh_ranks


def timed(*arguments: Any, **options: Any) -> Any:
    global spent
    start = time.perf_counter()
    try:
        return untimed(*arguments, **options)
    finally:
        spent += time.perf_counter() - start


ranked_summaries.refresh_ranks = timed
benchdb.ingest(sys.argv[1], db=Path(sys.argv[1]).with_name("results.db"))
print(spent)
