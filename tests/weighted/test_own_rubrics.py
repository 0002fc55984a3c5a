import pytest

from benchdb._core.errors import InputError
from tests.support import write
from tests.weighted.support import score

CARD = """\
---
id: upgrade
version: 1
weighted:
  lowest: 0
  highest: 10
  dimensions:
    speed:
      weight: 0.665
      inputs:
        latency_ms: {type: number, min: 0}
      tables:
        latency_ms:
          - {score: 10, below: 100}
          - {score: 3, below: 200}
          - {score: 0}
    care:
      weight: 0.335
      checklist: {tested: has tests, documented: has docs, logged: has a changelog}
  bands:
    - {verdict: ship, from: 6}
    - {verdict: rework, from: 2}
    - {verdict: drop}
  gates:
    - {verdict: rework, when: {care.tested: false}}
---
"""


def review(tmp_path, latency_ms, met=(), card=CARD):
    criteria = {name: name in met for name in ("tested", "documented", "logged")}
    care = {"criteria": criteria, "citations": dict.fromkeys(met, "a.py:1")}
    content = {"speed": {"latency_ms": latency_ms}, "care": care}
    return score(tmp_path / "run", content, write(tmp_path / "upgrade.md", card))


def test_a_total_on_a_half_rounds_up_into_the_next_band(tmp_path):
    scorecard = review(tmp_path, 150)  # 0.665 × 3 = 1.995
    assert (scorecard["total"], scorecard["verdict"]) == (2.0, "rework")
    assert scorecard["sensitivity"] == {"stamp": "robust", "tested": 5, "deciding": []}


def test_a_checklist_spans_the_scale_and_a_gate_may_test_an_input(tmp_path):
    scorecard = review(tmp_path, 50, met=["documented", "logged"])
    assert scorecard["scores"] == {"speed": 10, "care": 6.67}
    assert (scorecard["total"], scorecard["verdict"]) == (8.88, "rework")
    assert [(fix["total"], fix["verdict"]) for fix in scorecard["fixes"]] == [(10, "ship")]


def test_a_strict_threshold_excludes_its_limit(tmp_path):
    scorecard = review(tmp_path, 100)
    assert scorecard["scores"]["speed"] == 3
    assert scorecard["fixes"][0]["changes"] == ["bring latency_ms from 100 to a value below 100"]


def test_the_bottom_band_is_robust_only_at_the_floor(tmp_path):
    assert review(tmp_path, 900)["sensitivity"]["stamp"] == "robust-at-floor"


@pytest.mark.parametrize(
    ("typed", "slip", "message", "line"),
    [
        ("weight: 0.335", "weight: 0.3", "add up to 0.965", 7),
        ("  gates:", "  gate:", "`gate` is no setting here", 24),
        ("type: number", "type: real", "needs a `type`", 11),
        ("below: 200", "below: 50", "must reach past", 15),
        ("below: 200", "from: 200", "must reach past", 15),
        ("score: 3,", "score: 30,", "from 0 to 10", 15),
        ("{score: 0}", "{score: 0, below: 300}", "except the last", 16),
        ("{score: 0}", "{score: 4}", "must fall", 13),
        ("ship, from: 6", "ship, from: 60", "between `lowest` and `highest`", 20),
        ("{verdict: rework, when", "{verdict: redo, when", "is no band", 25),
        ("care.tested: false", "care.tasted: false", "names nothing", 25),
        ("care.tested: false", "care: false", "Give a threshold", 25),
        ("below: 100", "below: \"__import__('os').getpid()\"", "is not a number", 14),
    ],
)
def test_a_slip_in_a_rubric_is_refused_with_its_line(tmp_path, typed, slip, message, line):
    with pytest.raises(InputError, match=message) as refusal:
        review(tmp_path, 50, card=CARD.replace(typed, slip))
    assert refusal.value.line == line
