import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import click

import benchdb as api
from benchdb._cli import main
from tests.store.support import run

ROOT = Path(__file__).parents[2]


FENCE = re.compile(r"^(`{3,})(\w*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)


def blocks(text, language):
    return [body for _, tag, body in FENCE.findall(text) if tag == language]


def run_shell(scripts, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "\n".join(scripts)],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert scripts
    assert result.returncode == 0, result.stdout + result.stderr


def commands(group=main, prefix=""):
    """Every command and subcommand, by its words."""
    found = {}
    for name in group.list_commands(click.Context(group)):
        command = found[prefix + name] = group.get_command(click.Context(group), name)
        if isinstance(command, click.Group):
            found |= commands(command, f"{name} ")
    return found


@cache
def public_tables():
    """The columns of each public table and view of a fresh database."""
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder))
        api.ingest(folder, db=Path(folder, "results.db"))
        with closing(sqlite3.connect(Path(folder, "results.db"))) as connection:
            names = connection.execute(
                "select name from sqlite_master where type in ('table', 'view') "
                "and name not glob '_*' order by name"
            ).fetchall()
            return {
                name: [row[1] for row in connection.execute(f"pragma table_info({name})")]
                for (name,) in names
            }
