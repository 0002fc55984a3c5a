"""After any sequence of changes, an incremental ingest holds what a rebuild gives."""

import os
import random
import shutil

import pytest

import benchdb as api
from benchdb._ingest import digests
from tests.imports.support import log, sample, write_json
from tests.store.support import card, content, run
from tests.support import commit_all, write

CARDS = ("one", "two", "three")
MODELS = ("alpha", "beta", "gamma")
STEPS = 3


def add_or_rewrite(rng, root, folders):
    run(
        root,
        card=rng.choice(CARDS),
        model=rng.choice(MODELS),
        score=rng.choice((0, 25, 33, 100, "pending", "error")),
        day=rng.randint(1, 3),
        transcript=rng.choice((None, "quick fox", "lazy dog")),
        prompt_version=rng.choice((1, 1, 2)),
        variant=rng.choice(("", "", "fast")),
        stack={"lib": rng.choice(("1.0", "1.1"))},
        judge=rng.choice(("first", "second")),
        cost_usd=rng.choice((None, 0, 0.7)),
        tokens_in=rng.choice((None, 2000, 2000)),
        tokens_out=500,
    )


def delete(rng, root, folders):
    shutil.rmtree(rng.choice(folders))


def rename(rng, root, folders):
    folder = rng.choice(folders)
    folder.rename(folder.with_name(f"renamed-{rng.random()}"))


def copy_elsewhere(rng, root, folders):
    folder = rng.choice(folders)
    other = root.parents[1] / rng.choice("ab") / "team" / folder.relative_to(root)
    if not other.exists():
        shutil.copytree(folder, other)


def edit_keeping_size_and_time(rng, root, folders):
    meta = rng.choice(folders) / "meta.yaml"
    before = meta.stat()
    meta.write_text(meta.read_text().replace("alpha", "gamma").replace("first", "third"))
    os.utime(meta, ns=(before.st_atime_ns, before.st_mtime_ns))


def damage(rng, root, folders):
    write(rng.choice(folders) / rng.choice(("meta.yaml", "score.md")), "<<<<<<< ours\n")


def edit_card(rng, root, folders):
    card(root, rng.choice(CARDS), rng.choice((1, 2)), rng.choice(("Do it.", "Do it well.")))


def delete_card(rng, root, folders):
    (root / "cards" / f"{rng.choice(CARDS)}.md").unlink(missing_ok=True)


def tag_card(rng, root, folders):
    path = card(root, rng.choice(CARDS))
    tags = rng.choice(("tags: [maths]", "tags: [maths, prose]", "difficulty: hard"))
    write(path, path.read_text().replace("---\n", f"---\n{tags}\n", 1))


def commit_card(rng, root, folders):
    edit_card(rng, root, folders)
    commit_all(root)


def edit_settings(rng, root, folders):
    settings = ("suite: named\n", "model_aliases: {beta: alpha}\n", "format_version: 1\n")
    write(root / "benchdb.yml", rng.choice(settings))


def edit_prices(rng, root, folders):
    rates = f"input_usd_per_million: {rng.randint(1, 3)}, output_usd_per_million: 9"
    price = rng.choice(("free", "unheard of", f"{{{rates}}}", f"{{since: 2026-01-02, {rates}}}"))
    path = rng.choice((root, root.parents[1])) / "benchdb.yml"
    kept = path.read_text().partition("prices")[0] if path.exists() else ""
    write(path, f"{kept}prices:\n  {rng.choice(MODELS)}: {price}\n")


def annotate(rng, root, folders):
    names = (f"model: {rng.choice(MODELS)}", "date: 2026-01-02..", "card: one", "suite: named")
    effects = ("exclude: true", "exclude: true", "exclude: false", "change: dismissed")
    entries = (
        f"- {{{name}, note: Note {rng.randint(1, 2)}, {rng.choice(effects)}}}\n"
        for name in rng.sample(names, rng.randint(0, 2))
    )
    write(rng.choice((root, root.parents[1])) / "annotations.yml", "".join(entries))


