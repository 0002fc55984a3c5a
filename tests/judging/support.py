"""A synthetic tree with one pending run, and scripted judges on loopback."""

import json

import yaml

from tests.native.support import Tree
from tests.running.servers import ModelServer
from tests.support import benchdb, write

CARD = """\
---
id: tides
version: 1
checks:
  M1: {exists: artifacts/*.txt}
---

## Prompt

```text
Explain why there are tides.
```

| # | Criterion | Pts |
|---|---|---|
| M1 | Saves its notes | 20 |
| J1 | Names the cause | 50 |
| J2 | Is brief | 30 |
"""
REPLY = "The **Moon** pulls on the sea,\nand the Earth turns beneath it."


def verdict(points, quote="the Moon pulls on the sea", reason="It says so."):
    return json.dumps({"quote": quote, "reason": reason, "points": points})


def sheet(**awards):
    maxima = {"M1": 20, "J1": 50, "J2": 30}
    rows = (f"| {row} | x | {maxima[row]} | {award} | seen |\n" for row, award in awards.items())
    return "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n" + "".join(rows)


def shown(request):
    return "\n".join(message["content"] for message in request.body["messages"])


class Lab(Tree):
    def __init__(self, tmp_path):
        super().__init__(tmp_path)
        self.servers = []
        self.write("cards/tides.md", CARD)
        self.write("benchdb.yml", "suite: lab\n")

    def pending(self, reply=REPLY, model="heron-1", day="2026-09-26"):
        meta = f"benchmark: tides\nprompt_version: 1\nmodel: {model}\nharness: loom\n"
        meta += "status: pending\n"
        name = f"{day}_{model}_loom"
        folder = self.add_run(name, meta, sheet(M1="", J1="", J2=""), card="tides")
        messages = [
            {"role": "user", "content": "Explain why there are tides."},
            {"role": "assistant", "content": reply},
        ]
        write(folder / "transcript.jsonl", "\n".join(map(json.dumps, messages)))
        write(folder / "artifacts/notes.txt", "Spring tides come twice a month.")
        return folder

    def serve(self, *script, **settings):
        """Makes this the profile `referee`."""
        self.servers.append(ModelServer(script))
        profile = self.servers[-1].profile(**{"model": "owl-2", "retries": 0, **settings})
        self.write("benchdb.yml", yaml.dump({"suite": "lab", "profiles": {"referee": profile}}))
        return self.servers[-1]

    def judge(self, *arguments):
        return benchdb("judge", *arguments, "--profile", "referee", "--root", self.root)
