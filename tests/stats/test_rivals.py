"""Two models or harnesses: neither is the other's earlier state."""

import re

import pytest

from tests.stats.support import cards, compared, ingested, record
from tests.support import benchdb, rows, write


def test_two_models_are_named_and_neither_is_a_regression(tmp_path):
    record(tmp_path, cards(8, [100]))
    record(tmp_path, cards(8, [50]), model="birch")
    record(tmp_path, cards(8, [100]) | cards(1, [0]), model="cedar")
    db = ingested(tmp_path)
    for sides in (("model:alder", "model:birch"), ("model:birch", "model:alder")):
        result = benchdb("compare", *sides, "--db", db, "--gate")
        assert result.stdout.startswith("alder scores 50 points higher than birch")
        assert "alder wins 8" in result.stdout
        assert not re.search("regress|improve", result.output, re.IGNORECASE)
    found = compared("model:alder", "model:cedar", "--db", db)
    assert (found["verdict"], found["heading"]) == ("no-change", "No clear difference")
    assert "too few cards" in found["reason"]


@pytest.mark.parametrize(
    ("ahead", "behind"),
    [
        ([[100], [100], [0], [100]], [[0], [100], [0], [0]]),
        ([[100, 0], [100, 100, 100], [0, 100]], [[0], [100, 0], [0, 0]]),
        ([[90, 80], [70, 75], [65, 60]], [[50, 55], [60, 72], [20, 25]]),
        ([[80], [70], [60]], [[70], [60], [50]]),
    ],
)
def test_a_gap_has_one_interval_in_the_ranking_and_in_a_comparison(tmp_path, ahead, behind):
    for model, scores in (("alder", ahead), ("birch", behind)):
        record(tmp_path, {f"card-{n}": own for n, own in enumerate(scores)}, model=model)
    db = ingested(tmp_path)
    found = compared("model:alder", "model:birch", "--db", db)
    (ranked,) = rows(db, "select gap, gap_low, gap_high from overall where rank = 2")
    assert (found["delta"], found["ci_low"], found["ci_high"]) == pytest.approx([*ranked.values()])


def test_means_of_samples_are_compared_by_their_samples_as_they_are_ranked(tmp_path):
    table = "model,card,score,samples\nalder,quiz,88,225\nbirch,quiz,72,225\ncedar,quiz,84,225\n"
    source, db = write(tmp_path / "board.csv", table), tmp_path / "results.db"
    columns = ("--column", "score=score", "--column", "samples=samples")
    benchdb("ingest", source, "--db", db, *columns, "--set", "max_score=100")
    ranked = {row["model"]: row for row in rows(db, "select * from overall")}
    for model, verdict, place in (
        ("birch", "regression", "behind"),
        ("cedar", "no-change", "unknown"),
    ):
        found, row = compared("model:alder", f"model:{model}", "--db", db), ranked[model]
        assert (found["verdict"], row["vs_leader"]) == (verdict, place)
        assert (found["ci_low"], found["ci_high"]) == pytest.approx(
            (row["gap_low"], row["gap_high"])
        )
    # Wald's interval for two proportions is -16 ± 7.2.
    assert ranked["birch"]["gap_low"] == pytest.approx(-23.2, abs=0.1)


def test_a_card_is_not_missing_where_only_a_second_harness_is(tmp_path):
    for model, first in (("alder", 0), ("birch", 3)):
        record(tmp_path, cards(6, [100]), model=model)
        record(tmp_path, cards(3, [100], first), model=model, harness="other")
    found = compared("model:alder", "model:birch", "--db", ingested(tmp_path))
    assert (found["unpaired"], found["strict_failures"]) == ([], [])
    assert "6 runs of systems that only one side ran" in found["notes"][0]


def test_two_models_are_compared_on_the_runs_that_rank_them(tmp_path):
    """All fail on the eleventh day, and birch falls for good on the fifteenth."""
    for day in range(1, 21):
        for model, level in (("alder", 80), ("birch", 70 if day < 15 else 30), ("cedar", 60)):
            score = 0 if day == 11 else level
            record(tmp_path, cards(6, [score]), model=model, day=f"2026-01-{day:02}")
    db = ingested(tmp_path)
    found = compared("model:alder", "model:birch", "--db", db)
    ranked = {row["model"]: row for row in rows(db, "select model, mean, runs from overall")}
    for side, model, mean in (("base", "alder", 80), ("head", "birch", 30)):
        assert found[side]["mean"] == ranked[model]["mean"] == mean
        assert found[side]["paired_runs"] == ranked[model]["runs"]


