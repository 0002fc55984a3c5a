import json
import random
import shutil
import statistics

import pytest

from benchdb._cards import load_card
from benchdb._cards.weighted.loading import load_rubric
from benchdb._cards.weighted.rendering import render_scorecard
from benchdb._cards.weighted.scorecard import build_scorecard
from tests.support import benchdb
from tests.weighted.support import CHECKLISTS, REVIEW_CARD, evidence, save

RUBRIC = load_rubric(load_card(REVIEW_CARD).fields)


def scored(content):
    return build_scorecard(RUBRIC, content, "evidence.json", {"id": "review", "version": "1"})


@pytest.mark.parametrize(
    ("lecture", "verdict"),
    [("ge_arrow", "no conversion; revisit"), ("markov_asset", "no conversion; do not merge")],
)
def test_published_reviews_are_reproduced(corpus, tmp_path, lecture, verdict):
    source = corpus / "quantecon" / lecture
    published = json.loads((source / "results" / "scorecard.json").read_text(encoding="utf-8"))
    shutil.copyfile(source / "evidence.json", tmp_path / "evidence.json")
    result = benchdb("score", tmp_path, "--card", REVIEW_CARD, "--format", "json")
    ours = json.loads(result.stdout)
    assert result.exit_code == 0
    assert ours["scores"] == {row["dim"]: row["score"] for row in published["dimensions"]}
    assert (ours["total"], ours["verdict"]) == (published["weighted_total_out_of_5"], verdict)
    theirs = published["sensitivity"]
    assert ours["sensitivity"]["stamp"] == theirs["stamp"]
    assert ours["sensitivity"]["tested"] == theirs["perturbations_tested"]
    assert [(c["input"].split(".")[-1], c["total"]) for c in ours["sensitivity"]["deciding"]] == [
        (flip["input"].split(".")[-1], flip["total"]) for flip in theirs["deciding_flips"]
    ]


def by_hand(facts):
    """The review's rules written out as code, in whole hundredths."""
    is_right = facts["builds"] and facts["matches_under_x64"]
    speedup = statistics.median(facts["as_used_runs"] or [facts["as_used_speedup"]])
    met = {name: 1 + sum(facts[key] for key in keys) for name, keys in CHECKLISTS.items()}
    drift = 5 - sum(facts["max_delta_shipped"] > edge for edge in (1e-10, 1e-8, 1e-3, 1e-1))
    concepts = 5 - sum(facts["delta_prereq_concepts"] > edge for edge in (0, 2, 4, 6))
    docstrings = 2 + sum(facts["docstring_cov_new"] >= edge for edge in (0.6, 0.75, 0.8))
    speed = 2 + sum(speedup >= edge for edge in (0.8, 1.3, 3))
    statements = max(2, min(5, 6 - facts["statements_for_one_result"]))
    is_sound = is_right and not facts["introduces_correctness_bug"]
    scores = [
        drift if is_right else 1,
        min(concepts, docstrings),
        1 if speed == 2 and not facts["correct_or_fixable"] else speed,
        min(met["logic_design"], 5 if is_sound else 3),
        met["style_idiom"],
        min(statements, 3 if facts["fragile_protocol"] else 5),
        met["maintainability"],
    ]
    total = sum(w * s for w, s in zip((20, 25, 15, 15, 10, 10, 5), scores, strict=True))
    band = min(sum(total >= edge for edge in (250, 300, 400)), {1: 0, 2: 1}.get(scores[0], 3))
    verdict = ("do not merge", "revisit", "merge after fixes", "merge")[band]
    if facts["baseline_as_used_seconds"] < 1 and speedup < 1:
        verdict = f"no conversion; {verdict}"
    return scores, total / 100, verdict


