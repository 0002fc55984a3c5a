"""What must hold of any comparison, on seeded sides with gaps, errors and several versions."""

import json
import random
from dataclasses import replace

import pytest

from benchdb._analysis.comparisons.comparison import compare_sides
from benchdb._analysis.comparisons.results import Options
from benchdb._analysis.comparisons.scales import score_and_usage
from benchdb._analysis.comparisons.sides import CardFacts, Side, SideRun, Version
from benchdb._core.metrics import SuiteMetric
from benchdb._output.comparison import comparison_text
from benchdb._output.comparison_junit import junit_text

CARDS = [("suite", f"card-{number}") for number in range(9)]
OTHER = SuiteMetric(suite="suite", metric="other", tolerance_share=0.05)


def ragged_side(rng, name, kind, models):
    errors, scores = (
        rng.choice([0, 0, 0, 0.3, 1]),
        rng.choice([[0, 100], [100], [0], [12.5, 70, 99]]),
    )
    cards, batches = rng.sample(CARDS, rng.randint(1, 9)), rng.choice([1, 7])
    variants, versions = rng.choice([[""], ["", "v"]]), rng.choice(["1", "1112"])
    runs, others = [], rng.choice([[None], [0], [0], [0], [-3, 0, 1e6, None]])
    for number in range(rng.choice([1, 8, 80, 80])):
        status = "error" if rng.random() < errors else rng.choice(["scored"] * 9 + ["pending"])
        score = rng.choice(scores) if status == "scored" else None
        runs.append(
            SideRun(
                *rng.choice(cards),
                *(Version(rng.choice(versions), None), f"{name}/{number}", None),
                variant=rng.choice(variants),
                model=rng.choice(models),
                harness="rig",
                batch=str(number % batches),
                status=status,
                score=score,
                metrics={} if score is None else {"score": score, "other": rng.choice(others)},
                tags=rng.choice([(), ("own",)]),
                cost_usd=rng.choice([None, 0, 0.5]),
                duration_s=rng.choice([None, 0, 3]),
            )
        )
    facts = dict.fromkeys(CARDS[: rng.choice([0, 4])], CardFacts(("low",), "first", "group"))
    other = replace(OTHER, better=rng.choice([None, "lower"]), floor=rng.choice([None, 1]))
    metrics = [*score_and_usage("suite"), other]
    return Side(label=name, kind=kind, runs=runs, facts=facts, metrics=metrics)


@pytest.mark.filterwarnings("error")
def test_any_two_sides_give_a_sound_report():
    rng, verdicts = random.Random(0), set()
    for _ in range(150):
        kind, *models = rng.choice(
            [("batch", "ab", "ab"), ("batch", "a", "b"), ("model", "a", "b")]
        )
        base, head = (ragged_side(rng, n, kind, own) for n, own in zip("xy", models, strict=True))
        found = compare_sides(base, head, Options(shows_worst=rng.random() < 0.5))
        verdicts.add(found.verdict)

        assert "nan" not in comparison_text(found, "markdown").lower()
        json.dumps(json.loads(comparison_text(found, "json")), allow_nan=False)
        assert ("<failure" in junit_text(found, is_strict=False)) == bool(found.failures)
        assert found.failures or found.paired_cards
        if found.delta is not None:
            assert abs(found.head.mean - found.base.mean - found.delta) < 1e-3
            assert sum(card.head_runs for card in found.cards) >= found.head.paired_runs
        if found.ci_low is not None:
            assert found.ci_low <= found.delta <= found.ci_high
        if found.verdict == "no-change":
            assert found.head.errors < found.head.runs / 4
            assert abs(found.delta) < 20 or found.metric != "score"
    assert len(verdicts) >= 4
