"""annotations.yml and prices change what counts and what it cost, with no run read again."""

import shutil
import sys

import pytest

import benchdb as api
from tests.store.support import card, content, run
from tests.support import benchdb, rows, write

OUTAGE = "- date: 2026-01-02..2026-01-03\n  model: alpha\n  note: No credit\n  exclude: true\n"
PRICE = "input_usd_per_million: 3, output_usd_per_million: 15"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    root = tmp_path / "tree"
    card(root)
    write(root / "benchdb.yml", "suite: made-up\n")
    for day, score in enumerate((80, 0, "error", 60), 1):
        run(root, model="alpha", day=day, score=score)
    run(root, model="beta", day=2, score=50)
    monkeypatch.chdir(root)
    return root


def excluded(db="results.db"):
    query = "select model, date, excluded from run_details where excluded is not null order by 1, 2"
    return [tuple(row.values()) for row in rows(db, query)]


def forbid_reading(monkeypatch):
    preparing = sys.modules["benchdb._ingest.preparing"]
    monkeypatch.setattr(
        preparing, "read_unit", lambda found: pytest.fail(f"read {found.unit.path}")
    )


def assert_equals_rebuild(tree):
    api.ingest(db="fresh.db")
    assert content("results.db") == content("fresh.db")
    (tree / "fresh.db").unlink()


def test_excluded_runs_stay_visible_and_count_nowhere(tree):
    write(tree / "annotations.yml", OUTAGE)
    assert api.ingest().problems == ()
    assert excluded() == [("alpha", f"2026-01-0{day}", "No credit") for day in (2, 3)]
    for view in ("overall", "leaderboard"):
        query = f"select runs, errors, mean from {view} where model = 'alpha'"
        assert rows("results.db", query) == [{"runs": 2, "errors": 0, "mean": 70}]


def test_editing_the_file_reads_no_run_and_equals_a_rebuild(tree, monkeypatch):
    api.ingest()
    for text, count in ((OUTAGE, 2), (OUTAGE.replace("alpha", "beta"), 1), ("", 0)):
        write(tree / "annotations.yml", text)
        with monkeypatch.context() as patch:
            forbid_reading(patch)
            api.ingest()
        assert len(excluded()) == count
        assert_equals_rebuild(tree)


def test_later_runs_are_matched_and_no_change_keeps_the_bytes(tree):
    write(tree / "annotations.yml", OUTAGE + "- {model: nobody, note: Typo}\n")
    api.ingest()
    run(tree, model="alpha", day=2, repeat=2)
    shutil.rmtree(tree / "runs/task/2026-01-03_alpha_rig_1")
    api.ingest()
    assert [date for _, date, _ in excluded()] == ["2026-01-02"] * 2
    assert_equals_rebuild(tree)
    before = (tree / "results.db").read_bytes()
    api.ingest()
    assert (tree / "results.db").read_bytes() == before


@pytest.mark.parametrize(
    ("entry", "count"),
    [
        ("Date: 2 January 2026 to 3 Jan 2026", 3),
        ("date: 2026-01-03..", 2),
        ("date: ..2026-01-01", 1),
        ("date: [2026-01-01, 2026/01/04]", 2),
        ("model: ALPHA", 4),
        ("model: 'b*'", 1),
        ("model: 'b_ta'", 0),
        ("model: [alpha, beta]", 5),
        ("run: runs/task/2026-01-02_beta_rig_1/", 1),
        ("run: 2026-01-02_beta_rig_1", 1),
        ("batch: 2026-01-02", 2),
        ("suite: made-up\n  card: task\n  harness: rig\n  variant: ''", 5),
        ('card: "\'; drop table runs; --"', 0),
    ],
)
def test_entries_name_runs_as_people_type_them(tree, entry, count):
    text = f"\ufeff- {entry}\n  note: Why\n  Exclude: Yes\n\n".replace("\n", "\r\n")
    write(tree / "annotations.yml", text)
    problems = api.ingest().problems
    assert len(excluded()) == count
    assert [(one.path, one.line, one.severity) for one in problems] == (
        [] if count else [("annotations.yml", 1, "warning")]
    )


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{modle: beta, date: 2026-01-02, note: x, exclude: true}", "`modle` is no setting"),
        ("{model: , date: 2026-01-02, note: x, exclude: true}", "`model` is blank"),
        ("{note: x, exclude: true}", "names no runs"),
        ("{model: beta, exclude: true}", "`note` is missing"),
        ("{date: 01/02/2026, note: x}", "could be 2026-01-02 or 2026-02-01"),
        ("{date: 2026-01-03..2026-01-02, note: x}", "ends before it starts"),
        ("{model: beta, note: x, change: maybe}", "acknowledged or dismissed"),
    ],
)
def test_a_faulty_entry_names_no_run_and_the_rest_count(tree, entry, cause):
    write(tree / "annotations.yml", f"{OUTAGE}- {entry}\n")
    result = benchdb("ingest")
    assert (result.exit_code, len(excluded())) == (1, 2)
    assert result.stderr.count("annotations.yml:5: ") == 1
    assert cause in result.stderr


def test_an_entry_for_a_change_that_was_not_detected_is_a_warning(tree):
    write(tree / "annotations.yml", "- {date: 2026-01-02, note: Known, change: dismissed}\n")
    (problem,) = api.ingest().problems
    assert (problem.line, "names no detected change" in problem.message) == (1, True)


def test_too_many_entries_are_refused(tree):
    write(tree / "annotations.yml", "- {model: beta, note: x}\n" * 1001)
    assert "more than 1,000 entries" in api.ingest().problems[0].message


