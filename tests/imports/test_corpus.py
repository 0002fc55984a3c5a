"""Published jobs and logs against the figures that Harbor and Inspect themselves wrote."""

import pytest

from tests.imports.support import column, ingest, tuples
from tests.support import rows

# Job: the column with Harbor's definition, trials with a valid reward, trials without, the mean.
HARBOR_JOBS = {
    "2026-04-15__16-35-22": ("mean_with_errors", 150, 0, 94.67),
    "2026-04-20__19-43-30": ("mean_with_errors", 152, 0, 94.08),
    "2026-04-20__22-50-17": ("mean_with_errors", 56, 0, 12.50),
    "2026-04-21__00-07-43": ("mean_with_errors", 56, 0, 14.29),
    "2026-04-29__04-16-11": ("mean_with_errors", 35, 2, 35.14),
    "2026-04-29__05-14-55": ("mean_with_errors", 231, 1, 41.38),
    "2026-06-16__17-36-56": ("mean_with_errors", 1, 0, 95),
    "2026-06-16__22-20-24": ("mean_with_errors", 1, 0, 95),
    "2026-06-17__20-01-03": ("mean_with_errors", 1, 0, 95),
    "2026-06-17__20-06-47": ("mean_with_errors", 1, 0, 90),
    "2026-06-17__22-40-18": ("mean_with_errors", 1, 0, 85),
    "2026-06-17__22-43-52": ("mean_with_errors", 1, 0, 85),
    "2026-06-23__12-24-07": ("mean_with_errors", 1, 0, 97.73),
    "2026-06-23__13-08-38": ("mean_with_errors", 1, 0, 93.18),
    "2026-06-25__11-00-00": ("mean_with_errors", 1, 0, 90.91),
    "2026-06-29__11-26-31": ("mean_with_errors", 1, 0, 100),
    "2026-06-29__12-54-31": ("mean_with_errors", 1, 0, 95.83),
    "2026-06-30__11-40-20": ("mean_with_errors", 1, 0, 97.92),
    "oracle-0.24.0": ("mean_with_errors", 4, 1, 60),
    "oracle-0.26.0": ("run_mean", 4, 1, 75),
    "agent-0.24.0": ("mean_with_errors", 6, 4, 40),
    "agent-0.26.0": ("run_mean", 6, 4, 66.67),
    "multistep-0.24.0": ("mean_with_errors", 1, 0, 100),
    "multistep-0.26.0": ("run_mean", 1, 0, 100),
}
# The start of a log's task id: scored samples, errors, unscored samples, the mean.
INSPECT_LOGS = {
    "9eTn": (1, 0, 0, 0),
    "WckP": (4, 0, 0, 75),
    "hxs4": (1, 0, 0, 100),
    "dPiJ": (0, 0, 10, None),
    "mj7k": (10, 0, 0, 80),
    "EgjQ": (1, 0, 0, 100),
    "mAen": (1, 0, 0, 100),
    "RtTe": (3, 0, 0, 66.67),
    "TtTe": (0, 0, 0, 66.67),
    "CuCF": (50, 0, 0, 60),
    "J5Es": (50, 0, 0, 70),
    "jKN6": (50, 0, 0, 66),
    "FhdY": (1, 0, 0, 0),
    "EHs4": (1, 0, 0, 0),
    "hUDc": (0, 0, 1, None),
    "24Ab": (23, 0, 0, 47.83),
    "GqBb": (23, 0, 0, 39.13),
    "ZLCP": (23, 0, 0, 69.57),
    "bJiY": (23, 0, 0, 65.22),
    "o3aS": (23, 0, 0, 17.39),
    "YzXv": (23, 0, 0, 17.39),
    "fvVC": (23, 0, 0, 78.26),
    "is8a": (23, 0, 0, 0),
    "95rT": (0, 2, 0, None),
    "evTt": (6, 0, 0, 100),
    "AJUv": (6, 0, 0, 16.67),
    "eE5a": (6, 0, 0, 50),
    "fgcd": (6, 0, 0, 50),
    "AQbu": (9, 0, 0, 55.56),
    "RWDz": (11, 4, 0, 62.5),
    "Y5pw": (11, 4, 0, 62.5),
}
FOLDERS = ("harbor", "inspect", "generated", "ailang", "autolens")
VIEWS = ("batch_summary", "leaderboard", "overall", "changes")


def about(value):
    return None if value is None else pytest.approx(value, abs=0.005)


def batch(db, name):
    (row,) = rows(db, "select * from batch_summary where instr(batch, ?)", name)
    return row


