"""Times what most teams have: small files, one that is overwritten, and a folder of many."""

import json
import shutil
import sys
import time
from collections import defaultdict
from pathlib import Path

from bench.figures import report, report_ratio
from bench.history import synthetic_runs, write_tree
from bench.processes import BENCHDB, INGEST, SETTLE_S, commit, forget, git, seconds
from bench.wide import table_rows, write_rows
from benchdb._core.records import Run, Step
from benchdb._ingest.redaction import redacted

_PANDAS = [sys.executable, "-c", "import pandas"]


def _evaluation(path: Path, number: int, cards: int) -> None:
    """One app's results with three metrics, and no date."""
    rows = table_rows([number], cards, metrics=3)
    write_rows(path, ({k: v for k, v in row.items() if k not in ("model", "date")} for row in rows))


def small_case(folder: Path, turns: int) -> None:
    root = folder / "small"
    _evaluation(root / "old.jsonl", 0, 200)
    _evaluation(root / "new.jsonl", 1, 200)
    works = {
        "Ingest of a file of 200 rows": [*INGEST, "new.jsonl"],
        "  its report": [*BENCHDB, "report"],
        "  compare of two such files": [*BENCHDB, "compare", "old.jsonl", "new.jsonl"],
    }
    baselines, times = [], defaultdict(list)
    # These take under a second, so they get more turns.
    for _ in range(2 * turns + 1):
        forget(root)
        baselines.append(seconds(_PANDAS, root))
        for work, command in works.items():
            times[work].append(seconds(command, root))
    report("Baseline: python -c 'import pandas'", f"{sorted(baselines)[turns]:.2f} s")
    for work, taken in times.items():
        report_ratio(work, taken, baselines, 1.5)


def overwritten(folder: Path, turns: int, rows: int = 20_000, versions: int = 200) -> None:
    """The same rows as a tenth of these versions of one file, and as all of them."""
    roots = {folder / f"versions-{count}": count for count in (versions // 10, versions)}
    for root, count in roots.items():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        git(root, "init")
        for number in range(count):
            _evaluation(root / "latest.jsonl", number, rows // count)
            commit(root, root / "latest.jsonl")
    few, many = roots
    times = defaultdict(list)
    for root in [few, many] * turns:
        forget(root)
        times[root].append(seconds([*INGEST, "latest.jsonl"], root))
    report_ratio(
        f"{rows:,} rows in ten times as many commits of one file", times[many], times[few], 2
    )
    _evaluation(many / "latest.jsonl", versions, rows // versions)
    nightly = seconds([*INGEST, "latest.jsonl"], many)
    report("  one more overwrite", f"{nightly:.2f} s, {nightly / times[many][-1]:.2g} of that")


def unchanged(folder: Path, turns: int, count: int = 2000) -> None:
    tables, tree = folder / f"tables-{count}", folder / f"tree-{count}"
    if not tables.exists():
        write_tree(tree, count)
        for number in range(count):
            _evaluation(tables / f"run-{number}.jsonl", number, 10)
        time.sleep(SETTLE_S)
    times = defaultdict(list)
    for root in [tables, tree] * (turns + 1):
        times[root].append(seconds(INGEST, root))
    report(f"First ingest of {count:,} tables of 10 rows", f"{times[tables][0]:.1f} s")
    report_ratio(
        "  unchanged, against as many run folders", times[tables][1:], times[tree][1:], 1.2, 1
    )


def redaction(count: int, ingest_s: float | None) -> None:
    """The search alone, through the texts of as many runs as the folders hold."""
    runs = [
        Run(
            run=run.folder,
            suite="synthetic",
            card=run.card,
            model=run.model,
            status="pending",
            stack=run.stack,
            reason=json.dumps(run.evidence),
            steps=[Step("assistant", turn) for turn in run.turns],
        )
        for run in synthetic_runs(count)
    ]
    start = time.process_time()
    for run in runs:
        redacted(run)
    taken = time.process_time() - start
    share = f", {taken / ingest_s:.2g} of their ingest" if ingest_s else ""
    report(f"Search for secrets in {count:,} runs, on one core", f"{taken:.2f} s{share}")
    load = "from benchdb._core.credentials import without_credentials as search; search({!r})"
    plain, random = ([sys.executable, "-c", load.format(text)] for text in ("a", "id" + "x7" * 12))
    seconds(random, Path())
    report(
        "  loading the rule set, where a text needs it",
        f"{seconds(random, Path()) - seconds(plain, Path()):.2f} s",
    )
