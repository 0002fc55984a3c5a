"""The rows of `pass_at_k` and `model_harnesses`. They rest on cards that were really run."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from benchdb._analysis.standings.grid import Grid, Row
from benchdb._analysis.standings.overall_rows import figures, rounded
from benchdb._stats.cells import Indexes, Mask, own_newest
from benchdb._stats.ranking import interval_of

_TRIES = (1, 2, 3, 4, 5, 8, 10)


def cells_of_pass_at_k(grid: Grid) -> Mask:
    return own_newest(grid.cells) & (grid.cells.runs > 0)


def pass_at_k_rows(grid: Grid) -> Iterator[Row]:
    """pass@k is from Chen et al. (arXiv 2107.03374) and pass^k from Yao et al. (2406.12045)."""
    for contender, own in grid.by_contender(cells_of_pass_at_k(grid)):
        if not len(own):
            continue
        runs, passes = grid.cells.runs[own].tolist(), grid.sums["passes"][own].astype(int).tolist()
        outcomes = Counter(zip(runs, passes, strict=True))
        failures = Counter({(runs, runs - passes): n for (runs, passes), n in outcomes.items()})
        heading = grid.heading(contender, own) | {"fewest_runs": min(runs)}
        for k in _TRIES:
            is_defined = k <= heading["fewest_runs"]
            yield heading | {
                "k": k,
                "pass_at_k": rounded(100 - _all_of(k, failures)) if is_defined else None,
                "pass_all_k": rounded(_all_of(k, outcomes)) if is_defined else None,
            }


def _all_of(k: int, cards: Counter[tuple[int, int]]) -> float:
    """The mean chance, in percent, that k runs drawn from a card's all come from some of them."""
    chances = (n * math.comb(some, k) / math.comb(runs, k) for (runs, some), n in cards.items())
    return 100 * math.fsum(chances) / cards.total()


def cells_of_harnesses(grid: Grid) -> Mask:
    """On each card, the newest version that a model scored in all of its harnesses."""
    cells, (model, harnesses) = grid.cells, _models_and_harnesses(grid)
    scored = np.flatnonzero(cells.runs > 0)
    if harnesses.max(initial=0) > 1:
        key = model[cells.model[scored]] * len(grid.catalogue.versions) + cells.version[scored]
        _, place, counts = np.unique(key, return_inverse=True, return_counts=True)
        scored = scored[counts[place] == harnesses[cells.model[scored]]]
    is_chosen = np.zeros(len(cells.runs), bool)
    is_chosen[scored] = own_newest(cells.take(scored))
    return is_chosen


def harness_rows(grid: Grid) -> Iterator[Row]:
    harnesses = _models_and_harnesses(grid)[1].tolist()
    has_scores = np.bincount(grid.cells.model, grid.cells.runs, len(grid.contenders)) > 0
    for number, (contender, own) in enumerate(grid.by_contender(cells_of_harnesses(grid))):
        if has_scores[number]:
            cells = grid.cells.take(own)
            mean = (
                figures(cells.mean.mean(), interval_of(cells)) if len(own) else figures(None, None)
            )
            yield grid.heading(contender, own) | {"harnesses": harnesses[number], **mean}


def _models_and_harnesses(grid: Grid) -> tuple[Indexes, Indexes]:
    """For each contender, the number of its model, and in how many harnesses that has scores."""
    numbers: dict[str, int] = {}
    model = np.array([numbers.setdefault(one.model, len(numbers)) for one in grid.contenders], int)
    has_scores = np.bincount(grid.cells.model, grid.cells.runs, len(model)) > 0
    return model, np.bincount(model[has_scores], minlength=len(numbers))[model]
