import pytest
from markdown_it import MarkdownIt

from tests.stats.support import card_file, cards, compared, gate, record
from tests.support import benchdb, write

PASS, FAIL = [100] * 3, [0] * 3
LATER = "2026-01-02"


@pytest.fixture
def sides(tmp_path):
    return tmp_path / "base", tmp_path / "head"


def fill(sides, base, head, **meta):
    record(sides[0], base, **meta)
    record(sides[1], head, day=LATER, **meta)


def test_a_drop_is_a_regression_and_its_mirror_an_improvement(sides):
    fill(sides, cards(8, PASS), cards(2, FAIL) | cards(6, PASS, first=2))
    found = compared(*sides)
    assert (found["verdict"], found["delta"]) == ("regression", -25)
    assert found["p"] == pytest.approx(1 / 20**2)
    assert (found["wins"], found["ties"], found["losses"]) == (0, 6, 2)
    assert found["ci_low"] < -25 < found["ci_high"] < 0
    assert [card["card"] for card in found["cards"][:2]] == ["card-00", "card-01"]
    assert benchdb("compare", *sides).stdout.startswith("REGRESSION")
    assert gate(*sides) == (1, 1)
    assert compared(*sides[::-1])["verdict"] == "improvement"
    assert gate(*sides[::-1]) == (0, 0)


def test_many_runs_that_agree_are_no_change(sides):
    fill(sides, cards(10, [100]), cards(10, [100]))
    assert compared(*sides)["verdict"] == "no-change"
    assert gate(*sides) == (0, 0)


def test_a_significant_drop_of_under_five_points_is_no_change(sides):
    fill(sides, cards(8, [90]), cards(8, [87]))
    found = compared(*sides)
    assert (found["verdict"], found["p"]) == ("no-change", 1 / 256)


@pytest.mark.parametrize(
    ("number", "repeats", "needed"), [(4, 1, 2), (1, 1, 4), (1, 3, 4), (2, 1, 2)]
)
@pytest.mark.parametrize("head_score", [0, 100])
def test_too_few_runs_are_inconclusive(sides, number, repeats, needed, head_score):
    fill(sides, cards(number, [100] * repeats), cards(number, [head_score] * repeats))
    assert compared(*sides)["repeats_needed"] == needed
    result = benchdb("compare", *sides, "--gate")
    assert result.exit_code == 0
    assert result.stdout.startswith("INCONCLUSIVE")
    assert f"{needed} repeats" in result.stdout
    assert "WARNING" in result.stderr
    assert "pass" not in result.stderr.lower()
    assert benchdb("compare", *sides, "--strict").exit_code == 1


def test_a_large_fall_on_thin_evidence_is_not_called_no_change(sides):
    fill(sides, cards(6, [100]), cards(4, [0]) | cards(2, [100], first=4))
    found = compared(*sides)
    assert (found["verdict"], found["p"], found["repeats_needed"]) == ("inconclusive", 1 / 16, 2)


@pytest.mark.parametrize("field", ["variant", "model", "harness"])
def test_a_collapse_does_not_hide_behind_a_rise(sides, field):
    fill(sides, cards(3, PASS), cards(3, FAIL), **{field: "sinking"})
    fill(sides, cards(3, FAIL), cards(3, PASS), **{field: "rising"})
    found = compared(*sides)
    assert (found["verdict"], found["delta"]) == ("regression", 0)
    assert f"{field} sinking" in found["reason"]
    assert compared(*sides, f"--{field}", "rising")["verdict"] == "improvement"


def test_a_collapse_too_small_to_test_is_inconclusive(sides):
    fill(sides, cards(4, [100]), cards(4, [0]), model="sinking")
    fill(sides, cards(4, [0]), cards(4, [100]), model="rising")
    found = compared(*sides)
    assert found["verdict"] == "inconclusive"
    assert "model sinking" in found["reason"]


