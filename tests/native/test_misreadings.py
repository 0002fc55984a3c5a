"""Typed values are read as meant, or the doubt is named. No run vanishes without a word."""

import shutil

import pytest

from benchdb._formats.native import NativeFormat
from tests.native.support import CARD, META, NAME, SHEET
from tests.support import benchdb, commit_all, write


def warnings(tree):
    return " ".join(problem["message"] for problem in tree.problems())


@pytest.mark.parametrize(
    ("typed", "usage", "doubt"),
    [
        ("run: {tokens_in: 12,000, tokens_out: 1,500}", (12_000, 1500, None), ""),
        ("run: {tokens_in: 1,000,000, tokens_out: 2,000}", (1_000_000, 2000, None), ""),
        ("run: {tokens: {input: 12,000,output: 7}, cost_usd: $0,25}", (12_000, 7, 0.25), ""),
        ("run: {cost_usd: 0,25,\n  tokens_in: 3}", (3, None, 0.25), ""),
        ("run: {cost_usd: 1,500, tokens_in: 3}", (3, None, None), "1500 or 1.500"),
    ],
)
def test_numbers_with_commas_between_braces(tree, typed, usage, doubt):
    note = "{tokens_in: 1,200}"
    folder = tree.add_run(meta=f"{META}notes: 'é {note}'\n{typed}\n")
    for _ in range(2):
        assert tree.run("tokens_in, tokens_out, cost_usd") == usage
        assert tree.rows("select notes from runs") == [(f"é {note}",)]
        assert doubt in warnings(tree) if doubt else not tree.problems()
        benchdb("score", folder)


@pytest.mark.parametrize(
    ("typed", "score", "doubt"),
    [
        ("score: 17\nmax_score: 20", 85, ""),
        ("score: 17\nOut of: 20", 85, ""),
        ("score: 17 out of 20", 85, ""),
        ("score: {points: 17, max_score: 20}", 85, ""),
        ("score: 0.85\nmax_score: 1", 85, ""),
        ("score: 0.85/100", 0.85, ""),
        ("score: 0.85", 0.85, "if you mean 85%"),
        ("score: 85\nmax_score: 20", 85, "above its maximum of 20"),
        ("score: 17\nmax_score: twenty", 17, "is not a number"),
        ("score: {machine: 30, judged: 40}", 70, "out of 100"),
        ("score: {machine: 30/40, judged: 30/40}", 75, ""),
        ("score: {machine: 30, judged: null}", None, ""),
        ("score: {machine: 90, judged: 40}", None, "not from 0 to 100"),
        ("score: {accuracy: 30}", None, "no `total`"),
        ("scroe: 30", None, "meant `score`"),
    ],
)
def test_a_score_in_meta_yaml_alone(tree, typed, score, doubt):
    tree.add_run(meta=f"{META}{typed}\n", sheet=None)
    assert tree.run("score") == (score,)
    assert doubt in warnings(tree) if doubt else not tree.problems()


@pytest.mark.parametrize(("date", "is_doubted"), [("2062-01-01", True), ("2024-01-02", False)])
def test_a_date_far_from_the_folders_is_a_warning(tree, date, is_doubted):
    tree.add_run("2024-01-01_heron-1_loom", META.replace("2026-09-26", date))
    assert tree.run("date") == (date,)
    assert ("says 2024-01-01" in warnings(tree)) == is_doubted


@pytest.mark.parametrize(
    ("typed", "card", "doubt"), [("Plot", "plot", ""), ("plto", "plto", "folder of plot")]
)
def test_a_card_that_is_spelt_otherwise(tree, typed, card, doubt):
    tree.add_run(meta=META.replace("plot", typed))
    tree.ingest()
    tree.write("cards/plot.md", CARD)
    assert tree.run("run, card") == (f"lab/plot/{NAME}", card)
    assert doubt in warnings(tree) if doubt else not tree.problems()


@pytest.mark.parametrize(
    ("typed", "model"),
    [
        ("revision: step1000", "heron-1@revision=step1000"),
        ("model_args: {revision: step1000, device: cpu}", "heron-1@revision=step1000"),
        ("model_args: device=cpu,revision=step1000", "heron-1@revision=step1000"),
        ("revision: main\ndelta: 3\nstack: {peft: 0.4.0}", "heron-1"),
    ],
)
def test_what_picks_weights_makes_another_model(tree, typed, model):
    tree.add_run(meta=META + typed)
    assert tree.run("model") == (model,)


@pytest.mark.parametrize("outer", [NAME, "first-try"])
@pytest.mark.parametrize("inner", ["2026-09-26_wren_loom", "copy"])
def test_a_run_inside_another_replaces_nothing(tree, outer, inner):
    tree.add_run(outer)
    tree.add_run(f"{outer}/{inner}", META.replace("heron-1", "wren"), SHEET.replace("15", "0"))
    assert tree.run("model, score") == ("heron-1", 75)
    [problem] = tree.problems()
    assert problem["path"] == f"runs/plot/{outer}/{inner}/meta.yaml"


@pytest.mark.parametrize("name", ["meta.yaml.txt", "Meta (1).yaml", "metadata.yml", None])
def test_a_transcript_without_its_meta_yaml_is_a_problem(tree, name):
    tree.add_run()
    folder = tree.write(f"runs/plot/{NAME}_2/transcript.md", "**user:** Plot it.").parent
    if name:
        write(folder / name, f"{META}score: 50\n")
    assert tree.ingest().exit_code == (name is not None)
    [problem] = tree.problems()
    assert problem["path"].endswith(name or "transcript.md")
    assert problem["message"] in benchdb("check", "--root", tree.root).stdout
    shutil.rmtree(folder)
    tree.ingest()
    assert tree.problems() == []


def test_a_cards_commit_has_only_its_own_runs_read_again(tree, monkeypatch):
    other = CARD.replace("id: plot", "id: sort")
    tree.write("cards/plot.md", CARD)
    tree.write("cards/sort.md", other)
    tree.add_run()
    tree.add_run("own", META.replace("plot", "sort"), card="sort")
    tree.add_run("misfiled", META.replace("plot", "sort"))
    commit_all(tree.root)
    tree.ingest()
    read, real = [], NativeFormat.read
    monkeypatch.setattr(
        NativeFormat, "read", lambda *both: read.append(both[1].path) or real(*both)
    )
    tree.write("cards/sort.md", other.replace("version: 1", "version: 1\nsuite: lists"))
    commit_all(tree.root)
    tree.ingest()
    assert sorted(path.rpartition("/")[2] for path in read) == ["misfiled", "own"]
    assert tree.rows("select suite from run_details where card = 'sort'") == [("lists",)] * 2
