"""Writes made-up cards and run folders, the same ones each time."""

import datetime as dt
import math
import os
import random
import shutil
import subprocess
from pathlib import Path
from typing import Any

import jinja2
import yaml

from benchdb._demo import transcripts
from benchdb._demo.cast import (
    CARDS,
    MODELS,
    NEW_CARD,
    NEWCOMER,
    NEWCOMERS_CARDS,
    RUBRIC,
    DemoCard,
    Model,
)

ROUNDS = 16
FIRST_DAY = dt.date(2026, 3, 2)
DAYS_BETWEEN_ROUNDS = 3
# The planted regression: this model gets worse in the round that brings a new client library.
REGRESSED_MODEL = "basalt-pro"
REGRESSION_ROUND = 10
_SKILL_LOST = 2.2
# The incident: for one round, a new sandbox lets nobody write a file.
INCIDENT_ROUND = 5
_SKILL_LOST_IN_INCIDENT = 6
# An annotation excludes this model's runs of this round.
_EXCLUDED = ("dune-mini", 8)
# The round from which a card has a second version. Nobody has run the later one yet.
_REVISIONS = {"flaky-test": 2, "slow-query": ROUNDS}
# The second judge sees the last rounds, and is kinder to one model.
_FIRST_ROUND_JUDGED_TWICE = 12
_FAVOURED_MODEL = "aurora-small"

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    trim_blocks=True,
    keep_trailing_newline=True,
)


def day_of(round_number: int) -> dt.date:
    return FIRST_DAY + dt.timedelta(days=DAYS_BETWEEN_ROUNDS * round_number)


def write_history(tree: Path) -> None:
    """Fills a new folder, and commits to a repository there so that cards have a history."""
    chance = random.Random(2026)
    _render(tree / "benchdb.yml", "benchdb.yml", newcomer=NEWCOMER)
    for round_number in (0, *_REVISIONS.values()):
        for card in (*CARDS, NEW_CARD):
            version = _version(card, round_number)
            _render(tree / f"cards/{card.name}.md", "card.md", card=card, version=version)
        _commit(tree, day_of(round_number))
    for round_number in range(ROUNDS):
        for model in MODELS:
            for card in CARDS if round_number >= model.first_round else ():
                _write_run(tree, card, model, round_number, chance)
    for round_number in range(NEWCOMER.first_round, ROUNDS):
        for card in NEWCOMERS_CARDS:
            _write_run(tree, card, NEWCOMER, round_number, chance)
    excluded = {"model": _EXCLUDED[0], "day": day_of(_EXCLUDED[1])}
    _render(
        tree / "annotations.yml", "annotations.yml", day=day_of(INCIDENT_ROUND), excluded=excluded
    )
    _commit(tree, day_of(ROUNDS))


def _version(card: DemoCard, round_number: int) -> int:
    return 2 if round_number >= _REVISIONS.get(card.name, math.inf) else 1


def _write_run(
    tree: Path, card: DemoCard, model: Model, round_number: int, chance: random.Random
) -> None:
    folder = tree / "runs" / card.name / f"{day_of(round_number)}_{model.name}_{model.harness}"
    has_regressed = model.name == REGRESSED_MODEL and round_number >= REGRESSION_ROUND
    is_blocked = round_number == INCIDENT_ROUND
    is_last = round_number == ROUNDS - 1
    edge = model.skill - card.difficulty - _SKILL_LOST * has_regressed
    edge -= _SKILL_LOST_IN_INCIDENT * is_blocked
    if model.best_at:
        edge += 0.8 if card.tag == model.best_at else -0.4
    passes = [chance.random() < 1 / (1 + math.exp(row.difficulty - edge)) for row in RUBRIC]
    meta = _meta(card, model, round_number, effort=chance.uniform(0.7, 1.4))
    meta["stack"] = {
        "python": "3.12.4",
        "model-client": "2.0.0" if has_regressed else "1.8.2",
        "sandbox": "4.1.0" if is_blocked else "4.0.3",
    }
    if is_last and card == CARDS[-1] and model == MODELS[-1]:
        meta["status"] = "pending"
    if chance.random() < 0.004:
        meta |= {"status": "error", "reason": "The sandbox did not start (synthetic)"}
    _write(folder / "meta.yaml", yaml.dump(meta, Dumper=_DUMPER, sort_keys=False))
    if meta["status"] == "error":
        return

    if is_blocked:
        passes[0], text = False, transcripts.blocked_transcript(card)
    elif is_last and has_regressed and card.name == "memory-leak":
        passes[0], text = False, transcripts.long_transcript(card)
    else:
        text = transcripts.short_transcript(card, tests_pass=passes[0], has_regressed=has_regressed)
    _write(folder / "transcript.jsonl", text)
    _render(folder / "artifacts/tests.svg", "tests.svg", passed=24 if passes[0] else 21)
    is_pending = meta["status"] == "pending"
    awards = zip(RUBRIC, [None] * len(RUBRIC) if is_pending else passes, strict=True)
    _render(folder / "score.md", "score.md", awards=awards)
    if round_number >= _FIRST_ROUND_JUDGED_TWICE and not is_pending:
        _write_second_judgement(folder, model, passes)


def _meta(card: DemoCard, model: Model, round_number: int, *, effort: float) -> dict[str, Any]:
    effort *= 1 + card.difficulty / 4
    return {
        "benchmark": card.name,
        "prompt_version": _version(card, round_number),
        "date": day_of(round_number).isoformat(),
        "model": model.name,
        "harness": model.harness,
        "run": {
            "duration_minutes": round(4 * effort, 2),
            "cost_usd": model.cost_usd and round(model.cost_usd * effort, 4),
            "tokens": {"input": round(90_000 * effort), "output": round(5_000 * effort)},
            "turns": 4,
        },
        "status": "complete",
        "score": {"judge": "synthetic-judge"},
        "notes": "Synthetic run, written by the demo. No model produced it.",
    }


def _write_second_judgement(folder: Path, model: Model, passes: list[bool]) -> None:
    chance = random.Random(f"{folder.parent.name}/{folder.name}")
    forgives = 0.7 if model.name == _FAVOURED_MODEL else 0.15
    awards = [
        (row, chance.random() < (0.95 if has_passed else forgives))
        for row, has_passed in zip(RUBRIC, passes, strict=True)
        if row.name.startswith("J")
    ]
    _render(folder / "score.second-judge.md", "score.md", awards=awards)


def _commit(tree: Path, day: dt.date) -> None:
    """Without git the demo still works; its cards then have no earlier versions."""
    if shutil.which("git") is None:
        return
    # The user's own hooks, signing keys and repository have no part in this.
    environment = {name: value for name, value in os.environ.items() if "GIT_" not in name}
    environment["GIT_CONFIG_GLOBAL"] = os.devnull
    for role in ("GIT_AUTHOR", "GIT_COMMITTER"):
        environment[f"{role}_NAME"] = "demo"
        environment[f"{role}_EMAIL"] = "demo@example.invalid"
        environment[f"{role}_DATE"] = f"{day}T09:00:00Z"
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Add synthetic data"]):
        command = ["git", "-c", "gc.auto=0", *arguments]
        subprocess.run(command, cwd=tree, env=environment, capture_output=True, check=True)


def _render(path: Path, template: str, **values: Any) -> None:
    _write(path, _TEMPLATES.get_template(template).render(rubric=RUBRIC, **values))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
