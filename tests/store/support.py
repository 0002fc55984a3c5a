"""Small synthetic trees, and a way to compare databases."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import yaml

from benchdb._core.folders import Scope
from benchdb._core.metric_settings import read_metric_settings
from benchdb._core.reading.fields import parse_yaml
from benchdb._core.records import Run
from benchdb._core.settings import Settings
from benchdb._ingest.reading import read_unit
from benchdb._store.database import writing
from benchdb._store.runs import Place
from benchdb._store.values import stable_id
from benchdb._store.writer import Writer
from tests.support import rows, write

RUBRIC = {"M1": 40, "J1": 60}


def card(root, name="task", version=1, prompt="Do it.", rubric=RUBRIC):
    rows = "".join(f"| {row} | Synthetic row | {points} |\n" for row, points in rubric.items())
    return write(
        root / "cards" / f"{name}.md",
        f"---\nid: {name}\nversion: {version}\n---\n# {name}\n\n## Prompt\n\n```\n{prompt}\n```\n\n"
        f"## Rubric\n\n| # | Criterion | Pts |\n|---|---|---|\n{rows}",
    )


def run(root, card="task", model="alpha", score=50, day=1, repeat=1, transcript=None, **meta):
    """A synthetic run folder. The score may also be "pending" or "error"."""
    date = f"2026-01-{day:02d}"
    harness = meta.setdefault("harness", "rig")
    folder = root / "runs" / card / f"{date}_{model}_{harness}_{repeat}"
    status = score if isinstance(score, str) else "complete"
    fields = {"benchmark": card, "prompt_version": 1, "date": date, "model": model}
    write(folder / "meta.yaml", yaml.safe_dump(fields | {"status": status} | meta))
    rows = "".join(
        f"| {row} | Synthetic row | {points} | "
        f"{'' if isinstance(score, str) else round(points * score / 100, 6)} | seen |\n"
        for row, points in RUBRIC.items()
    )
    header = "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n"
    write(folder / "score.md", header + rows)
    if transcript:
        write(folder / "transcript.md", f"**assistant:** {transcript}\n")
    return folder


def content(db):
    """Every table and view, apart from what only records the order or time of writing."""
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("pragma integrity_check").fetchall() == [("ok",)]
        assert connection.execute("pragma foreign_key_check").fetchall() == []
        connection.execute(
            "insert into _texts_fts (_texts_fts, rank) values ('integrity-check', 1)"
        )
        connection.rollback()
        names = connection.execute(
            "select name from sqlite_master where type in ('table', 'view') "
            "and name not like '_texts_fts%' and name not like '%sqlite_%'"
        ).fetchall()
        columns = {"_texts": "run, kind, steps, text"}
        return {
            name: sorted(
                connection.execute(f"select {columns.get(name, '*')} from {name}"), key=repr
            )
            for (name,) in names
        }


def result(card="q1", model="heron", **fields):
    """A synthetic Run. Its id comes from its card and model, unless one is given."""
    defaults = {"run": f"{card}/{model}", "suite": "demo", "status": "scored"}
    return Run(card=card, model=model, **defaults | fields)


def store(db, files, settings=None, flags=()):
    """Puts each file's records in db, as an ingest would. A file with None is removed."""
    scope = Scope(str(db.parent), Settings())
    with writing(db) as connection:
        writer = Writer(connection)
        source = writer.put_source(".", None)
        writer.choose_metrics(source.id, flags)
        if settings is not None:
            fields = parse_yaml(settings, "benchdb.yml")
            metrics, problems = read_metric_settings(Settings(fields=fields))
            writer.projects.put(".", problems=problems, metrics=metrics)
        for path, records in files.items():
            place = Place(stable_id(path), "synthetic", source.id, path, None)
            reader = SimpleNamespace(name="synthetic", read=lambda _, records=records: records)
            found = SimpleNamespace(format=reader, unit=SimpleNamespace(path=path, scope=scope))
            if records is None:
                writer.remove_unit(place)
            else:
                writer.put_unit(place, 0, read_unit(found))
        writer.finish(lambda source_id, path: True, is_all_stale=False)
        return writer.counts()


def notices(db):
    query = "select message from _notices union all select message from _problems"
    return [row["message"] for row in rows(db, query)]
