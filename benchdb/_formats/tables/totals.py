"""Holds the runs that were read against the totals that their file states."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from benchdb._core.wording import some
from benchdb._formats.tables import names
from benchdb._formats.tables.cells import Spelling
from benchdb._formats.tables.measuring import Measured

_OF_ANY_TOTAL = re.compile(
    r"avg|mean|average|overall|totals?|rate|pct|percent|%|scores?|summary|count|n|num|is"
)
_OF_A_VERDICT = frozenset({("pass",), ("accur",), ("acc",), ("corre",), ("succe",)})
# Their endings tell metrics apart.
_WHOLE = re.compile(r"^rouge|\d$")
_MOST_TOTALS = 500


def check_totals(
    totals: Sequence[tuple[str, Any]],
    fields: Mapping[str, Sequence[Any]],
    values: Mapping[str, Sequence[float | None]],
    main: Measured | None,
) -> tuple[list[str], list[str]]:
    """Sentences on the totals that the runs reproduce, and on those that they do not."""
    agreed, disagreements = [], []
    stated = list(_figures(totals[:_MOST_TOTALS]))
    for metric, column in values.items() if stated else ():
        subjects = {_subject(metric.replace(".", " "))}
        if main and metric == main.name and main.is_verdict:
            subjects |= _OF_A_VERDICT
        claims = [claim for claim in stated if _subject(claim[0]) in subjects]
        claims = [claim for claim in claims if any(subjects) or "score" in claim[0].lower()]
        sums = _sums(column, fields) if claims else {}
        # The total may be that of `recall_normalized`.
        alike = (_sums(held, fields) for name, held in values.items() if name.startswith(metric))
        every = [pair for one in alike for pair in one.values()] if claims else []
        if any(_agrees(*claim[1:], *one) for claim in claims for one in every):
            agreed.append(metric)
            continue
        is_result = main is None or metric == main.name or names.quality(metric)
        is_result = is_result and not names.CONDUCT.search(names.key_of(metric))
        # More of them are those of categories or of cases.
        if is_result and 0 < len(claims) <= 2 * len(sums):
            name, figure, _ = claims[0]
            system = max((one for one in sums if one in name), key=len)
            total, number = sums[system]
            disagreements.append(
                f"The file gives `{name}` as {figure:.4g}, but its {number:,} values of {metric} "
                f"have a mean of {total / number:.4g}. Check whether that leaves some cases out."
            )
    return [f"The file's own totals agree on {some(agreed)}."] if agreed else [], disagreements


def _figures(totals: Sequence[tuple[str, Any]]) -> Iterator[tuple[str, float, float]]:
    """Each with how far rounding may have moved it."""
    for name, cell in totals:
        with suppress(ValueError):
            mark = Spelling(has_decimal_commas=True).mark(cell)
            if mark.value is not None and mark.form == "number":
                whole = mark.maximum or 1
                decimals = len(f"{mark.value:.6f}".rstrip("0").partition(".")[2])
                is_rounded = decimals or whole == 100 or mark.value > 10
                slack = 0.51 * 10**-decimals if is_rounded else 0.005
                yield name, mark.value / whole, slack / whole


def _subject(name: str) -> tuple[str, ...]:
    """The same for `grounded` and `summary.grounding_rate`."""
    words = names.key_of(names.unwrapped(name).rpartition(".")[2]).split("_")
    kept = (word for word in words if not _OF_ANY_TOTAL.fullmatch(word))
    return tuple("pass" if w[:4] == "pass" else w if _WHOLE.search(w) else w[:5] for w in kept)


def _sums(
    column: Sequence[float | None], fields: Mapping[str, Sequence[Any]]
) -> dict[str, tuple[float, int]]:
    """The sum and number of the values of each system, and under "" those of all."""
    parts: defaultdict[str, list[float]] = defaultdict(list)
    named = (fields.get(name, ()) for name in ("model", "setup", "variant", "batch"))
    systems = [column for column in named if len(set(column)) > 1]
    for value, *system in zip(column, *systems, strict=True):
        for key in {"", " ".join(filter(None, system))} if value is not None else ():
            parts[key].append(value)
    return {key: (sum(part), len(part)) for key, part in parts.items()}


def _agrees(figure: float, slack: float, total: float, number: int) -> bool:
    mean = total / number
    # The cases may be rounded too.
    slack = max(slack, abs(figure) * 0.002)
    return any(abs(figure - one) <= slack for one in (mean, 100 * mean, mean / 100, total))
