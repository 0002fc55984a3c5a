"""promptfoo itself counted 12 passes, 8 failures and 4 errors when it wrote the fixtures."""

import json

from benchdb._core.reading import files
from tests.imports.support import column, ingest, tuples, write_json
from tests.support import benchdb, write

SUMMARY = (
    "select model, setup, runs, errors, mean, round(reported) from batch_summary order by 1, 2"
)
STATUSES = "select status, count(*) from runs group by 1"
# Of its 24 rows, 8 have no assertion, and 2 are second echoes from the cache.
COUNTED = [("error", 4), ("pending", 7), ("scored", 11)]


def load(folder):
    return json.loads((folder / "greetings.json").read_text())


def test_both_forms_of_one_evaluation_count_once(promptfoo):
    db = ingest(promptfoo)
    assert tuples(db, STATUSES) == COUNTED
    assert tuples(db, SUMMARY) == [
        ("heron-1", "prompt=loud", 4, 0, 0, 33),
        ("heron-1", "prompt=plain", 4, 0, 100, 100),
        ("wren-2", "prompt=loud", 1, 2, 0, 33),
        ("wren-2", "prompt=plain", 2, 2, 0, 33),
    ]
    assert tuples(db, "select distinct suite, count(distinct card) from run_details") == [
        ("Greetings", 3)
    ]
    criteria = (
        "select distinct criterion, rubric_scores.points, weight from rubric_scores "
        "join runs using (run) "
        "where run like 'name=Ada%' and model = 'heron-1' and setup = 'prompt=loud' order by 1"
    )
    assert tuples(db, criteria) == [
        ("names", 1, None),
        ("starts-with", 0, 3),
    ]
    measured = (
        "select distinct metric, value from measurements join runs using (run) where metric != "
        "'duration_s' and run like 'name=Ada%' and system = 'heron-1 (promptfoo, prompt=loud)'"
    )
    assert dict(tuples(db, measured)) == {"passed": 0, "names": 1, "weighted score": 0.25}
    assert column(db, "select tag from card_tags") == ["category:people"]
    assert "HELLO Mars!" in str(tuples(db, "select * from transcripts"))
    usage = "select distinct setup, cost_usd, tokens_in from runs where score = 0 and "
    usage += "model = 'wren-2'"
    assert sorted(tuples(db, usage)) == [("prompt=loud", None, None), ("prompt=plain", 0.002, 5)]


def test_json_lines_are_read_alone_too(promptfoo):
    (promptfoo / "greetings.json").unlink()
    assert tuples(ingest(promptfoo), STATUSES) == COUNTED


def test_a_later_evaluation_adds_repeats_only_where_it_did_not_use_the_cache(promptfoo):
    later = load(promptfoo)
    later["evalId"], later["results"]["timestamp"] = "later", "2027-01-01T00:00:00Z"
    later["results"]["results"] = [
        row for row in later["results"]["results"] if row["promptIdx"] < 2
    ]
    for row in later["results"]["results"]:
        row["id"] += "-later"
        row["response"]["cached"] = row["prompt"]["label"] == "plain"
    write_json(promptfoo / "a-later-day/output.json", later)
    repeats = "select setup, count(score) from runs where model = 'heron-1' group by 1"
    db = ingest(promptfoo)
    assert tuples(db, repeats) == [("prompt=loud", 8), ("prompt=plain", 4)]
    assert column(db, "select distinct batch = 'later' from runs where setup = 'prompt=plain'") == [
        0
    ]
    for path in promptfoo.glob("greetings.*"):
        path.unlink()
    assert tuples(ingest(promptfoo), repeats) == [("prompt=loud", 4), ("prompt=plain", 2)]


def test_one_provider_under_two_settings_is_not_pooled_and_its_key_is_not_kept(promptfoo):
    document = load(promptfoo)
    document["config"]["providers"] = [
        {"id": "acme:chat:heron", "config": {"temperature": 0, "apiKey": "made-up-key-0123456789"}},
        {"id": "acme:chat:heron", "config": {"temperature": 1, "max_tokens": 9}},
    ]
    for row in document["results"]["results"]:
        row["provider"] = {"id": "acme:heron", "label": ""}
        row["error"] = "made-up-key-0123456789 was refused"
    db = ingest(write_json(promptfoo.parent / "other/output.json", document))
    assert {row[:2] for row in tuples(db, SUMMARY)} == {
        ("acme:heron", "prompt=loud, temperature=0"),
        ("acme:heron", "prompt=plain, temperature=0"),
        ("acme:heron", "prompt=loud, max_tokens=9, temperature=1"),
        ("acme:heron", "prompt=plain, max_tokens=9, temperature=1"),
    }
    assert b"made-up-key" not in db.read_bytes()


def one_row(folder, name, **more):
    """An evaluation of the first test, which heron-1 passed, with some fields changed."""
    document = load(folder)
    rows = document["results"]["results"]
    row = next(row for row in rows if row["success"] and row["promptIdx"] == row["testIdx"] == 0)
    for key, value in more.items():
        row[key] = row[key] | value if isinstance(value, dict) else value
    document["evalId"] = row["id"] = name
    document["results"] |= {"results": [row], "prompts": []}
    write_json(folder.parent / f"own/{name}.json", document)
    return document


def test_a_grader_that_was_down_is_an_error_and_its_later_verdict_counts(promptfoo):
    part = {"pass": False, "reason": "API error: 401", "metadata": {"graderError": True}}
    grading = {"componentResults": [part]}
    one_row(promptfoo, "down", success=False, failureReason=1, gradingResult=grading)
    one_row(promptfoo, "up", response={"cached": True})
    db = ingest(promptfoo.parent / "own")
    assert tuples(db, "select runs, errors, mean from overall") == [(1, 1, 100)]


