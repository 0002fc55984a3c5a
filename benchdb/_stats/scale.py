"""What the ranking knows of a metric, and how its values become points from 0 to 100."""

from dataclasses import dataclass, replace

import numpy as np

from benchdb._stats.cells import Cells, Numbers
from benchdb._stats.intervals import Bounds

# A stand-in scale reaches this share of the observed range beyond it, on either side.
_MARGIN = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class Scale:
    """By default, that of a score."""

    minimum: float | None = 0
    maximum: float | None = 100
    # 1 where higher is better, and -1 where lower is.
    sign: int = 1
    # The smallest gap that matters: in the metric's unit, else as a share of the leader's mean.
    tolerance: float | None = 5
    tolerance_share: float = 0.05

    @property
    def bounds(self) -> Bounds:
        return self.minimum, self.maximum

    @property
    def is_known(self) -> bool:
        return self.minimum is not None and self.maximum is not None

    def points_for(self, cells: Cells) -> "Points":
        """An unknown end is set a little beyond the values.

        That stand-in only shapes the estimates of gaps and caps the noise of a single run. Means,
        ranks and the paired test do not depend on it.
        """
        if self.minimum is not None and self.maximum is not None:
            least, most = self.minimum, self.maximum
        else:
            mean, spread = cells.mean[cells.runs > 0], np.sqrt(cells.variance[cells.runs > 0])
            least, most = ((mean - spread).min(), (mean + spread).max()) if len(mean) else (0, 0)
            margin = _MARGIN * (most - least or abs(most) or 1)
            least, most = least - margin, most + margin
            if self.minimum is not None and least < self.minimum < most:
                least = self.minimum
        return Points(least if self.sign > 0 else most, self.sign * (most - least) / 100)


@dataclass(frozen=True, slots=True)
class Points:
    """From 0 for the worst value to 100 for the best."""

    worst: float
    # One point in the metric's unit; negative where lower is better.
    step: float

    def of(self, cells: Cells) -> Cells:
        mean = np.clip((cells.mean - self.worst) / self.step, 0, 100)
        return replace(cells, mean=mean, variance=cells.variance / self.step**2)

    def values(self, points: Numbers) -> Numbers:
        return self.worst + self.step * points


SCORE = Scale()
