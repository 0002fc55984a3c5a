"""The standings under a page's filters. A harness filter hides rows, and changes no rank."""

from typing import Any, cast

from benchdb._analysis.counting import RankScope
from benchdb._analysis.standings.scopes import Standings
from benchdb._web.components.filters import Filters
from benchdb._web.visit import Row, Visit


def scope_of(filters: Filters) -> RankScope:
    suite, variant = filters.suite or "", filters.variant or ""
    return RankScope(suite, variant, filters.first, filters.last, filters.tag, filters.measure.name)


def ranking(visit: Visit, scope: RankScope) -> list[Row]:
    """Rows of `overall`."""
    return _ask(visit, scope, "rows")


def slices(visit: Visit, scope: RankScope) -> list[Row]:
    """Rows of `overall` for each tag, which is under "slice"."""
    return _ask(visit, scope, "slices", "tag")


def cards(visit: Visit, scope: RankScope) -> list[Row]:
    """Rows of `card_health`."""
    return _ask(visit, scope, "cards")


def cells(
    visit: Visit,
    scope: RankScope,
    *,
    model: str | None = None,
    system: str | None = None,
    names: tuple[str, ...] | None = None,
) -> list[Row]:
    """The means of one model or system, or on the cards of some names."""
    _refuse_if_denied(visit)
    return _ask(visit, scope, "cells", model, names, system)


def on_card(visit: Visit, scope: RankScope, version_id: int) -> list[Row]:
    _refuse_if_denied(visit)
    return _ask(visit, scope, "on_card", version_id)


def runs_behind(
    visit: Visit, scope: RankScope, view: str, row: Row, version_id: int | None, batch: str | None
) -> list[str]:
    """The runs and errors behind one system's row of a view."""
    arguments = (view, row["model"], row["harness"], version_id)
    return visit.call_in_steps(
        lambda _: _standings(visit, scope).runs_behind(*arguments, batch=batch, setup=row["setup"])
    )


def in_harness(rows: list[Row], filters: Filters) -> list[Row]:
    return [row for row in rows if filters.harness in (None, row["harness"])]


def _refuse_if_denied(visit: Visit) -> None:
    """These are that view's figures, although they are worked out from the runs."""
    visit.select("select mean from leaderboard limit 0", {})


def _ask(visit: Visit, scope: RankScope, part: str, *arguments: Any) -> list[Any]:
    return visit.remembered(_answer, scope, part, arguments)


def _answer(visit: Visit, scope: RankScope, part: str, arguments: tuple[Any, ...]) -> list[Any]:
    def read(_: object) -> list[Any]:
        found = getattr(_standings(visit, scope), part)
        return list(found(*arguments) if arguments else found)

    return visit.call_in_steps(read)


def _standings(visit: Visit, scope: RankScope) -> Standings:
    """One a visit, so that a range of dates is added up once for all parts of a page."""
    if scope not in visit.workings:
        visit.workings[scope] = Standings(visit.connection, scope)
    return cast(Standings, visit.workings[scope])
