"""Which of a model's runs stand behind its row in a view, so that a figure leads to just those."""

import json
from collections import defaultdict

from benchdb._core.errors import BenchdbError
from benchdb._web.standings import cells_of, standings_of_days
from benchdb._web.visit import Row, Visit

_VIEWS = ("overall", "leaderboard", "model_harnesses")
_ROW = ("suite", "variant", "model", "harness")


def counted(visit: Visit, given: Row, version_id: int | None) -> Row:
    """The moment from which runs count, and the cards that are left out, as a JSON list."""
    view = given["counted"]
    if view not in _VIEWS or any(given[name] is None for name in _ROW):
        raise BenchdbError(
            f"“counted” must be one of {', '.join(_VIEWS)}, and needs a suite, variant, model and "
            "harness."
        )
    # As on every page, a range of days stands in for the window since a change.
    has_dates = bool(given["from"] or given["to"])
    own_version = version_id if view == "leaderboard" else None
    (change,) = visit.rows("standings.last_change", given, version_id=own_version)
    unshared = [] if view == "leaderboard" else _unshared_cards(visit, given, has_dates)
    return {"since": None if has_dates else change["moment"], "unshared": json.dumps(unshared)}


def _unshared_cards(visit: Visit, given: Row, has_dates: bool) -> list[str]:
    """Cards on which the row has a score, but one of the rows that it is compared with has none."""
    if has_dates:
        ranking = standings_of_days(visit, given)
        cells = cells_of(ranking)
    else:
        ranking = visit.rows("standings.overall", given)
        cells = visit.rows("standings.scored_cards", given)
    cards = defaultdict(set)
    for cell in cells:
        cards[cell["model"], cell["harness"]].add(cell["card"])
    own = given["model"], given["harness"]
    if given["counted"] == "overall":
        peers = [(row["model"], row["harness"]) for row in ranking if row["rank"]]
    else:
        peers = [entry for entry in cards if entry[0] == given["model"]]
    if own not in peers:
        return []
    return sorted(cards[own] - set.intersection(*(cards[peer] for peer in peers)))
