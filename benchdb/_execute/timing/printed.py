"""The numbers that timed commands print, and whether two commands' numbers agree."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from benchdb._core.text_tables import without_colour

_DIGITS = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?"
# Digits that end a word, as in float32, are part of a name.
_NUMBER = re.compile(rf"[-+]?(?<![\w.])(?:{_DIGITS}|(?:nan|inf|infinity)\b)", re.IGNORECASE)
_REPORT = re.compile(
    rf"""\b(warm_s|warm_seconds|recompiles)["']?\s*[=:]\s*({_DIGITS})""", re.IGNORECASE
)


def reported_figures(text: str) -> list[tuple[str, float]]:
    """Each warm_s and recompiles that a command states about itself."""
    return [
        ("recompiles" if name.lower() == "recompiles" else "warm_s", float(value))
        for name, value in _REPORT.findall(text)
    ]


def results(stdout: str) -> list[Decimal]:
    """Decimals, because floats would take two long integers for equal."""
    text = _REPORT.sub("", without_colour(stdout)).replace("−", "-")
    return [Decimal(number) for number in _NUMBER.findall(text)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Agreement:
    # None where neither command printed a number.
    agree: bool | None
    compared: int = 0
    max_difference: float | None = None
    max_relative_difference: float | None = None
    # Why there is no difference to state.
    reason: str | None = None


def compare_results(
    baseline: Sequence[Decimal], candidate: Sequence[Decimal], *, rtol: float, atol: float
) -> Agreement:
    """Compares the numbers in the order in which they were printed."""
    if not baseline and not candidate:
        return Agreement(agree=None, reason="neither command printed a number")
    if len(baseline) != len(candidate):
        reason = f"the baseline printed {len(baseline)} and the candidate {len(candidate)}"
        return Agreement(agree=False, reason=reason)
    absolute, relative = Decimal(repr(atol)), Decimal(repr(rtol))
    agree, largest, largest_share = True, Decimal(0), Decimal(0)
    for position, (old, new) in enumerate(zip(baseline, candidate, strict=True), start=1):
        if old == new:
            continue
        # Two NaNs land here too: neither is a result.
        if not (old.is_finite() and new.is_finite()):
            reason = f"number {position} is {old} from the baseline and {new} from the candidate"
            return Agreement(agree=False, reason=reason)
        difference, size = abs(old - new), max(abs(old), abs(new))
        agree = agree and difference <= max(absolute, relative * size)
        largest, largest_share = max(largest, difference), max(largest_share, difference / size)
    return Agreement(
        agree=agree,
        compared=len(baseline),
        max_difference=min(float(largest), sys.float_info.max),
        max_relative_difference=float(largest_share),
    )


def worst(agreements: Sequence[Agreement]) -> Agreement:
    """Of all repeats, one that disagrees if any does, with the largest difference."""
    return max(
        agreements,
        key=lambda each: (each.agree is False, each.reason is not None, each.max_difference or 0),
    )
