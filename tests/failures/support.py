"""Synthetic batch logs of a made-up app."""

import json

from tests.support import benchdb, rows, write


def log(root, day, cases, **start):
    """One batch on a day of January 2026. Each case is a row of the log."""
    first = {"benchdb": "start", "id": f"day-{day}", "suite": "bot", **start}
    lines = [first | {"started_at": f"2026-01-{day:02}T09:00:00Z"}, *cases, {"benchdb": "end"}]
    name = f"{day}-{start.get('model', '')}.jsonl"
    write(root / "runs" / name, "".join(f"{json.dumps(line)}\n" for line in lines))


def case(card, metrics, **more):
    metrics = {"passed": metrics} if isinstance(metrics, bool) else metrics
    return {"card": card, "metrics": metrics, **more}


def ingested(root, *options, status=0):
    result = benchdb("ingest", root, "--db", root / "results.db", *options)
    assert result.exit_code == status, result.output
    return root / "results.db"


def causes(db):
    return {row["card"]: row["cause"] for row in rows(db, "select * from run_details")}
