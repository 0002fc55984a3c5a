import base64

import pytest

from benchdb._demo.history import write_history
from benchdb._demo.support_bot import write_support_bot
from benchdb._ingest import ingest
from tests.support import commit_all, write
from tests.web.support import Site, ingested, table_site, write_card, write_run, write_transcript

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501


@pytest.fixture(scope="session")
def small_db(tmp_path_factory):
    """Two days of three models on eight cards, with scores that are easy to average by hand.

    wren scores 90 on the first day and 80 on the second; kite 10 more on even cards and 20 less
    on odd ones; heron 20 and 30. Each kind of text holds a word found nowhere else.
    """
    tree = tmp_path_factory.mktemp("small") / "tree"
    cards = [f"card-{number}" for number in range(8)]
    write_card(tree, "essay", "Write one line.")
    commit_all(tree)
    write_card(tree, "essay", "Write two lines.", version=2)
    for number, card in enumerate(cards):
        write_card(tree, card, f"Solve promptword {number}.")
        for date, wren, heron, library in [
            ("2026-03-10", 90, 20, "1.0"),
            ("2026-03-12", 80, 30, "2.0"),
        ]:
            kite = wren - 20 if number % 2 else wren + 10
            for model, score, cost in [("wren", wren, 2), ("kite", kite, 3), ("heron", heron, 1)]:
                stack = {"stackword": library}
                write_run(tree, card, model, score, date=date, run={"cost_usd": cost}, stack=stack)
    folder = write_run(
        tree,
        "essay",
        "wren",
        40,
        evidence="evidenceword",
        notes="noteword",
        stack={"stackword": "1"},
    )
    write_transcript(folder, "I found **transcriptword**.", "long " * 1000 + "lastword")
    write(folder / "artifacts/artifactword.txt", "contentword")
    (folder / "artifacts/plot.png").write_bytes(base64.b64decode(PIXEL))
    write_run(tree, "essay", "wren", 60, date="2026-03-12", prompt_version=2)
    write_run(tree, "card-0", "kite", None, date="2026-03-13")
    write_run(tree, "card-1", "kite", None, date="2026-03-13", status="error", reason="No sandbox")
    write(tree / "runs/card-0/problemword/meta.yaml", "model: [")
    return ingested(tree)


@pytest.fixture(scope="session")
def site(small_db):
    return Site(small_db)


@pytest.fixture(scope="session")
def demo_db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_history(folder / "tree")
    ingest([folder / "tree"], db=folder / "results.db")
    return folder / "results.db"


@pytest.fixture(scope="session")
def app_db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    write_support_bot(folder / "tree")
    ingest([folder / "tree"], db=folder / "results.db")
    return folder / "results.db"


@pytest.fixture(scope="session")
def prompts_db(tmp_path_factory):
    """Two prompts on six cards in two batches. Each is better on one metric, and none is main."""
    results = [
        {"experiment": prompt, "id": f"q{card}", "question": f"What is item {card}?"}
        | {"answer": f"{prompt} answer {card}", "category": "even" if card % 2 == 0 else "odd"}
        | {"timestamp": f"2026-03-10T{hour}:00:00Z", "batch": f"at-{hour}"}
        | {"faithfulness": faithfulness - card / 100, "wer": wer + card / 50 + hour / 1000}
        for hour in (10, 14)
        for prompt, faithfulness, wer in [("terse", 0.9, 0.4), ("chatty", 0.5, 0.1)]
        for card in range(6)
    ]
    folder = tmp_path_factory.mktemp("prompts")
    write(folder / "made-up/benchdb.yml", "metrics:\n  faithfulness: {floor: 0.6}\n")
    table_site(folder, results)
    return folder / "results.db"


@pytest.fixture(scope="session")
def corpus_db(corpus, tmp_path_factory):
    """Ingests one project of the corpus, once."""
    folder = tmp_path_factory.mktemp("corpus")

    def database(name):
        db = folder / f"{name.rpartition('/')[2]}.db"
        if not db.exists():
            ingest([corpus / name], db=db)
        return db

    return database
