"""From an empty folder to a report, with no editor."""

import re

import yaml

from tests.judging.support import verdict
from tests.running.servers import ModelServer
from tests.support import benchdb, rows


def test_init_run_with_a_judge_ingest_and_report(lab, tmp_path, monkeypatch):
    reply = "The share is 0.731, of a square of area 4.\n\n**Area** = 2.924"
    quote = "The share is 0.731"
    lab.servers += [ModelServer([reply]), ModelServer([verdict(0, quote), verdict(15, quote)])]
    profiles = {
        name: server.profile(model=name)
        for name, server in zip(("heron-1", "owl-2"), lab.servers, strict=True)
    }
    assert benchdb("init", tmp_path / "new").exit_code == 0
    monkeypatch.chdir(tmp_path / "new")
    with open("benchdb.yml", "a") as settings:
        settings.write(yaml.dump({"profiles": profiles}))
    for call in ("run example --profile heron-1 --judge owl-2", "check", "ingest"):
        result = benchdb(*call.split())
        assert result.exit_code == 0, result.output
    run = {"model": "heron-1", "judge": "owl-2", "score": 75}
    assert rows("results.db", "select model, judge, score from run_details") == [run]
    assert re.search(r"heron-1 .*75\.0", benchdb("report").stdout)
