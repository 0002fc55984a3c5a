"""Times the ingest of wide tables, against a plain insert of the same file."""

import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from bench.figures import report, report_ratio
from bench.processes import INGEST, forget, seconds, watched
from bench.wide import model_name, table_rows, write_rows, write_table

_MODELS = 20
_CARDS = 14_000
_SHAPE_CARDS = 1000
_PARTS = (20, 200)
_INSERT = [sys.executable, "-m", "sqlite_utils", "insert", "plain.db", "runs", "wide.jsonl", "--nl"]
# Prints the seconds that an ingest spends on ranking.
_TIMED_RANKING = [sys.executable, "-m", "bench.ranking_share"]


def wide(folder: Path, turns: int) -> Path:
    """Returns the database of 20 models by 14,000 cards."""
    whole, small, five, files = (folder / f"wide{end}" for end in ("", "-1400", "-five", "-files"))
    write_table(whole / "wide.jsonl", range(_MODELS), _CARDS)
    write_table(small / "wide.jsonl", range(_MODELS), _CARDS // 10)
    write_table(five / "wide.jsonl", range(_MODELS), _CARDS, metrics=5)
    times: defaultdict[str | Path, list[float]] = defaultdict(list)
    for turn in range(turns):
        (whole / "plain.db").unlink(missing_ok=True)
        times["insert"].append(seconds(_INSERT, whole))
        for root in (small, whole) if turn else (small, five, whole):
            forget(root)
            taken, peak_mb = watched([*INGEST, "wide.jsonl"], root)
            times[root].append(taken)
    size_mb = (whole / "results.db").stat().st_size / 1e6
    report("Baseline: sqlite-utils insert --nl", f"{statistics.median(times['insert']):.1f} s")
    report_ratio("Table of 20 models by 14,000 cards", times[whole], times["insert"], 2.5, 1.5)
    report("  its peak memory", f"{peak_mb:.0f} MB", "at most 400 MB", peak_mb <= 400)
    report("  its file", f"{size_mb:.0f} MB", "at most 120 MB", size_mb <= 120)
    report_ratio("  with five metrics, against one", times[five], times[whole][:1], 2)
    report_ratio("  against 1,400 cards", times[whole], times[small], 12)

    shutil.rmtree(files, ignore_errors=True)
    for model in range(_MODELS):
        write_table(files / "results" / f"{model_name(model)}.jsonl", [model], _CARDS)
    full = seconds([*INGEST, "results", "--suite", "wide"], files)
    write_table(files / "results" / f"{model_name(_MODELS)}.jsonl", [_MODELS], _CARDS)
    added = seconds([*INGEST, "results", "--suite", "wide"], files)
    report("The same as one file for each model", f"{full:.1f} s")
    report_ratio("  one more model's file", [added], [full], 0.25)
    return whole / "results.db"


def shapes(folder: Path, turns: int) -> None:
    """The same 20,000 rows, cut into 20 parts and into 200."""
    for shape in ("file", "variant", "suite", "judge"):
        roots = [folder / f"{shape}s-{parts}" for parts in _PARTS]
        for root, parts in zip(roots, _PARTS, strict=True):
            shutil.rmtree(root, ignore_errors=True)
            files = defaultdict(list)
            for index, row in enumerate(table_rows(range(_MODELS), _SHAPE_CARDS)):
                part = f"{shape}-{index % _SHAPE_CARDS * parts // _SHAPE_CARDS}"
                files[part if shape == "file" else "all"].append(
                    row if shape == "file" else row | {shape: part}
                )
            for name, rows in files.items():
                write_rows(root / "results" / f"{name}.jsonl", rows)
        times = defaultdict(list)
        for root in roots * turns:
            forget(root)
            times[root].append(seconds([*INGEST, "results"], root))
        report_ratio(
            f"20,000 rows in ten times as many {shape}s", times[roots[1]], times[roots[0]], 2
        )


def ranking_shares(folder: Path) -> None:
    """A fifth of the results are missing, so that ranking has gaps to estimate."""
    for models, cards in ((200, 40), (1000, 500)):
        table = folder / f"models-{models}" / "wide.jsonl"
        write_table(table, range(models), cards, missing=0.2)
        forget(table.parent)
        start = time.perf_counter()
        printed = subprocess.run([*_TIMED_RANKING, table], check=True, capture_output=True).stdout
        whole = time.perf_counter() - start
        work = f"Ranking {models:,} models on {cards} cards, against their ingest"
        report_ratio(work, [float(printed)], [whole], 0.1)
