import json
import shutil

import pytest

from tests.imports.support import column, ingest, stable_id, trial, tuples, write_job, write_json
from tests.support import rows, write

VERDICTS = "select card, status, score from run_details order by card, score"
MEASURED = "select metric, value from measurements where metric != 'duration_s'"
PROBLEMS = "select severity, path, message from problems"


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def job(project):
    return project / "jobs" / "nightly"


def test_a_trial_becomes_a_run(project, job):
    usage = {"n_input_tokens": 900, "n_cache_tokens": 400, "n_output_tokens": 50, "cost_usd": 0.25}
    working = {"started_at": "2026-03-01T10:01:00Z", "finished_at": "2026-03-01T10:02:30Z"}
    (folder,) = write_job(job, [trial("sort", 0.75, agent_result=usage, agent_execution=working)])
    write_json(job / "lock.json", {"harbor": {"version": "0.26.0"}})
    write(folder / "verifier/test-stdout.txt", "3 of 4 passed\n")
    write(folder / "artifacts/out/sorted.txt", "a b")
    db = ingest(project)

    (run,) = rows(db, "select * from run_details")
    expected = {
        "run": "sort/" + json.loads((folder / "result.json").read_text())["id"],
        "suite": "synthetic",
        "card_hash": "sort-checksum",
        "model": "acme/model-a",
        "harness": "agent-a",
        "variant": "",
        "date": "2026-03-01",
        "score": 75,
        "cost_usd": 0.25,
        "duration_s": 90,
        "tokens_in": 900,
        "tokens_out": 50,
        "turns": None,
        "path": "jobs/nightly/sort__0000000",
    }
    assert {name: run[name] for name in expected} == expected
    assert run["batch"].startswith("nightly_")
    stack = tuples(db, "select name, version from stack_versions order by name")
    assert stack == [("agent-a", "1.2"), ("harbor", "0.26.0")]
    assert column(db, "select evidence from rubric_scores") == ["3 of 4 passed"]
    assert column(db, "select reason from run_texts") == ["3 of 4 passed"]
    assert tuples(db, "select name, content from artifacts") == [("out/sorted.txt", b"a b")]


def test_which_trials_are_errors(project, job):
    step = {"step_name": "one", "exception_info": {"exception_type": "ApiOverloadedError"}}
    trials = [
        trial("a-timed-out", 1, exception="AgentTimeoutError"),
        trial("b-unlisted-exception", 0, exception="KeyError"),
        trial("c-graded-after-rate-limit", 0, exception="ApiRateLimitError"),
        trial("d-no-reward", None),
        trial("e-nan", float("nan")),
        trial("f-called-invalid", 1, reward_valid=False),
        trial("g-called-valid", 1, exception="ApiError", reward_valid=True),
        trial("h-fault-in-a-step", 1, step_results=[step]),
    ]
    write_job(job, trials)
    db = ingest(project)
    scores = [score for _, _, score in tuples(db, VERDICTS)]
    assert scores == [100, 0, None, None, None, None, 100, None]
    assert tuples(db, "select runs, errors, pending from batch_summary") == [(3, 5, 0)]


def test_every_reward_is_a_metric_and_reward_is_the_main_one(project, job):
    rewards = {"style": 0.5, "lines": 120, "reward": 0.8}
    write_job(job, [trial("sort", rewards)], metrics={"model-a": [rewards]})
    db = ingest(project)
    assert dict(tuples(db, MEASURED)) == rewards
    assert column(db, "select metric from metrics where is_main") == ["reward"]
    assert column(db, "select metric from metrics where better = 'higher'") == ["reward", "style"]
    assert tuples(db, "select mean, reported from batch_summary") == [(80, 80)]
    assert not rows(db, PROBLEMS)


def test_a_lone_reward_is_the_main_metric(project, job):
    write_job(job, [trial("a", {"tests": 1})])
    assert tuples(ingest(project), VERDICTS) == [("a", "scored", 100)]


def test_several_rewards_without_a_main_one_are_equals(project, job):
    write_job(job, [trial("b", {"recall": 1, "precision": 0.5})])
    db = ingest(project)
    assert tuples(db, VERDICTS) == [("b", "scored", None)]
    assert dict(tuples(db, MEASURED)) == {"recall": 1, "precision": 0.5}


def test_a_one_beside_a_seven_in_another_job_is_no_full_score(project, job):
    write_job(job, [trial("a", 1)], metrics={"model-a": [{"mean": 1}]})
    assert tuples(ingest(project), VERDICTS) == [("a", "scored", 100)]
    write_job(project / "jobs/later", [trial("b", 7)])
    db = ingest(project)
    assert tuples(db, "select score, main_value from runs order by 2") == [(None, 1), (None, 7)]

    write(project / "benchdb.yml", "folders: [jobs]\nmax_scores: {reward: 10}\n")
    assert tuples(ingest(project), VERDICTS) == [("a", "scored", 10), ("b", "scored", 70)]
    assert column(db, "select score from reported_figures where name = 'mean'") == [10]


