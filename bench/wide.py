"""A seeded, synthetic table: made-up models that each answer many questions once."""

import json
import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

_SEED = 2
_MORE_METRICS = ("faithfulness", "relevance", "recall", "precision")


def model_name(number: int) -> str:
    return f"madeup-{number:02d}"


def card_name(number: int) -> str:
    return f"question-{number:05d}"


def table_rows(
    models: Iterable[int], cards: int, missing: float = 0.0, metrics: int = 1
) -> Iterator[dict[str, Any]]:
    """Each model has a day of its own, as if it were run on release."""
    rng = random.Random(_SEED)
    difficulties = [rng.gauss(0, 1.5) for _ in range(cards)]
    for model in models:
        rng = random.Random(f"{_SEED} {model}")
        ability = rng.gauss(0.5, 1)
        for card, difficulty in enumerate(difficulties):
            chance = 1 / (1 + math.exp(difficulty - ability))
            row = {
                "model": model_name(model),
                "card": card_name(card),
                "passed": rng.random() < chance,
                "date": f"2025-06-{1 + model % 28:02d}",
                "tokens_in": rng.randrange(200, 2000),
                "tokens_out": rng.randrange(20, 900),
                "duration_s": round(rng.uniform(0.5, 30), 2),
            }
            for name in _MORE_METRICS[: metrics - 1]:
                row[name] = round((chance + rng.random()) / 2, 3)
            if rng.random() >= missing:
                yield row


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    """One JSON line a result."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def write_table(
    path: Path, models: Iterable[int], cards: int, missing: float = 0.0, metrics: int = 1
) -> None:
    write_rows(path, table_rows(models, cards, missing, metrics))