def judge_again(rng, root, folders):
    name, award = rng.choice(("bob", "eve")), rng.choice((0, 30, 60, ""))
    for folder in rng.sample(folders, min(3, len(folders))):
        rows = f"| M1 | x | 40 | {rng.choice(('', 10))} | |\n| J1 | x | 60 | {award} | seen |\n"
        header = "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n"
        write(folder / f"score.{name}.md", header + rows)


def write_log(rng, root, folders):
    """Logs of one model are copies, rescorings or retries of each other, and may be shuffled."""
    hour, questions = rng.randint(1, 2), rng.choice(("abc", "abc", "bca"))
    usage = {"acme/any": {"input_tokens": 900, "output_tokens": 100}}
    samples = [
        sample(name, rng.choice("CI"), input=text, uuid=text, model_usage=usage)
        for name, text in enumerate(questions)
    ]
    made = {"run_id": f"run-{hour}", "created": f"2026-01-02T0{hour}:00:00+00:00"}
    path = root / "runs" / rng.choice(("logs", "logs", "logs/more")) / f"{rng.randint(1, 3)}.json"
    write_json(path, log(samples, model=rng.choice(MODELS[:2]), **made))


def write_table(rng, root, folders):
    rows = (
        f"{model},{name},{rng.choice((0, 40, 100))},2026-01-0{rng.randint(1, 3)},800,90\n"
        for model in rng.sample((*MODELS, "ALPHA"), 2)
        for name in CARDS
    )
    header = "model,card,score,date,tokens_in,tokens_out\n"
    write(root / "runs" / f"table{rng.randint(1, 2)}.csv", header + "".join(rows))


def delete_file(rng, root, folders):
    patterns = ("runs/*.csv", "runs/**/*.json", "runs/*/*/score.*.md", "*.yml")
    if files := sorted(path for pattern in patterns for path in root.glob(pattern)):
        rng.choice(files).unlink()


def commit(rng, root, folders):
    commit_all(root)


CHANGES = (
    *[add_or_rewrite] * 3,
    *[copy_elsewhere, annotate, edit_prices, judge_again, write_log, write_table, delete_file] * 2,
    delete,
    rename,
    edit_keeping_size_and_time,
    damage,
    edit_card,
    tag_card,
    commit_card,
    delete_card,
    edit_settings,
    commit,
)


def differences(first, second):
    """By table, the rows that only one of two databases has."""
    ours, theirs = content(first), content(second)
    return {
        name: set(ours[name]) ^ set(theirs[name]) for name in ours if ours[name] != theirs[name]
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("BENCHDB_SEEDS", "3"))))
def test_incremental_equals_rebuild(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(digests, "_SETTLED_NS", 0)
    rng = random.Random(seed)
    roots = [tmp_path / "a/team", tmp_path / "b/team"]
    sources = [*roots, roots[0] / "runs"]
    in_git = roots[seed % 2]
    for root in roots:
        run(root, card="kept", model=root.parent.name)
        card(root, "one")
        for _ in range(5):
            add_or_rewrite(rng, root, [])
    commit_all(in_git)
    api.ingest(sources, db=tmp_path / "results.db")
    # Each seed makes every kind of change, in an order of its own.
    changes = rng.sample(CHANGES, len(CHANGES))
    for step in range(STEPS):
        for change in changes[step::STEPS]:
            root = rng.choice(roots)
            folders = sorted(path for name in CARDS for path in root.glob(f"runs/{name}/*"))
            (change if folders else add_or_rewrite)(rng, root, folders)
        for source in rng.sample(sources, len(sources)):
            api.ingest(source, db=tmp_path / "results.db")
        rebuilt = shutil.copy(tmp_path / "results.db", tmp_path / f"rebuilt{step}.db")
        api.ingest(db=rebuilt, rebuild=True)
        assert differences(tmp_path / "results.db", rebuilt) == {}
    # Apart from what overwritten and unreadable files gave earlier, it is also a fresh database.
    for path in list(tmp_path.glob("*/team/runs/*/*/*.*")):
        if path.exists() and path.read_text().startswith("<<<"):
            shutil.rmtree(path.parent)
    for db in ("results.db", "fresh.db"):
        api.ingest(sources, db=tmp_path / db, history=False)
    differing = differences(tmp_path / "results.db", tmp_path / "fresh.db")
    differing.pop("_file_versions", None)
    assert differing == {}
