"""One model: its series, its strongest and weakest cards, and its harnesses."""

from benchdb._web.changes import changes, in_variant, listed
from benchdb._web.filters import read_scope
from benchdb._web.series import series
from benchdb._web.standings import cells, in_harness, standings
from benchdb._web.visit import MissingError, Row, Visit

_CARDS_AT_EACH_END = 5


def build(visit: Visit) -> Row:
    model = visit.text("model")
    if model is None or not visit.row("model.has_runs", model=model):
        raise MissingError(f"There is no model “{model or ''}”.")
    scope = read_scope(visit, model=model)
    if scope is None:
        return {"model": model}
    everyone = standings(visit, scope)
    found = visit.if_allowed(changes, visit, scope, model=model)
    own = in_harness(cells(visit, scope, everyone, model=model), scope)
    cards = sorted(own, key=lambda cell: (-cell["mean"], cell["card"]))
    at_each_end = min(_CARDS_AT_EACH_END, len(cards) // 2)
    # A card that ties with the worst is not among the strongest, and the other way round.
    strongest = [cell for cell in cards[:at_each_end] if cell["mean"] > cards[-1]["mean"]]
    weakest = [cell for cell in cards[::-1][:at_each_end] if cell["mean"] < cards[0]["mean"]]
    return {
        "model": model,
        "scope": scope,
        "standings": [row for row in in_harness(everyone, scope) if row["model"] == model],
        "ranked": sum(row["rank"] is not None for row in everyone),
        "series": visit.if_allowed(series, visit, scope, in_variant(found, scope), model=model),
        "changes": listed(visit, found),
        "cards": cards,
        "strongest": strongest,
        "weakest": weakest,
        "harnesses": visit.if_allowed(visit.rows, "model.harnesses", scope.filters, model=model),
    }
