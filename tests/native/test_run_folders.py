import json
import shutil

import pytest

from tests.native.support import CARD, META, NAME, SHEET
from tests.support import benchdb, rows, write

WEIGHTED = """\
---
id: review
version: 1
weighted:
  dimensions:
    speed:
      weight: 1
      inputs: {factor: {type: number}}
      tables: {factor: [{score: 4, from: 2}, {score: 1}]}
  bands: [{verdict: ship, from: 4}, {verdict: rework}]
---
"""
GATES = [{"name": "finished", "passed": True, "reason": None}]
METRICS = [{"name": "fit", "value": 0.6667, "detail": "2 of 3"}, {"name": "plot", "value": 1}]


def test_a_rubric_run(tree):
    tree.write("cards/plot.md", CARD)
    tree.add_run(meta=META + "score: {total: 22.5, judge: owl-2}\n")
    assert tree.run("run, card_version, date, status, score, points, max_points, judge") == (
        *(f"lab/plot/{NAME}", "1", "2026-09-26", "scored", 75, 22.5, 30, "owl-2"),
    )
    assert tree.rows("select criterion, kind, points, max_points, evidence from rubric_scores") == [
        ("M1", "machine", 7.5, 10, "a.png"),
        ("J1", "judged", 15, 20, "clear"),
    ]
    assert tree.problems() == []


