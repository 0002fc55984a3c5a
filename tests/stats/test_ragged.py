"""What must hold of any comparison, on seeded sides with gaps, errors and several versions."""

import json
import random

from benchdb._analysis.comparisons.comparison import compare_sides
from benchdb._analysis.comparisons.sides import Side, SideRun, Version
from benchdb._output.comparison import comparison_text

CARDS = [("suite", f"card-{number}") for number in range(9)]


def ragged_side(rng, name, kind, models):
    errors, scores = rng.choice([0, 0, 0.3, 1]), rng.choice([[0, 100], [100], [0], [12.5, 70, 99]])
    cards, batches = rng.sample(CARDS, rng.randint(1, 9)), rng.choice([1, 7])
    variants, versions = rng.choice([[""], ["", "v"]]), rng.choice(["1", "1112"])
    runs = []
    for number in range(rng.choice([1, 8, 80])):
        status = "error" if rng.random() < errors else rng.choice(["scored"] * 9 + ["pending"])
        runs.append(
            SideRun(
                *rng.choice(cards),
                *(Version(rng.choice(versions), None), f"{name}/{number}", None),
                variant=rng.choice(variants),
                model=rng.choice(models),
                harness="rig",
                batch=str(number % batches),
                status=status,
                score=rng.choice(scores) if status == "scored" else None,
                cost_usd=rng.choice([None, 0, 0.5]),
                duration_s=rng.choice([None, 0, 3]),
                stack=(),
                is_oracle=False,
                is_cost_estimated=False,
                **dict.fromkeys(("version_id", "judge", "hardware")),
            )
        )
    clusters = dict.fromkeys(CARDS[: rng.choice([0, 4])], "first")
    tags = {"low": CARDS[:4], "all": CARDS, "none": []}
    return Side(label=name, kind=kind, runs=runs, clusters=clusters, tags=tags)


def test_any_two_sides_give_a_sound_report():
    rng, verdicts = random.Random(0), set()
    for _ in range(120):
        kind, *models = rng.choice(
            [("batch", "ab", "ab"), ("batch", "a", "b"), ("model", "a", "b")]
        )
        base, head = (ragged_side(rng, n, kind, own) for n, own in zip("xy", models, strict=True))
        found = compare_sides(base, head)
        verdicts.add(found.verdict)

        assert "nan" not in comparison_text(found, "markdown").lower()
        json.dumps(json.loads(comparison_text(found, "json")), allow_nan=False)
        if found.delta is not None:
            assert abs(found.head.mean - found.base.mean - found.delta) < 1e-6
            assert sum(card.head_runs for card in found.cards) >= found.head.paired_runs
        if found.ci_low is not None:
            assert found.ci_low <= found.delta <= found.ci_high
        if found.verdict == "no-change":
            assert found.head.errors < found.head.runs / 4
            assert abs(found.delta) < 20
    assert len(verdicts) == 5
