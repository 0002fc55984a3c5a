import os
import socket
import sys

import httpx
import pytest

from tests.support import benchdb, write
from tests.web.support import PROGRAMS, section, started, words


def test_serve_answers_on_loopback_with_its_settings_and_the_users_metadata(small_db, tmp_path):
    own = write(tmp_path / "own.yml", "title: Our benchmarks")

    with started(PROGRAMS / "benchdb", "serve", "--db", small_db, "-p", 0, "-m", own) as origin:
        page = httpx.get(origin, timeout=60, trust_env=False).text
        settings = httpx.get(f"{origin}/-/settings.json", trust_env=False).json()

    assert "Our benchmarks" in page
    assert "wren" in section(page, "ranking")
    assert settings["sql_time_limit_ms"] == 10_000


def test_a_busy_port_is_refused_with_a_remedy(small_db):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = benchdb("serve", "--db", small_db, "--port", busy.getsockname()[1])

    assert result.exit_code == 2
    assert "Choose another with --port" in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("other.txt", "", "Run `benchdb ingest` first"),
        ("results.db", "just some words " * 10, "not an SQLite database"),
    ],
)
def test_a_file_that_cannot_be_served_is_refused(tmp_path, name, text, message):
    write(tmp_path / name, text)

    result = benchdb("serve", "--db", tmp_path / "results.db", "--port", 0)

    assert (result.exit_code, message in result.stderr) == (2, True)


def test_broken_metadata_is_refused(small_db, tmp_path):
    own = write(tmp_path / "own.yml", "title: [")

    result = benchdb("serve", "--db", small_db, "--port", 0, "--metadata", own)

    assert (result.exit_code, "own.yml: " in result.stderr) == (2, True)


def test_the_demo_shows_its_planted_falls_as_synthetic_and_keeps_nothing(tmp_path):
    command = [sys.executable, "-m", "benchdb._demo", "--port", 0]

    with started(*command, cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)}) as origin:
        paths = [
            f"/results/-/overview?suite=synthetic-{name}" for name in ("coding", "support-bot")
        ]
        paths += ["", "/results/-/run?run=none", "/results", "/results/runs"]
        pages = [httpx.get(origin + path, timeout=60, trust_env=False).text for path in paths]

    assert all("Synthetic demo data" in page for page in pages)
    changes = words(section(pages[0], "changes"))
    assert "basalt-pro fell from" in changes
    assert "on 1 Apr 2026" in changes
    assert "model-client 1.8.2 → 2.0.0" in changes
    assert "faithfulness fell from" in words(section(pages[1], "latest"))
    assert 'id="problems"' not in pages[0]
    assert list(tmp_path.iterdir()) == []
