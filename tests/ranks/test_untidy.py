"""Seeded, untidy results: whatever they hold, the figures agree with the runs behind them."""

import json
import random

import pytest

import benchdb as api
from tests.ranks.support import day
from tests.support import benchdb, rows, write

VALUES = {
    "passed": [True, False],
    "recall": [0, 0.25, 1, None],
    "perplexity": [1.5, 1.5, 30, 4e9],
    "drift": [-2.5, 0, 7, None],
    "cost_usd": [0.5, 0.01, None],
}


def untidy(rng):
    metrics = rng.sample(list(VALUES)[:4], rng.randint(1, 3)) + ["cost_usd"] * rng.randint(0, 1)
    systems, cards, days, variants, versions = (rng.choice([1, 1, 2, 7]) for _ in range(5))
    return [
        {
            "model": f"m{rng.randrange(systems)}",
            "card": f"c{rng.randrange(cards)}",
            "card_version": str(rng.randint(1, min(versions, 2))),
            "variant": f"v{rng.randrange(min(variants, 2))}",
            "date": day(1 + rng.randrange(days)),
            "tags": rng.choice("ab"),
            "status": rng.choice(["scored"] * 8 + ["error", "pending"]),
            **{name: rng.choice(VALUES[name]) for name in metrics},
        }
        for _ in range(rng.choice([4, 12, 60]))
    ]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(12))
def test_any_results_give_sound_views_and_reports(tmp_path, seed):
    db, lines = tmp_path / "results.db", map(json.dumps, untidy(random.Random(seed)))
    api.ingest(write(tmp_path / "lab.jsonl", "\n".join(lines)), db=db)
    counted = "select variant, system, count(*) as runs from counted_runs group by 1, 2"
    behind = "select variant, system, runs + missing as runs from overall where runs + missing"
    assert rows(db, counted) == rows(db, f"{behind} order by 1, 2")
    for view in ("overall", "metric_summary", "metric_series", "leaderboard", "model_days"):
        assert rows(db, f"select * from {view} where ci_low > mean or ci_high < mean") == []
    assert (
        rows(db, "select * from metric_summary where rank and (not runs or better is null)") == []
    )
    for command in ("report", "report --cards", "report --by tag --format json", "plan"):
        result = benchdb(*command.split(), "--db", db)
        assert result.exit_code == 0, result.output
        assert "nan" not in result.stdout.lower()