def test_one_dead_card_fails_with_enough_runs_and_warns_without(sides):
    fill(sides, cards(24, [100]), cards(1, [0]) | cards(23, [100], first=1))
    found = compared(*sides)
    assert found["verdict"] == "no-change"
    assert "card card-00 (100.0 to 0.0)" in found["warnings"][0]
    fill(sides, cards(1, [100] * 14), cards(1, [0] * 4))
    found = compared(*sides)
    assert found["verdict"] == "regression"
    assert found["cards"][0]["p"] == pytest.approx(1 / 15504)


def test_repeats_do_not_give_a_card_more_weight(sides):
    fill(sides, {"often": [80] * 6, "once": [80]}, {"often": [40] * 6, "once": [80]})
    assert compared(*sides)["delta"] == -20


def test_new_missing_and_reversioned_cards_are_listed(sides):
    fill(sides, cards(6, [100]) | {"gone": [100]}, cards(6, [100]) | {"fresh": [0]})
    record(sides[0], {"edited": [100]})
    record(sides[1], {"edited": [0]}, day=LATER, prompt_version=2)
    found = compared(*sides)
    assert (found["verdict"], found["delta"]) == ("inconclusive", 0)
    statuses = {card["card"]: card["status"] for card in found["unpaired"]}
    assert statuses == {"gone": "missing", "fresh": "new", "edited": "re-versioned"}
    assert "NEW" in benchdb("compare", *sides).stdout
    assert gate(*sides) == (1, 1)
    assert gate(*sides, "--accept-edits") == (0, 1)
    assert gate(*sides, "--card", "fresh") == (1, 1)
    assert compared(*sides, "--card", "fresh")["verdict"] == "no-baseline"


def test_one_of_two_models_swapped_for_another_fails(sides):
    fill(sides, cards(6, [100]), cards(6, [100]))
    record(sides[0], cards(6, [0]), model="birch")
    record(sides[1], cards(6, [0]), model="cedar", day=LATER)
    found = compared(*sides)
    assert (found["verdict"], found["unpaired"]) == ("inconclusive", [])
    assert "6 of the base's 12 pairs of system and card" in found["failures"][0]
    assert "Not run: birch (rig)." in found["failures"][0]
    assert "cedar" in found["notes"][0]
    assert gate(*sides) == (1, 1)
    assert gate(*sides, "--accept-edits") == (0, 1)
    assert gate(*sides, "--model", "alder") == (0, 0)


def test_an_edited_prompt_does_not_pair_under_its_old_label(sides):
    fill(sides, cards(1, PASS * 2), cards(1, FAIL * 2))
    card_file(sides[0], "card-00", "Add two numbers.")
    assert compared(*sides)["verdict"] == "regression"
    card_file(sides[1], "card-00", "Add two numbers.")
    assert compared(*sides)["verdict"] == "regression"
    card_file(sides[1], "card-00", "Prove a theorem.")
    found = compared(*sides)
    assert (found["verdict"], found["delta"]) == ("no-baseline", None)
    assert found["unpaired"][0]["status"] == "re-versioned"


@pytest.mark.parametrize("head", [cards(6, [None] * 2), cards(6, [100, None, None])])
def test_errors_in_place_of_scores_fail(sides, head):
    fill(sides, cards(6, [100]), head)
    found = compared(*sides)
    assert (found["verdict"], found["head"]["errors"]) == ("inconclusive", 12)
    assert gate(*sides) == (1, 1)


def test_errors_of_one_model_fail_but_a_stray_error_does_not(sides):
    fill(sides, cards(6, [100, 100]), cards(6, [100, 100]) | {"card-00": [100, None]})
    assert gate(*sides) == (0, 0)
    fill(sides, cards(6, [100]), cards(6, [None]), model="birch")
    assert "birch" in compared(*sides)["failures"][0]


def test_a_failed_oracle_fails_whichever_model_is_chosen(sides):
    fill(sides, cards(6, [100]), cards(6, [100]))
    record(sides[1], {"card-00": [100], "card-01": [0]}, model="reference", oracle=True)
    result = benchdb("compare", *sides, "--gate", "--model", "alder")
    assert result.exit_code == 1
    assert "FAILED" in result.stdout.splitlines()[0]
    assert "oracle failed on 1 card: card-01" in result.stderr
    record(sides[1], {"card-01": [100]}, model="reference", oracle=True, day=LATER)
    assert gate(*sides) == (0, 0)


