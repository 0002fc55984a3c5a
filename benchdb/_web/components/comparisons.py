"""The comparison that an address names. Its page and the lists of its runs read it alike."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from benchdb._analysis.comparisons.comparison import compare_selections, paired_runs
from benchdb._analysis.comparisons.results import Comparison, Options
from benchdb._analysis.selection import Selection, parse_selector
from benchdb._core.errors import BenchdbError
from benchdb._web.components.causes import selection_of
from benchdb._web.components.filters import Filters
from benchdb._web.visit import Result, Row, Visit

NARROWING = ("suite", "card", "variant", "system", "model", "harness", "tag", "from", "to")
MOST_RUNS_A_SIDE = 60_000


class Question(NamedTuple):
    base: Selection
    head: Selection
    within: Selection
    options: Options


def narrowing(visit: Visit, filters: Filters, kind: str) -> Row:
    """The parameters that narrow both sides. What the sides themselves choose does not."""
    given = filters.parameters | {name: visit.text(name) for name in ("card", "system", "model")}
    chosen = ("from", "to") if kind in ("date", "batch") else (kind, "system")
    return {name: None if name in chosen else given[name] for name in NARROWING}


def question(base: str, head: str, within: Row, metric: str | None) -> Question:
    options = Options(metric=metric, shows_worst=True)
    return Question(parse_selector(base), parse_selector(head), selection_of(within), options)


def explained_if_allowed(visit: Visit, work: Callable[..., Result], *asked: Hashable) -> Result:
    """Explaining reads answers and transcripts, which not every visitor may."""
    explained = visit.if_allowed(visit.remembered, work, *asked, True, is_large=True)
    return explained or visit.remembered(work, *asked, False, is_large=True)


def compared(visit: Visit, asked: Question, explained: bool) -> Comparison:
    limits = {"most_runs": MOST_RUNS_A_SIDE, "explained": explained}
    return visit.call_in_steps(compare_selections, *asked, **limits)


def runs_of_side(visit: Visit, asked: Question, side: str | None, part: str | None) -> list[str]:
    if side not in ("base", "head"):
        raise BenchdbError("“side” must be base or head.")
    return visit.call_in_steps(
        paired_runs, *asked, side=side, part=part, most_runs=MOST_RUNS_A_SIDE
    )
