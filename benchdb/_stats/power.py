"""How large a drop the permutation test would catch, with runs as many and as noisy as these."""

from statistics import NormalDist

import numpy as np

from benchdb._stats.paired import Cells

POWER = 0.8


def detectable_drop(
    cells: Cells, limit: float, smallest: float, luck_variance: float, *, across_cards: bool
) -> float | None:
    """The least drop, in whole points, that is caught four times in five; None if none would be.

    It is a normal approximation, for a drop that lowers all cards in proportion. Passes then turn
    into failures at random, which adds noise even to cards that have never varied.
    """
    is_coarse, head_runs = cells.is_pass_or_fail, cells.sizes[:, 1].sum()
    cells = cells.units if across_cards else cells
    sizes, scores = cells.sizes, cells.scores
    base, head, runs = sizes[:, 0], sizes[:, 1], sizes.sum(axis=1)
    weights, index = np.array(cells.weights), np.repeat(np.arange(len(cells)), runs)
    level = np.bincount(index, scores) / runs
    noise = np.bincount(index, (scores - level[index]) ** 2) / (runs - 1)
    square = np.maximum(level**2 - noise / runs, 0)
    mean, runs_in_a_score = float(weights @ level), head_runs / head.sum()
    half_step = (
        50 * float(np.mean(weights * (1 / base + 1 / head))) / runs_in_a_score if is_coarse else 0
    )
    significant, likely = -NormalDist().inv_cdf(limit), NormalDist().inv_cdf(POWER)

    for drop in range(int(smallest), int(mean) + 1):
        lost = drop / mean
        head_noise = (
            (1 - lost) ** 2 * noise + 100 * lost * (1 - lost) * level / runs_in_a_score
            if is_coarse
            else noise
        )
        variance = noise / base + head_noise / head
        # Shuffling mixes the sides, so the test takes part of the drop itself for noise.
        between = base * head / runs * (variance + lost**2 * square)
        mixed = ((base - 1) * noise + (head - 1) * head_noise + between) / (runs - 1)
        shuffled = weights**2 @ (mixed * (1 / base + 1 / head))
        bar = max(significant * (shuffled + luck_variance) ** 0.5 + half_step, smallest)
        if drop >= bar + likely * (weights**2 @ variance + luck_variance) ** 0.5:
            return float(drop)
    return None
