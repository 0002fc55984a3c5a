"""One model: its series, its strongest and weakest cards, and its harnesses."""

from benchdb._web.changes import changes, in_variant, listed
from benchdb._web.filters import read_filters
from benchdb._web.series import series
from benchdb._web.standings import cells, in_harness, standings
from benchdb._web.visit import MissingError, Row, Visit

_CARDS_AT_EACH_END = 5


def build(visit: Visit) -> Row:
    model = visit.text("model")
    if model is None or not visit.row("model.has_runs", model=model):
        raise MissingError(f"There is no model “{model or ''}”.")
    filters = read_filters(visit, model=model)
    if filters is None:
        return {"model": model}
    everyone = standings(visit, filters)
    found = visit.if_allowed(changes, visit, filters, model=model)
    own = in_harness(cells(visit, filters, everyone, model=model), filters)
    cards = sorted(own, key=lambda cell: (-cell["mean"], cell["card"]))
    at_each_end = min(_CARDS_AT_EACH_END, len(cards) // 2)
    # A card that ties with the worst is not among the strongest, and the other way round.
    strongest = [cell for cell in cards[:at_each_end] if cell["mean"] > cards[-1]["mean"]]
    weakest = [cell for cell in cards[::-1][:at_each_end] if cell["mean"] < cards[0]["mean"]]
    return {
        "model": model,
        "filters": filters,
        "standings": [row for row in in_harness(everyone, filters) if row["model"] == model],
        "ranked": sum(row["rank"] is not None for row in everyone),
        "series": visit.if_allowed(series, visit, filters, in_variant(found, filters), model=model),
        "changes": listed(visit, found),
        "cards": cards,
        "strongest": strongest,
        "weakest": weakest,
        "harnesses": visit.if_allowed(
            visit.rows, "model.harnesses", filters.parameters, model=model
        ),
    }