def test_the_card_agrees_with_the_rules_on_and_around_every_threshold():
    chance = random.Random(7)
    speedups = [0.02, 0.7999, 0.8, 0.999, 1, 1.2999, 1.3, 2.999, 3, 25]
    choices = {
        "builds": [True] * 7 + [False],
        "matches_under_x64": [True] * 7 + [False],
        "max_delta_shipped": [0, 1e-10, 1.01e-10, 1e-8, 1.01e-8, 1e-3, 0.00101, 0.1, 0.101],
        "delta_prereq_concepts": range(-1, 8),
        "docstring_cov_new": [0, 0.599, 0.6, 0.749, 0.75, 0.799, 0.8, 1],
        "as_used_speedup": speedups,
        "baseline_as_used_seconds": [0.03, 0.999, 1, 54],
        "statements_for_one_result": range(1, 6),
    }
    flags = ["correct_or_fixable", "fragile_protocol", "introduces_correctness_bug"]
    flags += [name for names in CHECKLISTS.values() for name in names]
    verdicts = set()
    for _ in range(250):
        facts = {name: chance.choice(values) for name, values in choices.items()}
        facts |= {name: chance.random() < 0.6 for name in flags}
        facts["as_used_runs"] = chance.choices(speedups, k=chance.choice([0, 1, 3]))
        ours = scored(evidence(**facts))
        assert (list(ours["scores"].values()), ours["total"], ours["verdict"]) == by_hand(facts)
        lifted = {fix["dimension"] for fix in ours["fixes"]}
        assert lifted == {name for name, score in ours["scores"].items() if score < 5}
        verdicts.add(ours["band"])
    assert len(verdicts) == 4


def test_a_gate_lowers_the_verdict_and_leaves_the_total():
    ours = scored(evidence(max_delta_shipped=0.05))
    assert (ours["total"], ours["verdict"], ours["ungated_band"]) == (4.4, "revisit", "merge")
    assert "without gates would be merge" in render_scorecard(ours, "text")


def test_a_median_of_two_that_lies_on_a_threshold_meets_it():
    assert (1.2 + 1.4) / 2 < 1.3
    assert scored(evidence(as_used_runs=[1.2, 1.4]))["scores"]["efficiency"] == 4


def test_repeats_overrule_the_stated_speedup_and_their_disagreement_is_told():
    ours = scored(evidence(as_used_speedup=25, as_used_runs=[1.5, 1.1, 1.2]))
    assert ours["scores"]["efficiency"] == 3
    stated, bands = ours["cautions"]
    assert "stated as 25" in stated
    assert "(1.1 to 1.5) fall in different bands: alone, they score 3 or 4" in bands
    assert scored(evidence(as_used_runs=[24, 25, 26]))["cautions"] == []
    assert "single measurement" in scored(evidence())["cautions"][0]


def test_sensitivity_moves_the_median_and_treats_whole_seconds_as_a_measurement():
    ours = scored(evidence(as_used_runs=[0.95] * 3, baseline_as_used_seconds=1))
    moves = [(change["input"], change["to"]) for change in ours["sensitivity"]["deciding"]]
    assert ("efficiency.baseline_as_used_seconds", 0.9) in moves
    ours = scored(evidence(as_used_runs=[0.95] * 3, baseline_as_used_seconds=0.5))
    moves = [(change["input"], change["to"]) for change in ours["sensitivity"]["deciding"]]
    assert ("efficiency.as_used_speedup", 1.045) in moves


def test_a_fix_holds_every_change_that_it_needs():
    (fix,) = scored(evidence(delta_prereq_concepts=6, docstring_cov_new=0.5))["fixes"]
    assert (fix["dimension"], fix["score"], fix["total"]) == ("readability", 3, 4.5)
    assert "from 6 to at most 4" in fix["changes"][0]
    assert "from 0.5 to at least 0.6" in fix["changes"][1]


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_the_verdict_comes_first_and_the_shipped_card_works_anywhere(tmp_path, output_format):
    save(tmp_path, evidence(as_used_speedup=0.5, baseline_as_used_seconds=0.2))
    options = ["--card", "acceleration-review", "--root", tmp_path, "--format", output_format]
    printed = benchdb("score", tmp_path, *options).stdout
    assert printed.splitlines()[0].endswith("Verdict: no conversion; merge")
    assert "efficiency 2 to 3, total 4.70" in printed


def test_citations_stay_text_in_a_pull_request_comment():
    content = evidence()
    content["quantitative"]["correctness"]["source"] = "<img src=x> @team [a](b)\n# Big"
    comment = render_scorecard(scored(content), "markdown")
    assert "&lt;img src=x&gt; @&#8203;team \\[a\\](b) # Big" in comment
