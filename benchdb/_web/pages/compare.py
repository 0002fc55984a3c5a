"""Two models, batches or date ranges, as `benchdb compare` judges them; or two runs."""

import shlex

from benchdb._compare.comparison import compare_selections
from benchdb._core.errors import BenchdbError
from benchdb._results.selection import Selection, parse_selector
from benchdb._web.pages.two_runs import pair_of
from benchdb._web.paging import page_of
from benchdb._web.visit import Row, Visit

_KINDS = ("model", "harness", "batch", "date", "run")
_WITHIN = ("suite", "card", "variant", "model", "harness")
_MOST_RUNS_A_SIDE = 60_000
_MOST_BATCHES = 300


def build(visit: Visit) -> Row:
    base, head = _selector(visit, "base"), _selector(visit, "head")
    kind = visit.text("by") or (base or head or "model").partition(":")[0]
    kind = kind if kind in _KINDS else "model"
    within = {name: visit.text(name) for name in _WITHIN}
    # The form's "all variants" cannot be the empty string, which is the default variant.
    within["variant"] = None if visit.text("variant") == "*" else visit.arguments.get("variant")
    page: Row = {
        "suite": within["suite"],
        "kind": kind,
        "base": base or "",
        "head": head or "",
        "within": within,
        "result": None,
        "refusal": None,
        "pair": None,
    }
    if kind == "run":
        return {**page, "pair": pair_of(visit, base, head) if base and head else None}
    page["choices"] = _choices(visit, within, kind)
    if base and head:
        try:
            sides = parse_selector(base), parse_selector(head)
            page["result"] = visit.call_in_steps(
                compare_selections, *sides, Selection(**within), most_runs=_MOST_RUNS_A_SIDE
            )
        except BenchdbError as error:
            page["refusal"] = str(error)
        else:
            page["cards"] = page_of(visit, page["result"].cards, 30)
            page["sides"] = [_run_filters(side, within) for side in sides]
            page["command"] = _command(base, head, within)
    return page


def _selector(visit: Visit, side: str) -> str | None:
    """A selector as the command takes it, or as the forms spell it out."""
    first, last = visit.dates(f"{side}_from", f"{side}_to")
    if first or last:
        return f"date:{first or ''}..{last or ''}"
    run = visit.text(f"{side}_run")
    return f"run:{run.strip()}" if run else visit.text(side)


def _choices(visit: Visit, within: Row, kind: str) -> Row:
    entries = visit.rows("compare.entries", within)
    choices = {
        name: sorted({row[name] for row in entries}) for name in ("variant", "model", "harness")
    }
    choices["suite"] = [row["suite"] for row in visit.rows("run.suites")]
    if kind == "batch":
        batches = visit.rows("compare.batches", within, limit=_MOST_BATCHES)
        choices["batch"] = [row["batch"] for row in batches]
    return choices


def _run_filters(side: Selection, within: Row) -> Row:
    own = {name: getattr(side, name) for name in (*_WITHIN, "batch")}
    own |= {"from": side.date_from, "to": side.date_to}
    return {
        name: value for part in (within, own) for name, value in part.items() if value is not None
    }


def _command(base: str, head: str, within: Row) -> str:
    flags = [f"--{name}={value}" for name, value in within.items() if value is not None]
    return shlex.join(["benchdb", "compare", base, head, *flags])
