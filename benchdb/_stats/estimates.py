"""Estimates the scores that are missing from a grid of systems by cards.

It uses Rasch's item response model: a score is about sigmoid(ability - difficulty). Cards get no
slopes of their own, so of two systems that ran the same cards, the better there stays the better.
"""

from typing import NamedTuple

import numpy as np

from benchdb._stats.cells import Mask, Numbers

# In logits. It keeps a card that nobody solves finite; a narrower one pulls extrapolations in.
_PRIOR_PRECISION = 1 / 4**2
_LONGEST_STEP = 2.0
_SETTLED = 1e-5
_MOST_STEPS = 60
# Until residuals show otherwise, scores are taken to scatter as passes and failures do.
_PRIOR_RESIDUALS = 1
_LEAST_DISPERSION = 0.02
_FREEDOM_FOR_SCATTER = 30
# On more cards the paired test is as sharp without it, and the fit is slow.
_MOST_CARDS_FOR_SCATTER = 500
# Real cards do differ in slope, by about this share. That tells most on systems far from those
# that ran a card, and does not average out over cards.
_SLOPE_DOUBT = 0.25


class Estimates(NamedTuple):
    """The grid without gaps, and the error of each system's mean over it, in score points."""

    scores: Numbers
    # A row for each system: the part of its error that it may share with others, as factors.
    shared_error: Numbers
    # The rest, as a variance.
    own_variance: Numbers
    # The variance of each score about the fit, which includes that of running it again. None where
    # too few scores show it.
    scatter: Numbers | None = None

    def variance(self) -> Numbers:
        return np.asarray(self.own_variance + (self.shared_error**2).sum(axis=1))


def fill_gaps(scores: Numbers, weights: Numbers) -> Estimates:
    """Scores are from 0 to 100, or NaN. Columns beyond those with a weight only link systems."""
    is_seen, cards = ~np.isnan(scores), len(weights)
    freedom = max(int(is_seen.sum()) - sum(scores.shape) + 1, 0)
    shows_scatter = freedom >= _FREEDOM_FOR_SCATTER and cards <= _MOST_CARDS_FOR_SCATTER
    shows_scatter = shows_scatter and bool((scores[is_seen] % 100).any())
    is_complete = is_seen[:, :cards].all()
    exact = Estimates(scores[:, :cards], np.zeros((len(scores), 0)), np.zeros(len(scores)))
    if is_complete and not shows_scatter:
        return exact
    shares = np.where(is_seen, scores / 100, 0)
    ability, difficulty = np.zeros(len(scores)), np.zeros(scores.shape[1])
    expected = _fit(shares, is_seen * 1.0, ability, difficulty)
    dispersion = _dispersion(shares, expected, is_seen, freedom)
    expected = _fit(shares, is_seen / dispersion, ability, difficulty)

    spread = expected * (1 - expected)
    scatter = None
    if shows_scatter:
        scatter = 100**2 * dispersion * np.maximum(spread, spread[is_seen].mean())[:, :cards]
    if is_complete:
        return exact._replace(scatter=scatter)
    in_mean = np.append(weights, np.zeros(scores.shape[1] - cards))
    # How far a system's mean moves with each logit of each of its estimates.
    leverage = 100 * spread * ~is_seen * in_mean
    information = spread * is_seen / dispersion
    shared_error, own_variance = _error_of_fit(information, leverage)
    own_variance += dispersion * 100 * leverage @ in_mean
    usual_ability = ability @ is_seen / is_seen.sum(axis=0)
    stretch = (leverage * (ability[:, None] - usual_ability)).sum(axis=1)
    own_variance += (_SLOPE_DOUBT * stretch) ** 2
    filled = np.where(is_seen, scores, 100 * expected)[:, :cards]
    return Estimates(filled, shared_error, own_variance, scatter)


def _fit(shares: Numbers, weight: Numbers, ability: Numbers, difficulty: Numbers) -> Numbers:
    """Moves abilities and difficulties to their best fit, and returns the expected shares."""
    for _ in range(_MOST_STEPS):
        expected = 1 / (1 + np.exp(difficulty - ability[:, None]))
        surprise = weight * (shares - expected)
        steps = _newton_step(
            weight * expected * (1 - expected),
            surprise.sum(axis=1) - _PRIOR_PRECISION * ability,
            -surprise.sum(axis=0) - _PRIOR_PRECISION * difficulty,
        )
        longest = max(np.abs(step).max() for step in steps)
        if longest < _SETTLED:
            break
        ability += steps[0] * min(1, _LONGEST_STEP / longest)
        difficulty += steps[1] * min(1, _LONGEST_STEP / longest)
    return np.asarray(expected)


def _newton_step(information: Numbers, rows: Numbers, columns: Numbers) -> tuple[Numbers, Numbers]:
    """The longer side is eliminated, which leaves a system as small as the shorter one."""
    if len(rows) > len(columns):
        return _newton_step(information.T, columns, rows)[::-1]
    reduced, column_precision = _without_columns(information)
    row_step = np.linalg.solve(reduced, rows + information @ (columns / column_precision))
    return np.asarray(row_step, float), (columns + row_step @ information) / column_precision


def _without_columns(information: Numbers) -> tuple[Numbers, Numbers]:
    """The rows' precision matrix as a Schur complement, and each column's precision."""
    rows, columns = (information.sum(axis=axis) + _PRIOR_PRECISION for axis in (1, 0))
    return np.diag(rows) - (information / columns) @ information.T, columns


def _error_of_fit(information: Numbers, leverage: Numbers) -> tuple[Numbers, Numbers]:
    """The delta method: a mean rises with its ability and falls with its gaps' difficulties."""
    total = leverage.sum(axis=1)
    if information.shape[0] > information.shape[1]:
        reduced, precision = _without_columns(information.T)
        gradient = (total / precision)[:, None] * information - leverage
        return _whitened(gradient, reduced), total**2 / precision
    reduced, precision = _without_columns(information)
    gradient = np.diag(total) - (leverage / precision) @ information.T
    shared = np.hstack([_whitened(gradient, reduced), leverage / np.sqrt(precision)])
    return shared, np.zeros(len(total))


def _whitened(gradient: Numbers, precision: Numbers) -> Numbers:
    return np.asarray(np.linalg.solve(np.linalg.cholesky(precision), gradient.T).T, float)


def _dispersion(shares: Numbers, expected: Numbers, is_seen: Mask, freedom: int) -> float:
    """How much scores scatter about the fit, as a share of what passes and failures would."""
    misfit = ((shares - expected) ** 2)[is_seen].sum() / (expected * (1 - expected))[is_seen].mean()
    dispersion = (misfit + _PRIOR_RESIDUALS) / (freedom + _PRIOR_RESIDUALS)
    return float(np.clip(dispersion, _LEAST_DISPERSION, 1))
