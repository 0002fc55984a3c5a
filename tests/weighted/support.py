"""Synthetic reviews of a made-up branch."""

import json
from pathlib import Path

from benchdb._execute.record.scorecards import score_evidence
from tests.support import write

REVIEW_CARD = Path(__file__).parents[2] / "cards" / "acceleration-review.md"
MEASURES = {
    "correctness": {"builds": True, "matches_under_x64": True, "max_delta_shipped": 1e-12},
    "readability": {"delta_prereq_concepts": -1, "docstring_cov_new": 0.95},
    "efficiency": {
        "as_used_speedup": 25.0,
        "as_used_runs": [],
        "baseline_as_used_seconds": 54,
        "correct_or_fixable": True,
    },
    "ergonomics": {"statements_for_one_result": 1, "fragile_protocol": False},
}
CHECKLISTS = {
    "logic_design": [
        "pure_no_order_dependence",
        "no_global_state",
        "good_algorithmic_choices",
        "fixes_prior_bugs",
    ],
    "style_idiom": [
        "vectorised_where_natural",
        "correct_control_flow_primitive",
        "no_anti_idiomatic_constructs",
        "clean_call_sites_and_naming",
    ],
    "maintainability": [
        "pure_unit_testable",
        "dtype_precision_safe",
        "no_footgun_for_editors",
        "robust_no_brittle_conditions",
    ],
}


def evidence(**facts):
    """Evidence that earns 5 everywhere, but for the given facts."""
    structural = {
        dimension: {
            "criteria": {name: facts.get(name, True) for name in names},
            "citations": dict.fromkeys(names, "toy.py:1"),
        }
        for dimension, names in CHECKLISTS.items()
    }
    logic = structural["logic_design"]
    logic["introduces_correctness_bug"] = facts.get("introduces_correctness_bug", False)
    logic["citations"]["introduces_correctness_bug"] = "toy.py:2"
    quantitative = {
        dimension: {name: facts.get(name, value) for name, value in measures.items()}
        for dimension, measures in MEASURES.items()
    }
    about = {"lecture": "toy", "branch": "faster-toy"}
    return {**about, "quantitative": quantitative, "structural": structural}


def save(folder, content):
    write(folder / "evidence.json", json.dumps(content, indent=2))
    return folder


def score(folder, content, card=REVIEW_CARD):
    return score_evidence(save(folder, content), card=str(card), root=folder)


def edit_json(path, change):
    content = json.loads(path.read_text(encoding="utf-8"))
    change(content)
    write(path, json.dumps(content))


def native_run(root, name, *, card="sums", model="ada-1", **keys):
    meta = {"benchmark": card, "prompt_version": 1, "model": model, "harness": "cli"}
    meta |= {"date": "2026-01-05", "status": "complete", **keys}
    write(root / "runs" / card / name / "meta.yaml", json.dumps(meta))