def test_files_as_windows_saves_them(tree):
    tree.write("cards/plot.md", CARD)
    folder = tree.add_run(meta=META.replace("model", "Model").replace(": 1", ": v1"))
    (folder / "meta.yaml").rename(folder / "meta.yml")
    (folder / "score.md").rename(folder / "Score.MD")
    for path in filter(lambda path: path.is_file(), tree.root.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert tree.run("model, card_version, score, card_hash is not null") == ("heron-1", "1", 75, 1)


def test_values_stay_as_typed(tree):
    meta = META.replace("heron-1", "no").replace("version: 1", "version: 1.10")
    tree.add_run(meta=meta + "assistant_sha: 0123456\nstack: {lib: 2.10 (from source)}\nseed: 007")
    assert tree.run("model, card_version") == ("no", "1.10")
    assert tree.rows("select name, version from stack_versions order by name") == [
        ("commit", "0123456"),
        ("lib", "2.10"),
    ]
    details = json.loads(tree.rows("select details from runs")[0][0])
    assert (details["seed"], details["stack"]) == ("007", {"lib": "2.10 (from source)"})


@pytest.mark.parametrize(
    ("typed", "usage"),
    [
        (
            "run: {duration_minutes: 2.5, cost_usd: $0.25, turns: 3,"
            " tokens: {input: 1, cache_creation: 20, cache_read: 300, output: 7}}",
            (150, 0.25, 321, 7, 3),
        ),
        (
            "run: {tokens: {input_tokens: 500, cached_input_tokens: 400, output_tokens: 9}}",
            (None, None, 500, 9, None),
        ),
        (
            "run: {wall_seconds: 12.5, tokens_in: '1,200', cost_usd: 0}",
            (12.5, None, 1200, None, None),
        ),
        ("run: {tokens: 900, cost_usd: null, turns: ''}", (None,) * 5),
        ("cost_usd: 0,5\nrun: {turns: 2}", (None, 0.5, None, None, 2)),
    ],
)
def test_usage(tree, typed, usage):
    tree.add_run(meta=META + typed)
    assert tree.run("duration_s, cost_usd, tokens_in, tokens_out, turns") == usage


@pytest.mark.parametrize(
    ("ending", "sheet", "expected"),
    [
        ("status: pending\nscore: {total: null}", SHEET.replace("7.5", ""), ("pending", None)),
        ("status: pending", SHEET, ("scored", 75)),
        ("status: complete", None, ("pending", None)),
        ("status: pending\nscore: 0", None, ("pending", None)),
        ("status: failed", None, ("scored", 0)),
        ("status: failed\nscore: 0.0", None, ("scored", 0)),
        ("score: 62.5", None, ("scored", 62.5)),
        ("score: 3 / 5", None, ("scored", 60)),
        ("status: error\nreason: HTTP 503\nscore: 0", None, ("error", None)),
    ],
)
def test_status(tree, ending, sheet, expected):
    tree.add_run(meta=META.replace("status: complete", ending), sheet=sheet)
    assert tree.run("status, score") == expected


@pytest.mark.parametrize(
    ("scores", "score"),
    [
        ({"gates": GATES, "metrics": METRICS, "score": 83.33}, 83.33),
        ({"gates": [{"name": "budget", "passed": False}], "metrics": METRICS}, 0),
        ({"gates": GATES, "metrics": []}, 0),
    ],
)
def test_a_oneshot_score(tree, scores, score):
    tree.add_run(scores=scores)
    assert tree.run("score") == (score,)
    assert tree.problems() == []


@pytest.mark.parametrize(
    ("files", "score", "stored"),
    [
        ({"meta": META + "score: {total: 29}"}, 75, "29, but the total from score.md is 22.5"),
        ({"meta": META + "score: {machine: 9}"}, 75, "9, but the total from the machine rows"),
        ({"meta": META + "score: 22.5"}, 75, None),
        (
            {"sheet": SHEET + "| | Total | 30 | 29 | |"},
            75,
            "29, but the total from the rows is 22.5",
        ),
        ({"scores": {"metrics": METRICS[1:], "score": 75}}, 100, "75, but"),
        ({"scores": {"metrics": METRICS[1:]}, "meta": META + "score: 75"}, 100, "75, but"),
    ],
)
def test_the_criteria_overrule_a_stored_total(tree, files, score, stored):
    tree.add_run(**files)
    assert tree.run("score") == (score,)
    assert [stored in problem["message"] for problem in tree.problems()] == [True] * bool(stored)


@pytest.mark.parametrize(
    ("files", "name", "line", "words"),
    [
        ({"meta": META.replace("'2026-09-26'", "03/04/2026")}, "meta.yaml", 3, "2026-03-04 or"),
        ({"meta": META + "model: other"}, "meta.yaml", 7, "repeats the key"),
        ({"meta": META.replace("heron-1", "")}, "meta.yaml", 4, "`model` is missing"),
        ({"meta": META.replace("complete", "compelte")}, "meta.yaml", 6, "not known"),
        ({"meta": META + "format_version: 2"}, "meta.yaml", 7, "Upgrade benchdb"),
        ({"meta": META + "score: 101", "sheet": None}, "meta.yaml", 7, "not from 0 to 100"),
        ({"sheet": SHEET.replace("7.5", "11")}, "score.md", 3, "above its maximum of 10"),
        ({"sheet": SHEET + ">>>>>>> main\n"}, "score.md", 5, "merge-conflict"),
        ({"sheet": "# Score\n"}, "score.md", None, "no rubric rows"),
        ({"sheet": SHEET.replace("15", ""), "meta": META + "score: 9"}, "score.md", 4, "no award"),
        ({"scores": {"metrics": [{"name": "fit", "value": 2}]}}, "score.json", None, "0 to 1"),
    ],
)
def test_a_run_that_cannot_be_read_is_left_out_alone(tree, files, name, line, words):
    tree.add_run()
    tree.add_run(f"{NAME}_2", **files)
    assert tree.ingest().exit_code == 1
    (problem,) = tree.problems()
    assert (problem["path"], problem["line"]) == (f"runs/plot/{NAME}_2/{name}", line)
    assert words in problem["message"]
    assert tree.rows("select run from runs") == [(f"lab/plot/{NAME}",)]


def test_a_score_without_its_meta_is_reported(tree):
    (tree.add_run() / "meta.yaml").unlink()
    assert tree.ingest().exit_code == 1
    assert "no meta.yaml" in tree.problems()[0]["message"]


def test_a_deleted_row_keeps_the_run_apart(tree):
    tree.write("cards/plot.md", CARD)
    tree.add_run(sheet=SHEET.rpartition("| J1")[0])
    assert tree.run("card_hash") == (None,)
    assert "J1=20" in tree.problems()[0]["message"]


@pytest.mark.parametrize(
    ("typed", "date"),
    [
        ("date: 2026-09-26\nstarted_at: 2026-09-26T23:30:00-05:00", "2026-09-27"),
        ("date: 2026-09-25 23:30", "2026-09-25"),
        ("", "2026-09-26"),
    ],
)
def test_the_day(tree, typed, date):
    tree.add_run(meta=META.replace("date: '2026-09-26'", typed))
    assert tree.run("date") == (date,)


def test_repeats_of_a_day_are_ordered_by_number(tree):
    for suffix in ("_10", "", "_2"):
        tree.add_run(NAME + suffix)
    tree.ingest()
    assert tree.rows("select run from runs order by moment") == [
        (f"lab/plot/{NAME}{suffix}",) for suffix in ("", "_2", "_10")
    ]


def test_a_transcript_fills_in_what_meta_leaves_out(tree):
    folder = tree.add_run(meta=META + "run: {tokens_out: 5}")
    events = [
        {"type": "item.completed", "item": {"type": "agent_message", "text": "from the events"}},
        {"type": "turn.completed", "usage": {"input_tokens": 40, "output_tokens": 2}},
    ]
    write(folder / "transcript.jsonl", "\n".join(map(json.dumps, events)))
    write(folder / "transcript.md", "**assistant:** from the rendering")
    assert tree.run("tokens_in, tokens_out") == (40, 5)
    assert tree.rows("select text from _texts where kind = 'transcript'") == [("from the events",)]


def test_artifacts(tree):
    folder = tree.add_run()
    write(folder / "artifacts/a.png", "picture")
    write(folder / "artifacts/.gitkeep", "")
    write(folder / "artifacts/copy/meta.yaml", META)
    write(folder / "huge.csv", "0" * 2_000_000)
    assert tree.run("score") == (75,)
    assert tree.rows("select name, size_bytes, content from artifacts order by name") == [
        ("artifacts/a.png", 7, b"picture"),
        ("artifacts/copy/meta.yaml", len(META), META.encode()),
        ("huge.csv", 2_000_000, None),
    ]


@pytest.mark.parametrize("source", ["runs", "runs/plot", f"runs/plot/{NAME}/meta.yaml"])
def test_a_sub_folder_keeps_the_suite_of_its_card(tree, source):
    tree.write("cards/plot.md", CARD.replace("version: 1", "version: 1\nsuite: charts"))
    tree.add_run()
    tree.ingest(source)
    assert tree.rows("select run, score from runs") == [(f"charts/plot/{NAME}", 75)]


def test_a_change_of_the_cards_suite_reaches_its_runs(tree):
    tree.write("cards/plot.md", CARD)
    tree.add_run()
    assert tree.run("suite") == ("lab",)
    tree.write("cards/plot.md", CARD.replace("version: 1", "version: 1\nsuite: charts"))
    assert tree.run("suite, card_hash is not null") == ("charts", 1)


def test_an_id_in_two_suites_needs_the_runs_word(tree):
    for suite in ("charts", "maps"):
        tree.write(f"cards/{suite}.md", CARD.replace("version: 1", f"version: 1\nsuite: {suite}"))
    tree.add_run()
    assert "Add `suite:`" in tree.ingest().stderr
    tree.add_run(meta=META + "suite: maps")
    assert tree.run("suite") == ("maps",)


def test_a_folder_copied_out_is_the_same_run(tree):
    shutil.copytree(tree.add_run(), tree.root / "inbox/a/b" / NAME)
    assert tree.run("run") == (f"lab/plot/{NAME}",)


def test_a_run_under_any_name_is_found_and_strangers_are_not(tree):
    tree.write("tries/first/meta.yaml", META + "score: 40")
    tree.write("recipe/meta.yaml", "{% set v = 1 %}\npackage:\n  name: x\n")
    tree.write("mlruns/0/abc/meta.yaml", "run_id: abc\nstatus: 3\n")
    tree.write("docs/guide.md", f"# Guide\n\n````\n{CARD}````\n")
    assert tree.run("score") == (40,)
    assert tree.problems() == []


def test_a_template_beside_the_runs_hides_none(tree):
    tree.add_run()
    tree.write("runs/plot/meta.yaml", META)
    assert tree.run("score") == (75,)


def test_the_autolens_corpus(corpus, tmp_path):
    db = tmp_path / "results.db"
    assert benchdb("ingest", corpus / "autolens", "--db", db).exit_code == 0
    sql = "select card_version, score, round(cost_usd, 3) from run_details order by run"
    assert [tuple(row.values()) for row in rows(db, sql)] == [
        *[("2", 98, 1.877), ("1", 97, 0.667), ("2", 100, 0.521), ("1", 13, None), ("1", 13, None)],
        *[("1", 0, 0.607), ("1", 0, 0.728), ("1", 100, 0.541)],
        *[("1", 0, None)] * 3,
        ("1", 100, 0.22),
        *[("1", 0, None), ("1", 0, None), ("1", 0, 2.5)],
    ]
    assert len(rows(db, "select 1 from run_details where card_hash is null")) == 3
    assert rows(db, "select * from problems") == []


def test_a_renamed_project_folder_renames_the_default_suite(tree):
    tree.add_run()
    tree.db = tree.root / "results.db"
    assert tree.run("suite") == ("lab",)
    tree.root = tree.root.rename(tree.root.with_name("studio"))
    tree.db = tree.root / "results.db"
    assert tree.run("suite") == ("studio",)


def test_a_misspelt_variant_is_not_pooled_in_silence(tree):
    tree.add_run(meta=META + "varient: no skills\noperator: me")
    tree.ingest()
    assert [(p["line"], "meant `variant`" in p["message"]) for p in tree.problems()] == [(7, True)]


def test_a_weighted_run_is_pending_until_its_evidence_is_scored(tree):
    tree.write("cards/review.md", WEIGHTED)
    folder = tree.add_run(meta=META.replace("plot", "review"), sheet=None, card="review")
    write(folder / "evidence.json", '{"speed": {"factor": 2.5}}')
    assert tree.run("status") == ("pending",)
    scored = benchdb("score", folder, "--root", tree.root)
    assert scored.exit_code == 0, scored.stderr
    assert tree.run("model, points, max_points, score") == ("heron-1", 4, 5, 80)
    assert (tree.versions("is_current"), tree.problems()) == ([(1,)], [])


def test_a_setup_and_metrics_need_no_score(tree):
    metrics = "metrics: {faithfulness: 0.9, correct: true, recall: n/a}\n"
    texts = "answer: 42\nexpected: '41'\ncontexts: [a, b]\ntags: hard, sums\nreason: Off by one\n"
    tree.add_run(meta=f"{META}setup: {{top_k: 3, prompt: v2}}\n{metrics}{texts}", sheet=None)
    assert tree.run("status, setup") == ("scored", "prompt=v2, top_k=3")
    measured = dict(tree.rows("select metric, value from measurements"))
    assert measured == {"faithfulness": 0.9, "correct": 1, "recall": None}
    assert tree.rows("select answer, expected, reason from run_texts") == [
        ("42", "41", "Off by one")
    ]
    assert sorted(tree.rows("select tag from run_tags")) == [("hard",), ("sums",)]


def test_metrics_stand_beside_a_score_and_do_not_replace_an_awaited_one(tree):
    meta = f"{META}metrics: {{recall: 0.5, style: terse}}\n"
    tree.add_run(meta=meta)
    assert tree.run("score") == (75,)
    assert dict(tree.rows("select metric, value from measurements")) == {"score": 75, "recall": 0.5}
    assert "`style: terse` is not a number" in tree.problems()[0]["message"]

    tree.add_run(meta=meta, sheet=SHEET.replace("7.5", ""))
    assert tree.run("status") == ("pending",)
