"""Opens the folder of a run that an operator is about to make."""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchdb._cards import Card
from benchdb._core.errors import BenchdbError
from benchdb._core.reading.values import day_of, parse_moment
from benchdb._execute.record.folders import create_run
from benchdb._execute.record.score_sheet import blank_sheet
from benchdb._execute.record.scorecards import blank_evidence
from benchdb._execute.record.starting import starter


def dated(stamped: Mapping[str, Any], typed: str) -> dict[str, Any]:
    """For a run that was made earlier. Its time of day is known only if one is given."""
    try:
        moment = parse_moment(typed)
    except ValueError as error:
        raise BenchdbError(f"--date {typed} {error}") from error
    # Somewhere it is tomorrow already.
    if day_of(moment) > dt.datetime.now(dt.UTC).date() + dt.timedelta(days=1):
        raise BenchdbError(f"--date {typed} is in the future. Give the day of the run.")
    meta = {**stamped, "date": day_of(moment).isoformat(), "started_at": moment.isoformat()}
    if not isinstance(moment, dt.datetime):
        del meta["started_at"]
    return meta


def open_run(runs: Path, card: Card, stamped: Mapping[str, Any]) -> Path:
    """A new folder with meta.yaml, a transcript stub, and what the card is scored from."""
    meta = {
        **stamped,
        "operator": "",
        "run": dict.fromkeys(("duration_minutes", "cost_usd", "tokens_in", "tokens_out", "turns")),
        "status": "pending",
    }
    files = {"transcript.md": starter("transcript.md")}
    if card.kind == "weighted":
        files["evidence.json"] = blank_evidence(card)
    elif card.kind == "rubric":
        files["score.md"] = blank_sheet(card)
        meta["score"] = {"machine": None, "judged": None, "total": None, "judge": ""}
    else:
        raise BenchdbError(f"{card.id} has no rubric to fill in. Record it with `benchdb run`.")
    folder = create_run(runs, {**meta, "notes": ""}, files)
    (folder / "artifacts").mkdir()
    return folder
