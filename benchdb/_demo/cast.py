"""The made-up models, cards and rubric."""

from typing import NamedTuple


class Model(NamedTuple):
    name: str
    skill: float  # log-odds of meeting a criterion on a card of middling difficulty
    cost_usd: float | None  # None where it records tokens only
    harness: str = "pilot"
    first_round: int = 0
    best_at: str | None = None  # a tag


class DemoCard(NamedTuple):
    name: str
    task: str
    difficulty: float
    tag: str


class DemoRow(NamedTuple):
    name: str
    description: str
    maximum: int
    difficulty: float
    passed: str
    failed: str


MODELS = (
    Model("aurora-large", 2.1, 1.40),
    Model("basalt-pro", 2.3, 0.95),
    Model("cirrus-2", 1.95, 0.42, best_at="data"),
    Model("aurora-small", 0.9, 0.16),
    Model("aurora-small", 0.45, 0.21, harness="tinker"),
    Model("dune-mini", -0.5, 0.04, first_round=4),
)
CARDS = (
    DemoCard("add-pagination", "Add cursor pagination to the orders endpoint", -0.9, "features"),
    DemoCard("csv-import", "Import a supplier's untidy CSV file", -1.2, "data"),
    DemoCard("date-parsing", "Parse the dates in a year of support emails", -0.5, "data"),
    DemoCard("fix-deadlock", "Find and fix the deadlock in the job queue", 1.5, "debugging"),
    DemoCard("flaky-test", "Make the flaky checkout test reliable", 0.8, "debugging"),
    DemoCard("memory-leak", "Find the memory leak in the image resizer", 1.1, "debugging"),
    DemoCard("rate-limiter", "Add a rate limiter to the public API", -0.2, "features"),
    DemoCard("schema-migration", "Split the address column without losing data", 0.4, "data"),
    DemoCard("slow-query", "Make the monthly report's query ten times faster", 0.1, "data"),
    DemoCard("upgrade-library", "Upgrade the HTTP library by a major version", -0.4, "features"),
)
# It has run half of the cards, so its score is partly estimated, and one that nobody else has.
NEWCOMER = Model("ember-1", 1.3, None, first_round=14)
NEW_CARD = DemoCard("audit-log", "Record who changed each order, and when", 0.2, "features")
NEWCOMERS_CARDS = (*CARDS[::2], NEW_CARD)
RUBRIC = (
    DemoRow("M1", "The tests pass", 30, 0.0, "24 of 24 tests pass", "3 of 24 tests fail"),
    DemoRow("M2", "A new test covers the change", 15, 0.7, "One test added", "No test added"),
    DemoRow("M3", "The linter is clean", 15, -1.0, "No finding", "Two unused imports"),
    DemoRow("J1", "The change is small", 20, 0.2, "Two files changed", "Rewrites a whole module"),
    DemoRow("J2", "The summary is accurate", 20, -0.4, "Matches the diff", "Omits a failure"),
)