def test_the_last_valid_regrade_stands_for_its_trial(project):
    def regrade(name, source, reward, hour):
        origin = {"source_trial": {"trial_id": stable_id(project / "jobs" / source, 0)}}
        fields = trial("a", reward, config=origin, agent_result={"cost_usd": 0.5})
        write_job(project / "jobs" / name, [fields | {"started_at": f"2026-03-02T{hour}:00:00Z"}])
        return tuples(ingest(project), "select avg(score), count(score), sum(cost_usd) from runs")

    write_job(project / "jobs/first", [trial("a", 0, agent_result={"cost_usd": 0.5})])
    assert regrade("broken", "first", None, 10) == [(0, 1, 0.5)]
    assert regrade("mended", "first", 0.25, 11) == [(25, 1, 0.5)]
    assert regrade("again", "first", 0.5, 12) == [(50, 1, 0.5)]
    shutil.rmtree(project / "jobs/mended")
    assert regrade("chained", "again", 1, 13) == [(100, 1, 0.5)]


def test_a_job_that_is_still_running_says_so(project, job):
    write_job(job, [trial("a", 1)])
    write_json(job / "result.json", {"finished_at": None, "n_total_trials": 2})
    assert column(ingest(project), "select is_batch_unfinished from runs") == [1]


def trajectory(message):
    call = {"tool_call_id": "1", "function_name": "shell", "arguments": {"command": message}}
    metrics = {"prompt_tokens": 10, "completion_tokens": 2, "cost_usd": 0.5}
    step = {"source": "agent", "message": message, "tool_calls": [call], "metrics": metrics}
    return {"schema_version": "ATIF-v1.6", "steps": [step]}


def test_steps_add_up_and_trajectories_fill_what_the_result_lacks(project, job):
    steps = [
        {
            "step_name": name,
            "agent_result": {"n_input_tokens": 100},
            "verifier_result": {"rewards": {"reward": reward}},
        }
        for name, reward in (("write", 1), ("amend", 0))
    ]
    (folder,) = write_job(job, [trial("sort", 0.5, step_results=steps)])
    for name in ("write", "amend"):
        write_json(folder / "steps" / name / "agent/trajectory.json", trajectory(f"{name}-text"))
    db = ingest(project)
    totals = "select score, tokens_in, tokens_out, cost_usd, turns, tool_calls from runs"
    assert tuples(db, totals) == [(50, 200, 4, 1.0, 2, 2)]
    criteria = tuples(db, "select criterion, points from rubric_scores")
    assert criteria == [("reward", 0.5), ("write/reward", 1), ("amend/reward", 0)]
    (text,) = column(db, "select text from transcripts")
    assert text.index("write-text") < text.index("amend-text")


def test_oracles_test_the_cards_and_do_not_compete(project, job):
    solved = {"broken": 0, "sound": 1}
    oracles = [trial(task, reward, agent="oracle", model=None) for task, reward in solved.items()]
    write_job(project / "jobs/oracle", oracles)
    write_job(job, [trial(task, 0) for task in solved])
    db = ingest(project)
    board = tuples(db, "select card, model, oracle from leaderboard order by card")
    assert board == [("broken", "acme/model-a", "broken"), ("sound", "acme/model-a", "sound")]
    assert "oracle" not in column(db, "select model from overall")
    assert "oracle" in column(db, "select model from batch_summary")


def test_each_model_of_a_job_gets_its_own_figure(project, job):
    trials = [trial("a", 1), trial("a", 0, model="model-b")]
    write_job(job, trials, metrics={"model-a": [{"mean": 0.9}], "model-b": [{"mean": 0.1}]})
    reported = tuples(ingest(project), "select model, mean, reported from batch_summary")
    assert reported == [("acme/model-a", 100, 90), ("acme/model-b", 0, 10)]


def test_a_job_that_configures_another_metric_reports_that(project, job):
    write_job(job, [trial("a", 1), trial("a", 0)], metrics={"model-a": [{"max": 1}]})
    summary = "select mean, reported, reported_name from batch_summary"
    assert tuples(ingest(project), summary) == [(50, 100, "max")]


def test_settings_are_setups_and_a_figure_that_pools_them_belongs_to_neither(project, job):
    def agent(**kwargs):
        return {"agent": {"kwargs": {"version": "9", "api_base": "https://x.invalid", **kwargs}}}

    trials = [
        trial("a", 1, config=agent(reasoning_effort="high", seed=1)),
        trial("a", 0, config={**agent(seed=2), "timeout_multiplier": 2.0}),
        trial("a", 0, config={"agent": {"skills": ["/opt/skills/dns/"]}, "timeout_multiplier": 1}),
    ]
    write_job(job, trials, metrics={"model-a": [{"mean": 1 / 3}]})
    write(project / "benchdb.yml", "folders: [jobs]\nignored_arguments: [seed]\n")
    db = ingest(project)
    assert tuples(db, "select variant, setup, mean, reported from batch_summary order by 1, 2") == [
        ("", "reasoning_effort=high", 100, None),
        ("", 'skills=["dns"]', 0, None),
        ("timeout_multiplier=2", "", 0, None),
    ]
    assert column(db, "select value from reported_figures where name like '%mean'") == [1 / 3] * 3


