"""Writes the synthetic history straight into a database, with no run folders in between."""

import hashlib
from pathlib import Path

from bench.history import CARDS, HARNESS, ROWS, SUITE, SyntheticRun, synthetic_runs
from benchdb import CardVersion, Criterion, Run, Step, VersionClues
from benchdb._store.database import writing
from benchdb._store.rows import run_fields, run_rows
from benchdb._store.runs import Place
from benchdb._store.statements import card_statement
from benchdb._store.writer import UnitContent, Writer

# Short, so that a million runs take minutes to write and fit on a laptop.
_TRANSCRIPT_BYTES = 512


def write_database(path: Path, count: int) -> None:
    with writing(path) as connection:
        writer = Writer(connection)
        source = writer.put_source("synthetic", None)
        cards = [card_statement(_card(card), None) for card in CARDS]
        writer.put_unit(
            Place(0, "native", source.id, "cards", None), 0, UnitContent(statements=cards)
        )
        for number, run in enumerate(synthetic_runs(count, _TRANSCRIPT_BYTES), 1):
            place = Place(number, "native", source.id, f"runs/{run.folder}", None)
            rows = run_rows(run_fields([_record(run)]), [], print)
            writer.put_unit(place, 0, UnitContent(runs=rows))
        writer.finish(lambda source_id, path: True, is_all_stale=True)


def _criterion(row: str, points: int | None = None, evidence: str | None = None) -> Criterion:
    return Criterion(
        name=row,
        kind="machine" if row.startswith("M") else "judged",
        description=f"Synthetic criterion {row}",
        max_points=10,
        points=points,
        evidence=evidence,
    )


def _card(card: str) -> CardVersion:
    return CardVersion(
        suite=SUITE,
        card=card,
        label="1",
        card_hash=hashlib.sha256(card.encode()).hexdigest(),
        prompt=f"Do the synthetic task {card}.",
        rubric=[_criterion(row) for row in ROWS],
        is_current=True,
    )


def _record(run: SyntheticRun) -> Run:
    return Run(
        run=f"{SUITE}/{run.folder}",
        suite=SUITE,
        card=run.card,
        version=VersionClues(label="1"),
        model=run.model,
        harness=HARNESS,
        date=run.date,
        repeat=run.repeat,
        status="scored",
        points=sum(run.awards),
        max_points=100,
        judge="madeup-judge",
        hardware="synthetic machine",
        cost_usd=run.cost_usd,
        duration_s=60 * run.minutes,
        tokens_in=51_200,
        tokens_out=4000,
        turns=4,
        notes="A synthetic run, made for the speed benchmark.",
        criteria=list(map(_criterion, ROWS, run.awards, run.evidence)),
        stack=run.stack | {"commit": run.commit},
        steps=[Step("assistant" if n % 2 else "user", text) for n, text in enumerate(run.turns)],
    )
