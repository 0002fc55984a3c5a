import json

import pytest

from benchdb._cards import load_card
from benchdb._core.errors import BenchdbError, InputError
from benchdb._execute.record.scorecards import blank_evidence, score_evidence
from tests.support import write
from tests.weighted.support import REVIEW_CARD, evidence, save, score


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"builds": None}, "correctness.builds is missing"),
        ({"builds": "mostly"}, "Give true or false"),
        ({"as_used_runs": None}, "as_used_runs is missing"),
        ({"as_used_runs": [2, "fast"]}, r"as_used_runs\[1\]"),
        ({"as_used_speedup": True}, "Give a number"),
        ({"as_used_speedup": "10%"}, "is not a number"),
        ({"as_used_speedup": "1,300"}, "could be 1300 or 1.300"),
        ({"max_delta_shipped": float("nan")}, "is not a number"),
        ({"max_delta_shipped": -0.5}, "must be at least 0"),
        ({"docstring_cov_new": 55}, "must be at most 1"),
        ({"delta_prereq_concepts": 2.5}, "Give a whole number"),
    ],
)
def test_a_wrong_input_is_refused_by_name(tmp_path, facts, message):
    with pytest.raises(InputError, match=message):
        score(tmp_path, evidence(**facts))
    assert not (tmp_path / "scorecard.json").exists()


def test_every_fault_is_told_at_once(tmp_path):
    content = evidence(introduces_correctness_bug=True)
    del content["quantitative"]["ergonomics"]
    logic = content["structural"]["logic_design"]
    logic["citations"] |= {"no_global_state": " ", "introduces_correctness_bug": "TODO"}
    logic["criteria"]["is_pretty"] = True
    with pytest.raises(InputError) as refusal:
        score(tmp_path, content)
    faults = [line.split()[0] for line in refusal.value.message.splitlines()[1:]]
    assert faults == [
        "structural.logic_design.criteria.is_pretty",
        "structural.logic_design.criteria.no_global_state",
        "structural.logic_design.introduces_correctness_bug",
        "quantitative.ergonomics",
    ]


def test_an_unmet_criterion_needs_no_citation(tmp_path):
    content = evidence(no_global_state=False)
    del content["structural"]["logic_design"]["citations"]["no_global_state"]
    assert score(tmp_path, content)["total"] == 4.85


def test_values_and_keys_as_people_type_them(tmp_path):
    typed = evidence(
        builds="Yes", fragile_protocol="false", docstring_cov_new="75%", as_used_speedup="1,3"
    )
    text = json.dumps(typed, indent=1).replace("docstring_cov_new", "Docstring cov new")
    text = text.replace("quantitative", "Quantitative").replace("\n", "\r\n")
    (tmp_path / "Evidence.json").write_bytes(text.encode("utf-8-sig"))
    scorecard = score_evidence(tmp_path, card=str(REVIEW_CARD), root=tmp_path)
    assert list(scorecard["scores"].values()) == [5, 4, 4, 5, 5, 5, 5]


@pytest.mark.parametrize(
    ("second", "message"), [("builds", "repeats the key"), ("Builds", "given twice")]
)
def test_a_key_given_twice_is_refused(tmp_path, second, message):
    text = json.dumps(evidence()).replace('"builds": true', f'"builds": false, "{second}": true')
    write(tmp_path / "evidence.json", text)
    with pytest.raises(InputError, match=message):
        score_evidence(tmp_path, card=str(REVIEW_CARD), root=tmp_path)


def test_an_ambiguous_date_is_refused_before_ingest_meets_it(tmp_path):
    with pytest.raises(InputError, match="could be 2026-03-04 or 2026-04-03"):
        score(tmp_path, evidence() | {"date": "03/04/2026"})


def test_blank_evidence_scores_nothing_by_default(tmp_path):
    write(tmp_path / "evidence.json", blank_evidence(load_card(REVIEW_CARD)))
    with pytest.raises(InputError) as refusal:
        score_evidence(tmp_path, card=None, root=tmp_path)
    assert refusal.value.message.count("is missing") == 23


def test_a_scorecard_has_the_same_bytes_anywhere_and_remembers_its_card(tmp_path):
    score(tmp_path / "a", evidence())
    score(tmp_path / "b", dict(reversed(evidence().items())))
    score_evidence(tmp_path / "b", card=None, root=tmp_path)
    first, second = ((tmp_path / name / "scorecard.json").read_bytes() for name in "ab")
    assert first == second


def test_the_card_is_never_guessed(tmp_path):
    with pytest.raises(BenchdbError, match="--card"):
        score_evidence(save(tmp_path, evidence()), card=None, root=tmp_path)


@pytest.mark.parametrize(
    "earlier",
    ['{"weighted_total_out_of_5": 3}', '{"format": "benchdb-scorecard", "format_version": 2}'],
)
def test_a_scorecard_of_another_tool_or_a_later_release_is_kept(tmp_path, earlier):
    path = write(tmp_path / "scorecard.json", earlier)
    with pytest.raises(InputError, match=r"another tool|Upgrade benchdb"):
        score(tmp_path, evidence())
    assert path.read_text() == earlier
