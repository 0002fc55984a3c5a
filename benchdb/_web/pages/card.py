"""One card: what it asks, how it changed, and how systems do on one version of it."""

from dataclasses import replace

from benchdb._output.standings import long_ago
from benchdb._web.components import standings
from benchdb._web.components.causes import causes
from benchdb._web.components.changes import changes
from benchdb._web.components.filters import Filters, read_filters
from benchdb._web.components.paging import page_of
from benchdb._web.components.series import series
from benchdb._web.components.versions import described, matching_versions
from benchdb._web.visit import MissingError, Row, Visit, statement

_SYSTEMS_ON_A_PAGE = 50
_VERSIONS_ON_A_PAGE = 10


def build(visit: Visit) -> Row:
    card = visit.text("card") or ""
    filters = read_filters(visit, card=card) if card else None
    if filters is None:
        raise MissingError(f"There is no card “{card}”.")
    versions = visit.rows("card.versions", suite=filters.suite, card=card)
    matches = matching_versions(versions, visit.text("version"))
    if not matches:
        raise MissingError(f"This card has no version “{visit.text('version')}”.")
    version = matches[0]
    # A tag chooses among cards, so it leaves this one's figures as they are.
    own = replace(filters, tag=None)
    found = visit.if_allowed(changes, visit, own, version=version)
    board = page_of(visit, _leaderboard(visit, own, version), _SYSTEMS_ON_A_PAGE, "rows")
    visit.styles.tell_apart([row["system"] for row in board.items])
    listed = page_of(visit, versions[::-1], _VERSIONS_ON_A_PAGE, "versions")
    return {
        "filters": filters,
        "version": described(version, versions),
        "versions": replace(listed, items=[described(row, versions) for row in listed.items]),
        "health": visit.if_allowed(visit.row, "card.health", filters.parameters, card=card),
        "tags": visit.if_allowed(visit.rows, "card.tags", version) or [],
        "leaderboard": board,
        "series": visit.if_allowed(series, visit, own, found, version=version),
        "changes": found,
        "causes": visit.if_allowed(causes, visit, own.parameters | {"card": card}),
        "case": visit.if_allowed(visit.row, "card.case", version),
        "documents": visit.row("card.documents", version),
        "failures": visit.if_allowed(visit.rows, "card.failures", filters.parameters, version),
    }


def _leaderboard(visit: Visit, filters: Filters, version: Row) -> list[Row]:
    """The figures that rank, with those over all time beside them."""
    sql = statement("card.all_time").format(value=filters.measure.sql)
    all_time = {row["system"]: row for row in visit.select(sql, filters.parameters | version)}
    rows = standings.on_card(visit, standings.scope_of(filters), version["id"])
    # Of those that share a rank, the ones that still run come first.
    idle = {name for name, row in all_time.items() if long_ago(row, [{"last_date": row["latest"]}])}
    rows = sorted(rows, key=lambda row: (not row["rank"], row["rank"], row["system"] in idle))
    return [
        {
            **{name.removeprefix("current_"): value for name, value in row.items()},
            "all_time": all_time[row["system"]],
        }
        for row in standings.in_harness(rows, filters)
    ]
