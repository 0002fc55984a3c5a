"""The speed benchmark: prints each figure beside its target."""

import compileall
import os
import platform
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

import benchdb
from bench import failures, files, folders, tables
from bench.database import write_database
from bench.figures import report
from bench.pages import report_pages, time_pages
from bench.processes import INGEST, seconds

_HEAVY = {"pandas", "scipy", "sqlite_utils", "datasette"}
_PARTS = ("small", "10000", "shapes", "causes", "wide", "ranking", "100000")
_MILLION = "1000000"


def help_imports() -> None:
    command = [sys.executable, "-X", "importtime", "-m", "benchdb", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    heavy = _HEAVY & {line.rpartition("|")[2].strip() for line in log.splitlines()}
    report("Heavy imports of `benchdb --help`", ", ".join(heavy) or "none", "none", not heavy)


def mlflow_peer(python: str, ten_thousand_s: float) -> None:
    command = [python, "-m", "bench.mlflow_peer"]
    environment = os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true"}
    output = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    report("MLflow, logging to SQLite", f"{1000 * float(output.stdout):.1f} ms a run")
    report("  benchdb's full ingest", f"{ten_thousand_s / 10:.2f} ms a run")


def million(folder: Path) -> Path:
    db = folder / "million" / "results.db"
    if not db.exists():
        (db.parent / "runs").mkdir(parents=True, exist_ok=True)
        (db.parent / "benchdb.yml").touch()
        write_database(db, 1_000_000)
    # An ingest of the empty tree beside it brings the summaries up to date.
    seconds(INGEST, db.parent)
    return db


@click.command()
@click.option(
    "--only",
    multiple=True,
    type=click.Choice([*_PARTS, _MILLION]),
    help="Run just these parts. The last runs only if it is named.",
)
@click.option("--turns", default=2, show_default=True, help="Timings for each median.")
@click.option("--keep", type=click.Path(path_type=Path), help="Keep and reuse the inputs here.")
@click.option("--all-pages", is_flag=True, help="Print each page's time.")
@click.option("--mlflow", metavar="PYTHON", help="Also time MLflow, under a Python that has it.")
def main(
    only: tuple[str, ...], turns: int, keep: Path | None, all_pages: bool, mlflow: str | None
) -> None:
    """Time benchdb on synthetic runs."""
    click.echo(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}"
    )
    # As installing does. An editable install may be kept from writing its bytecode.
    compileall.compile_dir(Path(benchdb.__file__).parent, quiet=1)
    help_imports()
    served: dict[str, Path] = {}
    failed: list[str] = []
    full = None
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).resolve()
        for part in only or _PARTS:
            with _part(part, failed):
                if part == "small":
                    files.small_case(folder, turns)
                elif part == "10000":
                    full = folders.ten_thousand(folder, turns)
                    files.redaction(10_000, full)
                    if mlflow:
                        mlflow_peer(mlflow, full)
                elif part == "shapes":
                    tables.shapes(folder, turns)
                    files.overwritten(folder, turns)
                    files.unchanged(folder, turns)
                elif part == "causes":
                    failures.causes(folder)
                elif part == "wide":
                    served["on the wide table"] = tables.wide(folder, turns)
                elif part == "ranking":
                    tables.ranking_shares(folder)
                elif part == "100000":
                    served["at 100,000 runs"] = folders.hundred_thousand(folder, full)
                else:
                    served["at a million runs"] = million(folder)
        with _part("pages", failed):
            for where, pages in time_pages(served).items():
                report_pages(where, pages, has_target="million" not in where, show_all=all_pages)
    if failed:
        raise click.ClickException(f"these parts failed: {', '.join(failed)}")


@contextmanager
def _part(name: str, failed: list[str]) -> Iterator[None]:
    """A part that fails does not cost the figures of the others."""
    start = time.perf_counter()
    try:
        yield
    except Exception:
        traceback.print_exc()
        failed.append(name)
    click.echo(f"({name} took {time.perf_counter() - start:.0f} s)")


main()
