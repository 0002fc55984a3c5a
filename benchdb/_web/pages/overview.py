"""Who leads, how sure that is, and what changed."""

from collections import defaultdict

from benchdb._results.rivals import Rival, rivals_among, rivals_of_leader
from benchdb._web.changes import changes, in_variant, listed
from benchdb._web.charts import cost_chart
from benchdb._web.filters import Filters, read_filters
from benchdb._web.paging import page_of
from benchdb._web.series import series
from benchdb._web.standings import cells, in_harness, standings
from benchdb._web.visit import Row, Visit

_MOST_CELLS = 500
_CARDS_IN_HEAT_MAP = (15, 25)


def build(visit: Visit) -> Row:
    filters = read_filters(visit)
    problems = visit.if_allowed(visit.rows, "overview.problems")
    if filters is None:
        return {"template": "empty", "problems": problems}
    everyone = standings(visit, filters)
    shown = in_harness(everyone, filters)
    found = visit.if_allowed(changes, visit, filters)
    means = visit.if_allowed(cells, visit, filters, everyone)
    rivals = visit.if_allowed(_rivals, visit, filters, everyone, means)
    _mark_doubts(everyone, rivals or [])
    return {
        "filters": filters,
        "standings": shown,
        "leaders": [row for row in everyone if row["rank"] == 1],
        "rivals": rivals,
        "close": [row for row in everyone if row["doubt"] == "close"],
        "unconfirmed": [row for row in everyone if row["doubt"] == "unconfirmed"],
        "changes": listed(visit, found),
        "headline_changes": [change for change in found or () if change["card"] is None],
        "series": visit.if_allowed(series, visit, filters, in_variant(found, filters)),
        "heat_map": None if means is None else _heat_map(visit, in_harness(means, filters), shown),
        "costs": visit.if_allowed(cost_chart, visit, filters),
        "unscored": visit.if_allowed(visit.rows, "overview.unscored", filters.parameters),
        "problems": problems,
    }


def _rivals(
    visit: Visit, filters: Filters, ranking: list[Row], means: list[Row] | None
) -> list[Rival]:
    if not filters.has_dates:
        return visit.call(rivals_of_leader, filters.suite, filters.variant)
    # A range of dates is slow to add up, and the page has done so already.
    by_card: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for cell in means or ():
        by_card[cell["model"], cell["harness"]][cell["card"]] = cell["mean"]
    return rivals_among([(row["model"], row["harness"]) for row in ranking if row["rank"]], by_card)


def _mark_doubts(ranking: list[Row], rivals: list[Rival]) -> None:
    """Marks the models that the paired test cannot tell apart from the leader.

    With few cards and many rivals it can confirm no gap at all. A model whose whole interval lies
    below the leader's is then unconfirmed, which must not read as close.
    """
    undecided = {(one.model, one.harness): one for one in rivals if not one.is_distinguishable}
    for row in ranking:
        row["test"] = undecided.get((row["model"], row["harness"]))
        row["doubt"] = None
        if row["test"]:
            row["doubt"] = "close" if row["ci_high"] >= ranking[0]["ci_low"] else "unconfirmed"


def _heat_map(visit: Visit, means: list[Row], ranking: list[Row]) -> Row:
    """Models in the order of the ranking, and the hardest cards first."""
    cards: dict[str, dict[tuple[str, str], Row]] = defaultdict(dict)
    for cell in means:
        cards[cell["card"]][cell["model"], cell["harness"]] = cell
    present = {entry for row in cards.values() for entry in row}
    entries = [(row["model"], row["harness"]) for row in ranking]
    columns = [entry for entry in entries if entry in present]

    def ease(card: str) -> tuple[float, str]:
        return sum(cell["mean"] for cell in cards[card].values()) / len(cards[card]), card

    fewest, most = _CARDS_IN_HEAT_MAP
    # With few models the map is narrow, and runs on in blocks that stand side by side.
    blocks = 3 if len(columns) == 1 else 2 if len(columns) <= 3 else 1
    size = blocks * min(most, max(fewest, _MOST_CELLS // max(1, len(columns))))
    page = page_of(visit, [(card, cards[card]) for card in sorted(cards, key=ease)], size)
    return {
        "columns": columns,
        "absent": len(entries) - len(columns),
        "page": page,
        "block_size": max(8, -(-len(page.items) // blocks)),
    }
