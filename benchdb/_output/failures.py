"""Causes of failure as sentences and tables."""

from benchdb._analysis.failures.moves import CauseMove
from benchdb._core.wording import count


def move_sentence(move: CauseMove) -> str:
    """Such as "64 new failures: undefined variable: show"."""
    if move.kind == "new":
        return f"{count(move.after, 'new failure')}: {move.cause}"
    if move.kind == "gone":
        return f"{count(move.before, 'failure')} went away: {move.cause}"
    earlier = f"{move.before:,}"
    if move.runs_before != move.runs_after:
        return (
            f"{count(move.after, 'failure')} in {move.runs_after:,} runs, "
            f"up from {earlier} in {move.runs_before:,}: {move.cause}"
        )
    return f"{count(move.after, 'failure')}, up from {earlier}: {move.cause}"