def test_a_replay_in_another_source_counts_once(promptfoo, tmp_path):
    for name, is_cached in (("again", True), ("first", False)):
        document = one_row(promptfoo, name, response={"cached": is_cached})
        del document["config"]["description"]
        db = ingest(write_json(tmp_path / name / "results.json", document), db=tmp_path / "r.db")
        assert column(db, "select batch from runs") == [name]


def test_an_edited_prompt_is_a_version_of_one_system(promptfoo):
    for name in ("Greet {{name}}", "Greet {{name}} warmly"):
        one_row(promptfoo, name[-3:], prompt={"label": name})
    db = ingest(promptfoo.parent / "own")
    assert column(db, "select distinct system from runs") == ["heron-1 (promptfoo)"]
    assert len(column(db, "select distinct version from stack_versions where name = 'prompt'")) == 2


def test_an_answer_that_breaks_a_transform_is_a_failure(promptfoo):
    error = "Error: Transform failed (JSON.parse(output)): Unexpected token 'S'"
    one_row(promptfoo, "a", success=False, failureReason=2, error=error, response=None)
    db = ingest(promptfoo.parent / "own")
    assert tuples(db, "select score, reason from runs join run_texts using (run)") == [(0, error)]


def test_assertions_that_share_a_name_were_once_added_up(promptfoo):
    test = {"assert": [{"type": "is-json", "metric": "form"}] * 2}
    document = one_row(promptfoo, "a", testCase=test, namedScores={"form": 1.5})
    del document["results"]["results"][0]["gradingResult"]["namedScoreWeights"]
    db = ingest(write_json(promptfoo.parent / "own/a.json", document))
    assert column(db, "select value from measurements where metric = 'form'") == [0.75]


def test_a_tests_own_options_and_provider(promptfoo):
    one_row(promptfoo, "a")
    one_row(promptfoo, "b", testCase={"options": {"suffix": "Be brief."}})
    one_row(promptfoo, "c", testCase={"provider": {"id": "promptfoo:simulated-user"}})
    one_row(promptfoo, "d", testCase={"provider": {"id": "acme:swan-9"}})
    db = ingest(promptfoo.parent / "own")
    assert tuples(db, "select model, count(distinct card) from run_details group by 1") == [
        ("acme:swan-9", 1),
        ("heron-1", 3),
    ]


def test_input_from_the_providers_cache_is_known(promptfoo):
    usage = {"prompt": 90, "completion": 3, "completionDetails": {"cacheReadInputTokens": 80}}
    one_row(promptfoo, "a", response={"tokenUsage": usage})
    db = ingest(promptfoo.parent / "own")
    assert tuples(db, "select tokens_in, tokens_cached from runs") == [(90, 80)]


def test_models_behind_one_address_are_not_pooled(promptfoo):
    for model in ("wren-2", "wren-3"):
        document = one_row(promptfoo, model, provider={"id": "https", "label": ""})
        document["config"]["providers"] = [{"id": "https", "config": {"body": {"model": model}}}]
        write_json(promptfoo.parent / f"own/{model}.json", document)
    db = ingest(promptfoo.parent / "own")
    assert column(db, "select model from overall order by 1") == ["https:wren-2", "https:wren-3"]


def test_its_other_forms_are_named_as_passed_over_unless_beside_their_json(promptfoo):
    for stem in ("greetings", "older"):
        write(promptfoo / f"{stem}.yaml", "evalId: eval-1\nresults:\n  version: 3\n")
        write(
            promptfoo / f"{stem}.csv", "q,[echo] a,Status,Score,Named Scores,Grader Reason,Comment"
        )
    said = benchdb("ingest", promptfoo, "--db", promptfoo.parent / "r.db").stderr
    assert said.count("older.") == 2
    assert "Passed over 2 files" in said


def test_a_file_that_is_cut_short_or_too_large_is_a_problem(promptfoo, monkeypatch):
    path = promptfoo / "greetings.json"
    path.write_text(path.read_text()[:900])
    monkeypatch.setattr(files, "MAX_JSON_BYTES", 9000)
    messages = column(ingest(promptfoo, exit_code=1), "select message from problems order by path")
    assert [message[:17] for message in messages] == ["is not valid JSON", "is larger than th"]


def test_published_results(corpus, tmp_path):
    db = ingest(corpus / "promptfoo", db=tmp_path / "r.db")
    counts = "count(*), count(distinct model), count(distinct card), sum(points), count(score)"
    llmmath = "from run_details where path like 'llmmath/%'"
    assert tuples(db, f"select {counts} {llmmath}") == [(364, 52, 7, 178, 364)]
    assert tuples(db, f"select sum(points), count(*) {llmmath} and model = 'openai:o3'") == [(6, 7)]
    older = "select count(*), max(status) from runs where path like 'examples/%' group by path"
    assert tuples(db, older) == [(8, "pending"), (8, "pending"), (10, "pending"), (8, "pending")]


def test_a_gate_does_not_take_an_edited_assertion_for_the_old_test(promptfoo):
    one_row(promptfoo, "base")
    one_row(promptfoo, "head", testCase={"assert": [{"type": "contains", "value": ""}]})
    sides = (promptfoo.parent / f"own/{name}.json" for name in ("base", "head"))
    result = benchdb("compare", *sides, "--gate")
    assert (result.exit_code, "edited or retired on purpose" in result.stdout) == (1, True)
