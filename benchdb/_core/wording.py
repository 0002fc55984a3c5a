"""Numbers and names as sentences and tables show them."""

from collections.abc import Iterable
from decimal import Decimal

from benchdb._core.systems import system_name

_NAMES_SHOWN = 5
_LONGEST_FAULT = 300


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[str]) -> str:
    """The first few, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _NAMES_SHOWN
    separator = "; " if any("," in name for name in distinct) else ", "
    return separator.join(distinct[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def short_names(systems: Iterable[tuple[str, str, str]]) -> list[str]:
    """For a sentence: each model, harness and setup, without a harness or setup that all share."""
    listed = list(systems)
    harnesses, setups = (len({one[part] for one in listed}) for part in (1, 2))
    return [
        system_name(model, harness if harnesses > 1 else "", setup if setups > 1 else "")
        if model
        else system_name(model, harness, setup)
        for model, harness, setup in listed
    ]


def last_words(stderr: str) -> str | None:
    """The last line of standard error, which usually names the fault."""
    lines = stderr.strip().splitlines()
    return lines[-1].strip()[:_LONGEST_FAULT] if lines else None


def percent(points: float | None, max_points: float | None) -> float | None:
    """A score as commands print it and meta.yaml holds it."""
    return round(100 * points / max_points, 2) if points is not None and max_points else None


def signed(points: float) -> str:
    return f"{points:+.1f}" if round(points, 1) else "0.0"


def p_text(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.2g}"


def dollars(amount: float) -> str:
    """Cents, or two digits that mean something where a run costs less."""
    if amount == 0 or amount >= 0.1:
        return f"${amount:,.2f}"
    return f"${amount:.3f}" if amount >= 0.01 else f"${Decimal(f'{amount:.2g}'):f}"
