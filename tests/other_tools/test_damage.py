"""Sound files are damaged at random. Only an InputError may stop a reader."""

import json
import os
import shutil
from contextlib import suppress
from random import Random

import pytest

from benchdb._core.errors import InputError
from benchdb._core.records import Run, RunColumns
from benchdb._formats import load_formats
from benchdb._ingest.walk import walk
from benchdb._store.rows import run_fields, run_rows
from tests.imports.fuzzing import with_odd_bytes, with_odd_values
from tests.other_tools.conftest import FIXTURES
from tests.other_tools.test_swe_bench import REPORT

ROUNDS = int(os.environ.get("BENCHDB_FUZZ_ROUNDS", "30"))
READERS = load_formats()
ROW = {"model": "heron-1", "task": "a", "score": 0.5, "date": "2026-03-01", "cost": 0.1}
ROW |= {"tokens_in": 9, "tags": ["x"], "trial": 1, "revision": "r", "temperature": 0, "error": ""}
ROW |= {"messages": [{"role": "user", "content": "Hi"}], "status": "ok", "task_version": 1}


def count_runs(source):
    runs = 0
    with suppress(InputError):
        for found in walk(str(source), None, READERS, {str(source): None}).units:
            for record in found.format.read(found.unit):
                if isinstance(record, Run | RunColumns):
                    fields = run_fields(
                        [record] if isinstance(record, Run) else list(record.runs())
                    )
                    runs += len(run_rows(fields, [], lambda _, why: pytest.fail(why)))
    return runs


def damage(path, document, *, as_lines=False):
    random, runs = Random(7), 0
    for _ in range(ROUNDS):
        odd = with_odd_values(document, random)
        path.write_text("\n".join(map(json.dumps, odd)) if as_lines else json.dumps(odd))
        runs += count_runs(path)
    assert runs > ROUNDS / 2
    path.write_text("\n".join(map(json.dumps, document)) if as_lines else json.dumps(document))


def test_lm_eval(lm_eval):
    results, samples = min(lm_eval.glob("results_*")), min(lm_eval.glob("samples_sums_*"))
    damage(results, json.loads(results.read_text()))
    damage(samples, list(map(json.loads, samples.read_text().splitlines())), as_lines=True)


def test_promptfoo(promptfoo, tmp_path):
    document = json.loads((promptfoo / "greetings.json").read_text())
    document["results"]["results"] = document["results"]["results"][:10:3]
    damage(tmp_path / "output.json", document)


def test_a_json_file_past_the_stated_limit_is_refused(lm_eval):
    output = shutil.copy(FIXTURES / "promptfoo/greetings.json", lm_eval)
    for path in (min(lm_eval.glob("results_*")), output):
        # A sparse file, which takes no room.
        os.truncate(path, 256 * 1024**2 + 1)
        (found,) = walk(str(path), None, READERS, {str(path): None}).units
        with pytest.raises(InputError, match="larger than the limit of 256 MB"):
            list(found.format.read(found.unit))


def test_deepeval(tmp_path):
    document = json.loads((FIXTURES / "deepeval/latest_test_run.json").read_text())
    damage(tmp_path / "run.json", document["testRunData"])


def test_junit(tmp_path):
    sound, random, runs = (FIXTURES / "junit/pytest.xml").read_bytes(), Random(7), 0
    for _ in range(ROUNDS):
        (tmp_path / "junit.xml").write_bytes(with_odd_bytes(sound, random))
        runs += count_runs(tmp_path)
    assert runs


def test_swe_bench(tmp_path):
    damage(tmp_path / "heron.a.json", REPORT)


def test_tables(tmp_path):
    damage(tmp_path / "t.jsonl", [ROW, ROW | {"task": "b"}, ROW | {"task": "c"}], as_lines=True)
    sound, random, runs = (
        b'model,task,score,date\nheron,"a, b",1,2026-03-01\nwren,c,0,\n',
        Random(7),
        0,
    )
    for _ in range(ROUNDS):
        (tmp_path / "t.csv").write_bytes(with_odd_bytes(sound, random))
        runs += count_runs(tmp_path)
    assert runs
