"""Writes the results of a made-up app, as its team's own script might: one file a batch."""

import datetime as dt
import json
import random
from pathlib import Path
from typing import Any

SUITE = "synthetic-support-bot"
BATCHES = 12
# The planted fall: with this prompt the answers stay right, but stray from the documents.
FALLING_BATCH = 11
_PROMPTS = {0: "v1", 5: "v2", FALLING_BATCH: "v3"}
_FIRST = dt.datetime(2026, 3, 25, 9, tzinfo=dt.UTC)
_SETTINGS = f"""suite: {SUITE}
folders: [results]
metrics:
  correct: {{main: true, better: higher}}
  faithfulness: {{floor: 0.8, maximum: 1}}
"""
_PRODUCTS = ("kettle", "lamp", "desk", "blender", "rug", "mirror", "toaster", "chair", "fan", "pan")
# From each topic to its question and the answer that the documents give.
_TOPICS = {
    "refunds": ("Can I return the {}?", "Yes, within 30 days, with the receipt."),
    "shipping": ("When will my {} arrive?", "In three to five working days."),
    "warranty": ("How long is the {} guaranteed?", "For two years from delivery."),
    "stock": ("Can I reserve the {}?", "Yes, for 48 hours, in any shop."),
}
_INVENTION = " You also get a voucher for twice the price."


def write_support_bot(tree: Path) -> None:
    chance = random.Random(7)
    (tree / "results").mkdir(parents=True)
    (tree / "benchdb.yml").write_text(_SETTINGS, encoding="utf-8")
    for number in range(BATCHES):
        started = _FIRST + dt.timedelta(days=2 * number)
        prompt = _PROMPTS[max(first for first in _PROMPTS if first <= number)]
        shared = {"timestamp": started.isoformat(), "prompt_version": prompt}
        rows = [
            shared | _result(topic, product, number >= FALLING_BATCH, chance)
            for topic in _TOPICS
            for product in _PRODUCTS
        ]
        lines = "".join(f"{json.dumps(row)}\n" for row in rows)
        (tree / f"results/{started:%Y-%m-%d}.jsonl").write_text(lines, encoding="utf-8")


def _result(topic: str, product: str, has_fallen: bool, chance: random.Random) -> dict[str, Any]:
    question, expected = _TOPICS[topic]
    is_correct = chance.random() < (0.8 if topic == "stock" else 0.95)
    invents = has_fallen and chance.random() < (0.95 if topic == "refunds" else 0.2)
    answer = expected if is_correct else chance.choice(["Please ask in a shop.", "No.", ""])
    faithfulness = chance.uniform(0.1, 0.4) if invents else chance.uniform(0.84, 1)
    return {
        "id": f"{topic}-{product}",
        "category": topic,
        "question": question.format(product),
        "answer": answer + _INVENTION * invents,
        "expected": expected,
        "correct": is_correct,
        "faithfulness": round(faithfulness, 2),
        "reason": "No document mentions a voucher." if invents else None,
        "latency_s": round(chance.uniform(0.9, 1.7), 2),
    }