def test_cost_duration_and_stack(sides):
    before = {"run": {"wall_seconds": 50, "cost_usd": 0.5}, "stack": {"lathe": "1.0", "awl": "2"}}
    after = {"run": {"wall_seconds": 60, "cost_usd": 0.25}, "stack": {"lathe": "1.1", "awl": "2"}}
    record(sides[0], cards(6, [100]), **before)
    record(sides[1], cards(6, [100]), day=LATER, **after)
    found = compared(*sides)
    overall = [(m["name"], m["change_percent"], m["is_flagged"]) for m in found["measures"][:2]]
    assert overall == [("cost_usd", -50, False), ("duration_s", 20, True)]
    assert found["stack"] == [{"name": "lathe", "base": ["1.0"], "head": ["1.1"]}]
    assert gate(*sides) == (0, 0)
    assert compared(*sides, "--slower-percent", "21")["warnings"] == []


def test_unreadable_runs_are_reported(sides):
    fill(sides, cards(6, [100]), cards(6, [100]))
    write(sides[1] / "runs/card-00/2026-01-03_alder_rig/meta.yaml", "model: [")
    assert "2026-01-03_alder_rig/meta.yaml" in compared(*sides)["warnings"][0]
    assert gate(*sides) == (0, 1)


def test_names_stay_text_in_a_comment(sides):
    name = "<img src=x> @team | [a](b)"
    fill(sides, cards(3, PASS), cards(3, FAIL), variant=name, stack={name: "1"})
    fill(sides, cards(3, PASS), cards(3, PASS), variant="plain")
    text = benchdb("compare", *sides, "--format", "markdown").stdout
    html = MarkdownIt().enable("table").render(text)
    assert text.startswith("### REGRESSION")
    assert "&lt;img src=x&gt;" in html
    assert not any(markup in html for markup in ("<img", "<a ", "@team"))


def test_a_long_comment_stays_within_githubs_limit(sides):
    fill(sides, cards(60, [100]), cards(1, [100]), variant="@" * 180)
    text = benchdb("compare", *sides, "--format", "markdown").stdout
    assert 5_000 < len(text) < 65_536
    assert "--format json" in text


def with_rubric(root, awards, **meta):
    record(root, cards(6, [None]), status="complete", **meta)
    table = "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n"
    table += "".join(
        f"| {name} | Works | 50 | {award} | Seen |\n" for name, award in awards.items()
    )
    for folder in root.glob("runs/*/*"):
        write(folder / "score.md", table)


def test_the_criterion_that_moved_is_named_also_from_a_baseline(sides, tmp_path):
    with_rubric(sides[0], {"M1": 50, "J1": 40})
    with_rubric(sides[1], {"M1": 50, "J1": 10}, day=LATER)
    benchdb("baseline", "save", "main", sides[0], "--root", tmp_path)
    for base in (sides[0], "baseline:main"):
        found = compared(base, sides[1], "--root", tmp_path)
        assert found["delta"] == -30
        moves = {(move["criterion"], move["base"], move["head"]) for move in found["criteria"]}
        assert moves == {("J1", 80, 20)}


def test_different_rubrics_under_one_label_do_not_pair(sides):
    with_rubric(sides[0], {"M1": 50, "J1": 40})
    with_rubric(sides[1], {"M1": 50, "M2": 10}, day=LATER)
    assert {card["status"] for card in compared(*sides)["unpaired"]} == {"re-versioned"}


@pytest.mark.parametrize(
    ("ties", "delta", "verdict", "statuses"),
    [(0, -50, "inconclusive", (0, 1)), (16, -10, "no-change", (0, 0))],
)
def test_one_card_that_rose_makes_no_improvement_of_a_fall(sides, ties, delta, verdict, statuses):
    same = cards(ties, [100], first=3)
    base, head = {"mended": [0] * 9, **cards(3, [100])}, {"mended": [100] * 9, **cards(3, [0])}
    fill(sides, base | same, head | same)
    found = compared(*sides)
    assert (found["verdict"], found["delta"]) == (verdict, delta)
    assert gate(*sides) == statuses
