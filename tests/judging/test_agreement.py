"""The views judge_agreement and judge_ranks, and their page."""

import json
import random
import re
from collections import Counter

import pytest

from benchdb._stats.agreement import agreement_and_kappa, bias
from tests.judging.support import sheet
from tests.native.support import Tree
from tests.support import write
from tests.web.support import Site

OF_SUITE = "from judge_agreement where card is null order by judge_a, judge_b"
# Each model's two runs: J1 (of 50) and J2 (of 30) by ann, then by bob.
AWARDS = {
    "heron": [(50, 30, 50, 0), (50, 0, 0, 0)],
    "wren<b>": [(0, 30, 50, 30), (0, 0, 50, 30)],
}


def add(tree, name, model, judges, card="tides"):
    first, *others = judges
    meta = f"benchmark: {card}\nmodel: {model}\nharness: loom\njudge: {first}\ndate: 2026-09-26\n"
    folder = tree.add_run(name, meta, judges[first], card=card)
    for judge in others:
        write(folder / f"score.{judge}.md", judges[judge])


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    tree = Tree(tmp_path_factory.mktemp("judged"))
    for model, runs in AWARDS.items():
        for n, (a1, a2, b1, b2) in enumerate(runs):
            sheets = {"bob": sheet(M1=20, J1=b1, J2=b2), "ann": sheet(J1=a1, J2=a2)}
            add(tree, f"{model[0]}{n}", model, sheets)
    add(tree, "open", "heron", {"bob": sheet(M1=0, J1=0, J2=0), "ann": sheet(J1=50, J2="")})
    add(tree, "excluded", "owl", {"bob": sheet(M1=0, J1=0, J2=0), "ann": sheet(J1=50, J2=30)})
    tree.write("benchdb.yml", "suite: lab\n")
    tree.write("annotations.yml", "- {model: owl, note: An outage, exclude: true}\n")
    assert tree.ingest().exit_code == 0
    return tree


def test_figures_worked_out_by_hand(judged):
    # Of 8 awards 3 are equal. ann gives full marks 4 times and bob 5, so chance is 1/2.
    assert judged.rows(f"select judge_a, judge_b, runs, agreement, kappa, bias {OF_SUITE}") == [
        ("ann", "bob", 4, 0.375, -0.25, 12.5)
    ]
    criteria = "select criterion, agreement, kappa, bias from judge_agreement where card = 'tides'"
    assert judged.rows(criteria) == [("J1", 0.25, -0.5, 12.5), ("J2", 0.5, 0, 0)]
    assert judged.rows("select model, runs, rank_a, rank_b, mean_a, mean_b from judge_ranks") == [
        ("heron", 2, 1, 2, 85, 45),
        ("wren<b>", 2, 2, 1, 35, 100),
    ]


def test_a_judges_ranking_has_the_intervals_that_the_overview_would_have(tmp_path):
    tree = Tree(tmp_path)
    for n in range(12):
        same = sheet(M1=20, J1=4 * n, J2=30)
        add(tree, str(n), ("heron", "wren")[n % 2], {"ann": same, "bob": same})
    tree.ingest()
    overall = tree.rows("select ci_low, ci_high from overall order by model")
    assert tree.rows("select ci_low_b, ci_high_b from judge_ranks order by model") == overall


def test_the_page_says_that_the_leader_changes_and_leads_with_the_widest_gap(judged):
    site = Site(judged.db)
    page = site.get("/results/-/judges").text
    assert "The leader changes" in page
    assert re.search(r"ann puts heron[^,]* first, and bob wren&lt;b&gt;", page)
    assert "wren<b>" not in page
    places = [page.index(f"run=lab/tides/{name}") for name in ("w1", "h1", "w0", "h0")]
    assert places == sorted(places)
    assert "lab/tides/excluded" not in page
    assert site.get("/results/-/judges?a=bob&b=ann").status_code == 200
    assert site.get("/results/-/judges?a=bob&b=cy").status_code == 404


def test_judges_who_always_give_full_marks_have_no_kappa_and_no_certain_bias(tmp_path):
    tree = Tree(tmp_path)
    full = sheet(M1=20, J1=50, J2=30)
    for name in "abc":
        add(tree, name, "heron", {"ann": full, "bob": full})
    tree.ingest()
    [(kappa, low, high)] = tree.rows(f"select kappa, agreement_low, bias_high {OF_SUITE}")
    assert kappa is None
    assert low < 0.5
    assert high > 20
    assert "Too few systems" in Site(tree.db).get("/results/-/judges").text
    for path in tree.root.rglob("score.bob.md"):
        path.unlink()
    tree.ingest()
    assert tree.rows("select * from judge_agreement") == []
    assert "second opinion" in Site(tree.db).get("/results/-/judges").text


def test_an_exclusion_and_an_edit_reach_the_figures_as_in_a_rebuild(tmp_path):
    tree = Tree(tmp_path)
    tree.write("benchdb.yml", "suite: lab\n")
    for card, model in [("a", "heron"), ("a", "wren"), ("b", "heron"), ("b", "wren")]:
        add(tree, model, model, {"ann": sheet(J1=50, J2=0), "bob": sheet(J1=0, J2=0)}, card=card)
    tree.ingest()
    for name, text, agreement in [
        ("runs/a/heron/score.bob.md", sheet(J1=50, J2=0), 5 / 8),
        ("annotations.yml", "- {card: b, note: Broken, exclude: true}\n", 3 / 4),
    ]:
        tree.write(name, text)
        tree.ingest()
        assert tree.rows(f"select agreement {OF_SUITE}") == [(agreement,)]
    views = [f"select * from {view}" for view in ("judge_agreement", "judge_ranks")]
    before = list(map(tree.rows, views))
    tree.ingest("", "--rebuild")
    assert list(map(tree.rows, views)) == before


def test_pandalm_gives_its_published_kappas(corpus, tmp_path):
    items = json.loads((corpus / "judges/pandalm/data/testset-v1.json").read_text())
    tree = Tree(tmp_path)
    table = "| # | Criterion | Max | Awarded |\n|---|---|---|---|\n| J1 | Preference | 2 | {} |\n"
    for item in items:
        sheets = {f"annotator{n}": table.format(item[f"annotator{n}"]) for n in (1, 2, 3)}
        add(tree, str(item["idx"]), "pair", sheets, card="preference")
    assert tree.ingest().exit_code == 0
    assert tree.rows("select count(*) from run_details") == [(999,)]
    kappas = tree.rows(f"select runs, round(kappa, 4) {OF_SUITE}")
    assert kappas == [(999, 0.8520), (999, 0.8789), (999, 0.8617)]


@pytest.mark.parametrize(("runs", "careless"), [(10, 0.4), (30, 0.1), (100, 0.4)])
def test_intervals_hold_the_truth(runs, careless):
    """a gives 0 or 1 evenly. b copies a, but is sometimes careless and gives 1."""
    rng = random.Random(runs)
    truths = (1 - careless / 2, 1 - careless, careless / 2)
    held = Counter()
    for _ in range(400):
        by_a = [rng.randrange(2) for _ in range(runs)]
        pairs = [(a, 1 if rng.random() < careless else a) for a in by_a]
        differences = Counter(b - a for a, b in pairs)
        estimates = (*agreement_and_kappa(Counter(pairs), runs), bias(differences, 1))
        for name, (estimate, truth) in enumerate(zip(estimates, truths, strict=True)):
            held[name] += estimate.value is None or estimate.low <= truth <= estimate.high
    assert min(held.values()) >= 0.92 * 400
