"""Times the ingest of run folders, against a loop that only parses their meta.yaml."""

import dataclasses
import datetime as dt
import shutil
import statistics
import time
from collections import defaultdict
from pathlib import Path

from bench.figures import report, report_ratio
from bench.history import synthetic_runs, write_run, write_tree
from bench.processes import BASELINE, INGEST, SETTLE_S, commit, forget, git, seconds, watched


def _checkout(root: Path, count: int) -> Path:
    if not root.exists():
        write_tree(root, count)
        git(root, "init")
        commit(root, root)
        time.sleep(SETTLE_S)
    return root


def _add_run(root: Path, count: int) -> Path:
    """One more run on the history's last day."""
    run = next(synthetic_runs(1))
    last_day = run.date + dt.timedelta(89 if count <= 10_000 else 364)
    run = dataclasses.replace(run, date=last_day, repeat=100)
    while (root / "runs" / run.folder).exists():
        run = dataclasses.replace(run, repeat=run.repeat + 1)
    write_run(root, run)
    return root / "runs" / run.folder


def ten_thousand(folder: Path, turns: int) -> float:
    """Returns the time of a full ingest."""
    checkout = _checkout(folder / "runs-10000", 10_000)
    plain = folder / "plain-10000"
    if not plain.exists():
        shutil.copytree(checkout, plain, ignore=shutil.ignore_patterns(".git"))
    seconds(INGEST, checkout)
    baselines = []
    times: defaultdict[tuple[str, float, float | None], list[float]] = defaultdict(list)
    for _ in range(turns):
        baselines.append(seconds([*BASELINE, "*"], plain))
        forget(plain)
        times["Full ingest of 10,000 run folders", 0.4, 0.25].append(seconds(INGEST, plain))
        for root, place in ((plain, ""), (checkout, ", in git")):
            times[f"  nothing changed{place}", 0.1, None].append(seconds(INGEST, root))
            added = _add_run(root, 10_000)
            if root == checkout:
                commit(root, added)
            times[f"  one new run{place}", 0.1, None].append(seconds(INGEST, root))
    report("Baseline: yaml.safe_load of 10,000 meta.yaml", f"{statistics.median(baselines):.1f} s")
    for (work, most, aim), taken in times.items():
        report_ratio(work, taken, baselines, most, aim)
    return statistics.median(next(iter(times.values())))


def hundred_thousand(folder: Path, ten_thousand_s: float | None) -> Path:
    """Returns the database. The baseline is linear, so it is timed on a tenth of the cards."""
    root = _checkout(folder / "runs-100000", 100_000)
    baseline = 10 * seconds([*BASELINE, "card-?0"], root)
    report("Baseline: ten times that of 10,000 of 100,000 meta.yaml", f"{baseline:.0f} s")
    forget(root)
    taken, peak_mb = watched(INGEST, root)
    if ten_thousand_s is None:
        report("Full ingest of 100,000 run folders", f"{taken:.0f} s")
    else:
        report_ratio("Full ingest of 100,000, against 10,000", [taken], [ten_thousand_s], 12)
    report("  its peak memory", f"{peak_mb:.0f} MB", "under 1,000 MB", peak_mb < 1000)
    report("  its database", f"{(root / 'results.db').stat().st_size / 1e6:.0f} MB")
    commit(root, _add_run(root, 100_000))
    report_ratio("  one new run, in git", [seconds(INGEST, root)], [baseline], 0.02)
    return root / "results.db"
