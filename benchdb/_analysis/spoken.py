"""What sentences and pages call the metrics whose names are benchdb's own columns."""

_SPOKEN = {
    "cost_usd": "cost",
    "duration_s": "time",
    "tokens_in": "input tokens",
    "tokens_out": "output tokens",
    "score": "score",
}


def spoken(metric: str, *, is_first: bool = False) -> str:
    """A user's own name is left as it is, even at the start of a sentence."""
    name = _SPOKEN.get(metric)
    return metric if name is None else name.capitalize() if is_first else name