def test_a_file_speaks_for_its_own_tree_and_beside_the_database_for_all(tree, monkeypatch):
    monkeypatch.chdir(tree.parent)
    run(tree.parent / "other", model="alpha", day=2)
    write(tree / "annotations.yml", OUTAGE)
    for sources in (["tree/runs", "other"], ["."]):
        api.ingest(sources, db=f"{len(sources)}.db")
        assert len(excluded(f"{len(sources)}.db")) == 2
    (tree / "annotations.yml").rename("annotations.yml")
    api.ingest("other", db="2.db")
    assert len(excluded("2.db")) == 3


def test_a_source_that_is_gone_keeps_its_annotations(tree, monkeypatch):
    monkeypatch.chdir(tree.parent)
    write(tree / "annotations.yml", OUTAGE)
    api.ingest("tree")
    shutil.rmtree(tree)
    run(tree.parent / "other")
    api.ingest("other", rebuild=True)
    assert len(excluded()) == 2
    benchdb("ingest", "--forget", "tree")
    assert rows("results.db", "select * from annotations") == []


def test_an_excluded_oracle_run_does_not_break_its_card(tree):
    run(tree, model="oracle", day=1, score=100, oracle=True)
    run(tree, model="oracle", day=2, score=0, oracle=True)
    api.ingest()
    write(tree / "annotations.yml", OUTAGE.replace("alpha", "oracle"))
    api.ingest()
    assert rows("results.db", "select oracle from card_versions") == [{"oracle": "sound"}]
    assert_equals_rebuild(tree)


def costs():
    query = "select cost_usd, is_cost_estimated from run_details where model = 'heron' order by run"
    return [tuple(row.values()) for row in rows("results.db", query)]


def test_prices_estimate_what_was_not_recorded(tree, monkeypatch):
    tokens = {"tokens_in": 2_000_000, "tokens_out": 100_000}
    usages = (tokens, tokens | {"cost_usd": 0}, tokens | {"cost_usd": 1.25}, {"tokens_in": 5}, {})
    for day, usage in enumerate(usages, 1):
        write(run(tree, model="heron", day=day) / "meta.yaml", _meta(day, usage))
    api.ingest()
    unknown, recorded = (None, 0), (1.25, 0)
    assert costs() == [unknown, unknown, recorded, unknown, unknown]
    cheaper = "{since: 2026-01-02, input_usd_per_million: 1, output_usd_per_million: $5}"
    for prices, expected in (
        (f"heron: {{{PRICE}}}", [(7.5, 1), (7.5, 1), recorded, unknown, unknown]),
        (f"Heron: [{{{PRICE}}}, {cheaper}]", [(7.5, 1), (2.5, 1), recorded, unknown, unknown]),
        (f"heron: {cheaper}", [unknown, (2.5, 1), recorded, unknown, unknown]),
        ("heron: free", [(0, 1), (0, 0), recorded, (0, 1), unknown]),
        ("", [unknown, unknown, recorded, unknown, unknown]),
    ):
        write(tree / "benchdb.yml", f"suite: made-up\nprices:\n  {prices}\n")
        with monkeypatch.context() as patch:
            forbid_reading(patch)
            assert api.ingest().problems == ()
        assert costs() == expected
        assert_equals_rebuild(tree)


def _meta(day, usage):
    fixed = "benchmark: task\nprompt_version: 1\nmodel: heron\nharness: rig"
    return f"{fixed}\ndate: 2026-01-0{day}\nrun: {usage}\n"


def test_cached_input_has_its_own_price(tree):
    usage = {"tokens_in": 2_000_000, "tokens_cached": 1_500_000, "tokens_out": 0}
    write(run(tree, model="heron") / "meta.yaml", _meta(1, usage))
    write(tree / "benchdb.yml", f"prices: {{heron: {{{PRICE}, cached_input_usd_per_million: .2}}}}")
    api.ingest()
    assert costs() == [(pytest.approx(0.5 * 3 + 1.5 * 0.2), 1)]


@pytest.mark.parametrize(
    ("price", "cause"),
    [
        ("3", "has no price"),
        ("{input_usd_per_million: 3}", "needs both prices"),
        ("{input: 3, output: 15}", "`input` is no setting"),
        ("{input_usd_per_million: 1,5, output_usd_per_million: 2}", "a comma ends a value"),
        (f"[{{{PRICE}}}, {{{PRICE}}}]", "two prices for one day"),
    ],
)
def test_a_faulty_price_is_one_problem(tree, price, cause):
    write(tree / "benchdb.yml", f"prices:\n  heron: {price}\n")
    summary = api.ingest()
    assert (summary.added, [(one.path, one.line) for one in summary.problems]) == (
        5,
        [("benchdb.yml", 2)],
    )
    assert cause in summary.problems[0].message


def test_entries_that_apply_to_nothing_are_reported_under_their_files_names(tree):
    entries = "- {model: nobody, note: Typo}\n- {model: beta, note: Known, change: dismissed}\n"
    write(tree / "annotations.yaml", entries)
    write(tree / "benchdb.yml", "prices: {alpah: free, not-yet-run: free}\n")
    problems = api.ingest().problems
    assert [(one.path, one.line) for one in problems] == [
        ("annotations.yaml", 1),
        ("annotations.yaml", 2),
        ("benchdb.yml", None),
    ]
    assert "Did you mean alpha?" in problems[2].message


def test_an_entry_for_a_tables_unknown_harness_still_excludes(tmp_path):
    write(tmp_path / "scores.csv", "model,card,passed\nheron,a,true\n")
    write(tmp_path / "annotations.yml", "- {harness: unknown, note: Outage, exclude: true}\n")
    benchdb("ingest", tmp_path / "scores.csv", "--db", tmp_path / "results.db")
    assert rows(tmp_path / "results.db", "select excluded from runs") == [{"excluded": "Outage"}]
