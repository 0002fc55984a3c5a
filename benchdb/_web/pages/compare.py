"""Two systems, batches or date ranges, as `benchdb compare` judges them; or two runs."""

import datetime as dt
import shlex
from bisect import bisect_left
from dataclasses import replace
from typing import Any

from benchdb._core.errors import BenchdbError
from benchdb._web.components import comparisons
from benchdb._web.components.answers import openings
from benchdb._web.components.filters import read_open_filters
from benchdb._web.components.measures import Measure
from benchdb._web.components.paging import page_of
from benchdb._web.components.run_lists import condition
from benchdb._web.pages.two_runs import pair_of
from benchdb._web.visit import Row, Visit, statement

_KINDS = ("system", "model", "harness", "setup", "batch", "date", "field", "run")
_SIDES = ("base", "head")
_MOST_BATCHES = 300
_CARDS_ON_A_PAGE = 30
_TAGS_SHOWN = 10


def build(visit: Visit) -> Row:
    filters = read_open_filters(visit)
    kind = _kind(visit) or ("system" if len(filters.systems) > 1 else "batch")
    within = comparisons.narrowing(visit, filters, kind)
    page: Row = {"filters": filters, "kind": kind, "within": within}
    page |= dict.fromkeys(("result", "refusal", "pair", *_SIDES))
    if kind == "run":
        base, head = (_selector(visit, side) for side in _SIDES)
        pair = pair_of(visit, base, head) if base and head else None
        return page | {"base": base, "head": head, "pair": pair}
    page["choices"] = _choices(visit, within, kind)
    try:
        page |= {side: _selector(visit, side) for side in _SIDES}
        if page["base"] and page["head"]:
            page |= _outcome(visit, page["base"], page["head"], within, filters.metric)
    except BenchdbError as error:
        page["refusal"] = str(error)
    return page


def _kind(visit: Visit) -> str | None:
    """What is compared: as the address says, else as its sides show."""
    fields = {name.partition("_")[2] for name in visit.arguments if name.startswith(_SIDES)}
    spelled_out = "run" if "run" in fields else "date" if fields & {"from", "to"} else None
    selector = visit.text("base") or visit.text("head") or ""
    kind = visit.text("by") or spelled_out or selector.partition(":")[0]
    return kind if kind in _KINDS else "field" if "=" in selector else None


def _outcome(visit: Visit, base: str, head: str, within: Row, metric: str | None) -> Row:
    asked = comparisons.question(base, head, within, metric)
    result = comparisons.explained_if_allowed(visit, comparisons.compared, asked)
    given = {name: value for name, value in within.items() if value is not None}
    flags = [f"--{name}={value}" for name, value in given.items()]
    flags += [f"--metric={metric}"] if metric else []
    measures = {move.metric: Measure(move.definition, is_score=False) for move in result.metrics}
    # Those that got worse come first, and each is worked out only when it is read.
    worse = bisect_left(result.cards, True, key=lambda card: not card.is_worse)
    shows_all = visit.text("cards") == "all" or not worse
    places = page_of(visit, range(len(result.cards) if shows_all else worse), _CARDS_ON_A_PAGE)
    cards = [result.cards[place] for place in places.items]
    runs = [run for card in cards for run in (card.base_run, card.head_run)]
    return {
        # Its lazy lists hold every run, and a template's values live until a full collection.
        "result": replace(result, cards=(), tags=result.tags[:_TAGS_SHOWN]),
        "tag_count": len(result.tags),
        "measures": measures,
        "shown": measures.get(result.metric or "", Measure()),
        "cards": cards,
        "pages": places,
        "card_counts": {"worse": worse, "all": len(result.cards), "shows_all": shows_all},
        "texts": visit.if_allowed(openings, visit, runs) or {},
        "groups": page_of(visit, result.groups, _CARDS_ON_A_PAGE, "rows"),
        "its_runs": {"base": base, "head": head, **{f"within_{k}": v for k, v in given.items()}},
        # The command takes days only as a side.
        "command": None
        if given.keys() & {"from", "to"}
        else shlex.join(["benchdb", "compare", base, head, *flags]),
    }


def _selector(visit: Visit, side: str) -> str | None:
    """A selector as the command takes it, or as the forms spell it out."""
    first, last = visit.dates(f"{side}_from", f"{side}_to")
    if first or last:
        return f"date:{first or ''}..{last or ''}"
    run = visit.text(f"{side}_run")
    return f"run:{run.strip()}" if run else visit.text(side)


def _choices(visit: Visit, within: Row, kind: str) -> Row:
    systems = visit.rows("compare.systems", within)
    choices: Row = {name: sorted({row[name] for row in systems} - {""}) for name in _KINDS[:4]}
    if kind == "batch":
        choices["batch"] = visit.rows("compare.batches", within, limit=_MOST_BATCHES)
    if kind == "date":
        choices["days"] = visit.remembered(_stretches_of_days, tuple(within.items()))
    return choices


def _stretches_of_days(visit: Visit, within: tuple[tuple[str, Any], ...]) -> list[list[str]]:
    """The days with runs. Those that follow one another are given by their first and last."""
    given = dict(within)
    stretches: list[list[str]] = []
    for row in visit.select(statement("compare.days").format(condition=condition(given)), given):
        day_before = (dt.date.fromisoformat(row["date"]) - dt.timedelta(days=1)).isoformat()
        if stretches and stretches[-1][1] == day_before:
            stretches[-1][1] = row["date"]
        else:
            stretches.append([row["date"], row["date"]])
    return stretches
