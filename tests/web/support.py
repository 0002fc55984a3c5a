"""Synthetic trees, and ways to visit the site that they give."""

import asyncio
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from html import unescape
from pathlib import Path
from urllib.parse import urlencode

import yaml
from datasette.app import Datasette

from benchdb._ingest import ingest
from tests.support import write

PROGRAMS = Path(sys.executable).parent


def write_card(tree, card, prompt="Do the task.", version=1, criterion="It works"):
    write(
        tree / "cards" / f"{card}.md",
        f"---\nid: {card}\nversion: {version}\n---\n\n# The {card} task\n\n"
        f"## Prompt\n\n```\n{prompt}\n```\n\n## Rubric\n\n"
        f"| # | Check | Pts |\n|---|---|---|\n| M1 | {criterion} | 100 |\n",
    )


def write_run(tree, card, model, score, *, date="2026-03-10", evidence="Seen", name=None, **meta):
    """A synthetic run with one criterion. Without a score, it is pending."""
    meta = {
        "benchmark": card,
        "prompt_version": 1,
        "date": date,
        "model": model,
        "harness": "rig",
        "status": "pending" if score is None else "complete",
        **meta,
    }
    folder = tree / "runs" / card / (name or f"{date}_{model}_{meta['harness']}")
    write(folder / "meta.yaml", yaml.safe_dump(meta))
    write(
        folder / "score.md",
        "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n"
        f"| M1 | It works | 100 | {'' if score is None else score} | {evidence} |\n",
    )
    return folder


def write_transcript(folder, *answers, tool_error="No such file"):
    blocks = [("assistant", {"type": "text", "text": answer}) for answer in answers]
    blocks += [
        ("assistant", {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "ls"}}),
        (
            "user",
            {"type": "tool_result", "tool_use_id": "1", "content": tool_error, "is_error": True},
        ),
    ]
    events = [{"type": role, "message": {"content": [block]}} for role, block in blocks]
    write(folder / "transcript.jsonl", "".join(f"{json.dumps(event)}\n" for event in events))


def ingested(tree):
    """The database beside the tree, which is one suite called made-up."""
    db = tree.with_name("results.db")
    write(tree / "benchdb.yml", "suite: made-up\n")
    ingest([tree], db=db)
    return db


def table_site(folder, results):
    """The site of some made-up results, each a row of a table."""
    lines = "".join(f"{json.dumps(row)}\n" for row in results)
    ingest([write(folder / "made-up/results.jsonl", lines)], db=folder / "results.db")
    return Site(folder / "results.db")


def address(page, /, **parameters):
    query = urlencode({name.rstrip("_"): value for name, value in parameters.items()})
    return f"/results/-/{page}?{query}"


class Site:
    """Datasette in this process, with the installed plugins."""

    def __init__(self, *databases, **options):
        self.datasette = Datasette([str(db) for db in databases], **options)

    def get(self, path, actor=None):
        signed = self.datasette.sign({"a": actor}, "actor")
        headers = {"cookie": f"ds_actor={signed}"} if actor else {}
        return self.request("GET", path, headers=headers)

    def request(self, method, path, **options):
        # In a thread of its own, because Playwright keeps an event loop running in this one.
        with ThreadPoolExecutor(1) as thread:
            request = self.datasette.client.request(method, path, **options)
            return thread.submit(asyncio.run, request).result()

    def html(self, path):
        response = self.get(path)
        assert response.status_code == 200, words(response.text)
        return response.text


def section(html, name):
    return re.search(rf'<section[^>]* id="{name}">.*?</section>', html, re.DOTALL).group()


def words(html):
    """What a reader sees, on one line."""
    html = re.sub(r"<(script|head)\b.*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def table_rows(html):
    return [words(row) for row in re.findall(r"<tr.*?</tr>", html.partition("<tbody>")[2], re.S)]


def links(html):
    return [unescape(target) for target in re.findall(r'href="(/[^"#]*)', html)]


def chart(html):
    return json.loads(re.search(r'class="chart-data">(.*?)</script>', html, re.DOTALL)[1])


@contextmanager
def started(*command, cwd=None, env=None):
    """Starts a server on a free port, and yields the address that it prints."""
    with subprocess.Popen(
        [str(part) for part in command],
        cwd=cwd,
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            printed = []
            for line in server.stderr:
                printed.append(line)
                if found := re.search(r"http://127\.0\.0\.1:\d+", line):
                    yield found.group()
                    return
            raise AssertionError("".join(printed))
        finally:
            server.terminate()


# Addresses in the small_db fixture, by route.
ESSAY_RUN = "made-up/essay/2026-03-10_wren_rig"
ROUTES = {
    "home": "/",
    "suites": address("suites"),
    "judges": address("judges"),
    "failures": address("failures"),
    "overview": address("overview"),
    "overview by dates": address("overview", from_="2026-03-10"),
    "models": address("models"),
    "model": address("model", model="wren"),
    "cards": address("cards"),
    "card": address("card", card="card-0"),
    "runs": address("runs"),
    "run": address("run", run=ESSAY_RUN),
    "step": address("run", run=ESSAY_RUN, step=1),
    "compare": address("compare", base="date:2026-03-10", head="date:2026-03-12"),
    "two runs": address("compare", base=f"run:{ESSAY_RUN}", head=f"run:{ESSAY_RUN}"),
    "search": address("search", q="transcriptword"),
    "search evidence": address("search", q="evidenceword"),
    "artifact": address("artifact", run=ESSAY_RUN, name="artifacts/artifactword.txt"),
}