def count_batches(db, format_name):
    return len(rows(db, "select distinct batch from runs where format = ?", format_name))


@pytest.fixture(scope="module")
def db(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "results.db"
    for folder in FOLDERS:
        ingest(corpus / folder, db=path)
    return path


def test_every_harbor_job(db):
    for name, (definition, runs, errors, mean) in HARBOR_JOBS.items():
        row = batch(db, name)
        found = row["runs"], row["errors"], row[definition], row["reported"]
        assert found == (runs, errors, about(mean), about(mean)), name
    assert count_batches(db, "harbor") == len(HARBOR_JOBS)


def test_every_inspect_log(db):
    for name, (runs, errors, pending, mean) in INSPECT_LOGS.items():
        row = batch(db, f"_{name}")
        found = row["runs"], row["errors"], row["pending"], row["mean"], row["reported"]
        assert found == (runs, errors, pending, about(mean if runs else None), about(mean)), name
    assert count_batches(db, "inspect") == len(INSPECT_LOGS) - 1, "one log has no samples"


def test_secondary_scorers_and_reducers(db):
    def means(name):
        per_card = """
            select metric, avg(100 * value) as mean from measurements join run_details using (run)
            join metrics using (suite, metric)
            where instr(batch, ?) and is_quality and metric != 'score' group by metric, card
        """
        sql = f"select metric, round(avg(mean), 2) from ({per_card}) group by metric"
        return dict(tuples(db, sql, name))

    unused = {"dns_tool_used": 0, "test_server_queried": 0}
    assert means("AQbu") == {"diagnosis_match": 55.56, "output_format_check": 77.78, **unused}
    assert means("AJUv") == {"diagnosis_match": 16.67, **unused}
    best = """
        select name, round(100 * value, 2) from reported_figures
        where instr(batch, ?) and name like '%(max)' and name not like '%stderr%'
    """
    for name in ("RWDz", "Y5pw"):
        assert means(name) == {"match": 62.5, "correct": 62.5, "style": 27.5, "judge": 80.56}
        assert dict(tuples(db, best, name)) == {
            "match/accuracy (max)": 100,
            "correct/mean (max)": 100,
            "judge/accuracy (max)": 100,
            "style/mean (max)": 27.5,
        }


def test_tasks_of_one_name_and_another_checksum_are_not_pooled(db):
    hashes = "select distinct card_hash from run_details where instr(batch, ?)"
    older, newer = (set(column(db, hashes, job)) for job in list(HARBOR_JOBS)[:2])
    assert (len(older), len(newer), older & newer) == (19, 19, set())
    sql = "select * from overall where suite = 'harbor_tasks' and model like '%opus%'"
    (opus,) = rows(db, sql)
    assert opus["rank"] is None
    assert "version" in opus["unranked"]


def test_logs_whose_scorers_differ_are_not_pooled(db):
    sql = """
        select runs, errors from leaderboard
        where suite = 'dns_spf_eval' and card = '5' order by runs
    """
    assert tuples(db, sql) == [(0, 1), (1, 0), (3, 0)]
    sql = "select card_hash from run_details where card = '5' and instr(batch, ?)"
    errored, graded, matched = (column(db, sql, name) for name in ("95rT", "evTt", "AJUv"))
    assert errored == graded != matched


def test_oracle_jobs_mark_their_cards(db):
    sql = "select distinct card, oracle from leaderboard where suite = 'harbor:demo'"
    marks = dict(tuples(db, sql))
    assert (marks["broken"], marks["easy"]) == ("broken", "sound")
    assert marks["noreward"] != "sound"


def test_the_only_problem_is_the_unfinished_job(db):
    sql = """
        select severity, path from problems
        where source not like '%ailang' and source not like '%autolens'
    """
    unfinished = "endless-terminals/harbor_jobs_aicore/2026-04-15__16-35-22/result.json"
    assert tuples(db, sql) == [("warning", unfinished)]


@pytest.mark.parametrize("folder", ["generated/harbor", "generated/inspect"])
def test_no_suite_changes_because_another_is_there(db, corpus, tmp_path, folder):
    alone = ingest(corpus / folder, db=tmp_path / "alone.db")
    for suite in column(alone, "select distinct suite from batch_summary"):
        # Both tools have a suite called demo, and together each gets its format in front.
        together = f"{folder.rpartition('/')[2]}:demo" if suite == "demo" else suite
        for view in VIEWS:
            sql = f"select * from {view} where suite = ?"
            expected = [{**row, "suite": together} for row in rows(alone, sql, suite)]
            assert rows(db, sql, together) == expected, (suite, view)
