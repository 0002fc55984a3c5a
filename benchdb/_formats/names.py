"""Names for what other tools know only by its text, such as a question or a prompt."""

from benchdb._core.credentials import without_credentials
from benchdb._formats.variants import digest

_LONGEST_WHOLE = 100
_START = 60


def shortened(text: str) -> str:
    """One line. The digest keeps apart two texts that start alike."""
    if len(text) <= _LONGEST_WHOLE and "\n" not in text:
        return text
    # A key that is cut in half would no longer be known by its shape.
    return f"{' '.join(without_credentials(text).split())[:_START]}… #{digest(text)[:8]}"
