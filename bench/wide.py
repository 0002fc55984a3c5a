"""A seeded, synthetic table: made-up models that each answer many questions once."""

import json
import math
import random
from collections.abc import Iterable
from pathlib import Path

_SEED = 2


def model_name(number: int) -> str:
    return f"madeup-{number:02d}"


def card_name(number: int) -> str:
    return f"question-{number:05d}"


def write_table(path: Path, models: Iterable[int], cards: int, missing: float = 0.0) -> None:
    """One JSON line a result. Each model has a day of its own, as if it were run on release."""
    rng = random.Random(_SEED)
    difficulties = [rng.gauss(0, 1.5) for _ in range(cards)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for model in models:
            rng = random.Random(f"{_SEED} {model}")
            ability = rng.gauss(0.5, 1)
            for card, difficulty in enumerate(difficulties):
                row = {
                    "model": model_name(model),
                    "card": card_name(card),
                    "passed": rng.random() < 1 / (1 + math.exp(difficulty - ability)),
                    "date": f"2025-06-{1 + model % 28:02d}",
                    "tokens_in": rng.randrange(200, 2000),
                    "tokens_out": rng.randrange(20, 900),
                    "duration_s": round(rng.uniform(0.5, 30), 2),
                }
                if rng.random() >= missing:
                    file.write(json.dumps(row) + "\n")
