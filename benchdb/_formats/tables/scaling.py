"""What a table's bare numbers are out of."""

import statistics
from collections.abc import Sequence

from benchdb._core.settings import Settings
from benchdb._formats.scales import Scale, lower_is_better, scale_of

# Marks out of 5, 10 and 20 are common, so only larger ones are taken for percentages.
_LARGEST_SMALL_SCALE = 20


def scale_for(name: str, values: Sequence[float], settings: Settings) -> Scale:
    """The maximum in the settings, else 1 or 100 where most values leave no doubt.

    Most, and not all, so that one mistyped cell is one bad row and not another scale.
    """
    if name in settings.fields.section("max_scores"):
        return scale_of(name, (), settings)
    is_lower_better = lower_is_better(name, settings)
    positive = [value for value in values if value > 0]
    small = sum(1 + 1e-9 < value <= _LARGEST_SMALL_SCALE for value in positive)
    middle = statistics.median_low(positive or [1])
    if (
        middle <= 1
        and small <= len(values) / 100
        and 2 * sum(v > 1 for v in positive) < len(values)
    ):
        return Scale(1.0, is_lower_better)
    is_percent = 10 < middle <= 100 and max(positive) > _LARGEST_SMALL_SCALE
    if is_percent and not is_lower_better and sum(v > 100 for v in positive) <= len(values) / 5:
        return Scale(100.0)
    return Scale(None if values else 1.0, is_lower_better)
