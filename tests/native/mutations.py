"""Seeded damage to sound files, and the readers that must answer it with an InputError at most."""

import json
import random

from benchdb._cards import load_card
from benchdb._cards.lock import load_lock
from benchdb._core.folders import Scope
from benchdb._core.settings import Settings, load_settings
from benchdb._formats.native.folder import RunFiles
from benchdb._formats.native.run import read_run
from tests.native.support import CARD, META, PROGRAM, SHEET

FULL_META = META + (
    "started_at: 26 Sep 2026 10:00 +02:00\nvariant: {skills: true}\nstack: {lib: 1.2 (dev)}\n"
    "hardware:\n  cpus: 8\nrun:\n  cost_usd: $1.5\n  duration_minutes: 2\n  tokens: &t {input: 5}\n"
    "again: *t\nscore:\n  total: 22.5 / 30\n  machine: 7,5\n  judge: owl-2\n"
)
SCORES = {
    "gates": [{"name": "finished", "passed": True}],
    "metrics": [{"name": "fit", "value": 0.5, "detail": "half"}],
    "score": 50,
}
SOUND_FILES = {
    "meta.yaml": FULL_META,
    "score.md": SHEET + "| | Total | 30 | 22.5 | |\n",
    "score.json": json.dumps(SCORES, indent=1),
    "card.md": CARD.replace("difficulty: easy", "checks:\n  M1: {within: 0.1}"),
    "card.yml": PROGRAM,
    "VERSIONS.lock": f"plot:\n  - version: 1\n    prompt_sha256: {'a' * 64}\n",
    "benchdb.yml": "suite: lab\nfolders: [cards]\nmodel_aliases:\n  a: b\n  c: [d]\n",
}
PIECES = [
    *"|`\\*&!:-#[]{},'\"?%/.0\n\t\r\0 ٣²İ\u2028\x85",
    *(
        "```",
        "---\n",
        "<<: ",
        "<!--",
        "1e308",
        "9" * 400,
        "null",
        "[]",
        "{}",
        "\\ud800",
        "- ",
        "M1",
    ),
]


def damaged(text, chance: random.Random):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(text) + 1)
        end = start + chance.choice((0, 0, 1, 3, 12))
        copied = text[chance.randrange(len(text) + 1) :][:30]
        text = text[:start] + chance.choice(("", copied, *chance.choices(PIECES, k=5))) + text[end:]
    return text


def read(folder, name, text):
    """Writes the file into an empty folder, and gives whatever its reader makes of it."""
    path = folder / name
    path.write_text(text, encoding="utf-8", newline="")
    if name.startswith("card"):
        return [load_card(path)]
    if name == "VERSIONS.lock":
        return load_lock(path)
    if name == "benchdb.yml":
        return [load_settings(folder)]
    paths = {str(path), str(folder / "meta.yaml")}
    if name != "meta.yaml":
        (folder / "meta.yaml").write_text(FULL_META)
    return list(read_run(RunFiles.of(str(folder), list(paths)), Scope(str(folder), Settings())))