@pytest.mark.parametrize("holder", ["jobs", ".runme/evals/jobs", "harbor_jobs_old", "."])
@pytest.mark.parametrize("with_job_files", [True, False])
def test_ad_hoc_trials_take_the_project_whichever_folder_is_named(tmp_path, holder, with_job_files):
    project = tmp_path / "lens"
    job = project / holder / "nightly"
    (folder,) = write_job(job, [trial("a", 1, source=None)], with_job_files=with_job_files)
    suites = set()
    for number, source in enumerate([tmp_path, project, job, folder]):
        db = ingest(source, db=tmp_path / f"{number}.db")
        suites.update(column(db, "select suite from batch_summary"))
    assert suites == {"evals" if ".runme" in holder else "lens"}


def test_copies_count_once_and_edited_files_beside_the_result_are_ignored(project, job):
    (folder,) = write_job(job, [trial("a", 1)])
    shutil.copytree(job, project / "backup")
    write_json(folder / "result.original.json", {"id": "other", **trial("a", 0)})
    db = ingest(project)
    assert tuples(db, VERDICTS) == [("a", "scored", 100)]
    assert not rows(db, PROBLEMS)


def test_jobs_of_one_name_are_two_batches(project):
    write_job(project / "march/nightly", [trial("a", 1)])
    write_job(project / "april/nightly", [trial("a", 0)])
    assert sorted(column(ingest(project), "select mean from batch_summary")) == [0, 100]


@pytest.mark.parametrize("kept_bytes", [0, 20, 300])
@pytest.mark.parametrize(("victim", "runs"), [("a__0000000", 1), (".", 2)])
def test_a_half_written_result_is_one_problem(project, job, kept_bytes, victim, runs):
    write_job(job, [trial("a", 1), trial("b", 0)])
    path = job / victim / "result.json"
    path.write_bytes(path.read_bytes()[:kept_bytes])
    db = ingest(project, exit_code=1)
    ((severity, where, message),) = tuples(db, PROBLEMS)
    assert (severity, "not valid JSON" in message) == ("error", True)
    assert project / where == path
    assert len(rows(db, VERDICTS)) == runs


def test_a_half_written_trajectory_costs_only_the_transcript(project, job):
    (folder,) = write_job(job, [trial("a", 1)])
    write(folder / "agent/trajectory.json", json.dumps(trajectory("Hello"))[:50])
    db = ingest(project)
    assert tuples(db, VERDICTS) == [("a", "scored", 100)]
    assert column(db, "select severity from problems") == ["warning"]


def test_an_unfinished_trial_is_left_out_with_a_warning(project, job):
    write_job(job, [trial("a", 1)])
    write(job / "b__Ab3dEf9/verifier/reward.txt", "1")
    write_json(
        job / "b__Ab3dEf9/config.json", {"trial_name": "b", "a": {"on": True}, "b": {"on": False}}
    )
    db = ingest(project)
    assert tuples(db, VERDICTS) == [("a", "scored", 100)]
    ((severity, _, message),) = tuples(db, PROBLEMS)
    assert (severity, "b__Ab3dEf9" in message) == ("warning", True)


def test_a_later_schema_is_refused(project, job):
    write_job(job, [trial("a", 1, schema_version=2), trial("b", 1, schema_version=1)])
    db = ingest(project, exit_code=1)
    assert "Upgrade benchdb" in rows(db, PROBLEMS)[0]["message"]
    assert tuples(db, VERDICTS) == [("b", "scored", 100)]


def test_no_secret_reaches_the_database(project, job):
    secrets = ["plainvariable1", "verifiervariable2", 'quote"dkey3', "headertoken4", "urlpassword5"]
    kwargs = {
        "api_key": secrets[2],
        "llm_kwargs": {"extra_headers": {"Authorization": f"Bearer {secrets[3]}"}},
        "proxy": f"https://user:{secrets[4]}@proxy.invalid",
        "max_tokens": 99,
    }
    config = {
        "agent": {"env": {"REGION": secrets[0]}, "kwargs": kwargs},
        "verifier": {"env": {"JUDGE": secrets[1]}},
    }
    echo = " ".join([*secrets[:4], kwargs["proxy"], "OTHER_API_KEY=neverconfigured6"])
    failure = {"exception_type": "RuntimeError", "exception_message": echo}
    (folder,) = write_job(job, [trial("a", 1, config=config, exception_info=failure)])
    write_json(folder / "agent/trajectory.json", trajectory(echo))
    write(folder / "verifier/test-stdout.txt", echo)
    write(folder / "artifacts/environment.txt", echo)
    db = ingest(project)

    stored = db.read_bytes()
    assert b"REGION" in stored
    for secret in [*secrets, "dkey3", "neverconfigured6"]:
        assert secret.encode() not in stored
    assert column(db, "select setup from runs") == ["max_tokens=99"]