def test_a_range_of_dates_leaves_out_an_incident_unless_it_holds_nothing_else(tmp_path):
    lines = ["model,card,date,score"]
    for day in range(1, 21):
        for model in ("alder", "birch"):
            lines += [f"{model},c{n},2026-01-{day:02},{(day != 15) * 80 + n}" for n in range(8)]
    write(tmp_path / "results.csv", "\n".join(lines))
    db = ingested(tmp_path)
    found = compared("date:..2026-01-10", "date:2026-01-11..", "--db", db)
    assert (found["verdict"], found["delta"]) == ("no-change", 0)
    assert "16 runs made during an incident" in found["notes"][0]
    assert compared("date:..2026-01-10", "date:2026-01-15", "--db", db)["delta"] == -80


def test_a_cluster_counts_once_where_cards_stand_for_other_tasks(tmp_path):
    for number, card in enumerate(cards(16, [])):
        front = f"---\nid: {card}\nversion: 1\ncluster: passage-{number // 8}\n---\n"
        write(tmp_path / f"cards/{card}.md", f"{front}\n## Prompt\n\n```\nDo {card}.\n```\n")
    worse = cards(16, [100]) | cards(8, [0])
    record(tmp_path, cards(16, [100]), batch="first")
    record(tmp_path, worse, model="birch", batch="other model")
    options = "--db", ingested(tmp_path), "--root", tmp_path
    found = compared("model:alder", "model:birch", *options)
    assert (found["delta"], found["p"]) == (-50, 1)
    assert found["heading"].endswith("but there are too few clusters to be sure")
    benchdb("baseline", "save", "main", "batch:first", *options)
    swapped = record(tmp_path.with_name(f"{tmp_path.name}-swapped"), worse, model="birch")
    assert compared("baseline:main", swapped, *options)["verdict"] == "inconclusive"
    # One model before and after is a question about these very cards.
    later = record(tmp_path.with_name(f"{tmp_path.name}-later"), worse, day="2026-01-02")
    assert compared("baseline:main", later, *options)["p"] == 2**-8


@pytest.mark.parametrize(("score", "is_within_bias"), [(72, True), (50, False)])
def test_a_difference_is_held_against_the_bias_between_the_judges(tmp_path, score, is_within_bias):
    def sheet(points):
        header = "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n"
        return f"{header}| J1 | It is clear | 100 | {points} | Seen |\n"

    record(tmp_path, cards(6, [80]), judge="kind")
    for folder in tmp_path.glob("runs/*/*"):
        write(folder / "score.md", sheet(80))
        write(folder / "score.harsh.md", sheet(70))
    record(tmp_path, cards(6, [score]), model="birch", judge="harsh")
    [warning] = compared("model:alder", "model:birch", "--db", ingested(tmp_path))["warnings"]
    assert "kind gives 10.0 points more than harsh" in warning
    assert ("no larger than the bias" in warning) == is_within_bias


def test_a_panels_bias_is_the_mean_of_its_members(tmp_path):
    header = "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n"
    record(tmp_path, cards(6, [75]))
    for folder in tmp_path.glob("runs/*/*"):
        for name, points in (("score", ""), ("score.kind", 80), ("score.harsh", 70)):
            write(folder / f"{name}.md", f"{header}| J1 | It is clear | 100 | {points} | Seen |\n")
    record(tmp_path, cards(6, [71]), model="birch", judge="harsh")
    [warning] = compared("model:alder", "model:birch", "--db", ingested(tmp_path))["warnings"]
    assert "no larger than the bias" in warning
    assert "harsh + kind gives 5.0 points more than harsh" in warning


def test_a_small_gap_that_every_card_shows_is_named(tmp_path):
    record(tmp_path, cards(8, [80]))
    record(tmp_path, cards(8, [77]), model="birch")
    found = compared("model:alder", "model:birch", "--db", ingested(tmp_path))
    assert (found["verdict"], found["p"]) == ("no-change", 2 / 2**8)
    assert found["heading"] == "alder scores 3 points higher than birch"


def test_the_errors_of_the_higher_model_qualify_it_on_either_side(tmp_path):
    record(tmp_path, cards(8, [80, None]))
    record(tmp_path, cards(8, [70, 70]), model="birch")
    db = ingested(tmp_path)
    for sides in (("model:alder", "model:birch"), ("model:birch", "model:alder")):
        heading = compared(*sides, "--db", db)["heading"]
        assert heading == "alder scores 10 points higher than birch where it did not err"
