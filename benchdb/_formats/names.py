"""Names for what other tools leave without one of its own."""

from collections import Counter

from benchdb._core.credentials import without_credentials
from benchdb._formats.variants import digest

_LONGEST_WHOLE = 100
_START = 60


class Numbering(Counter[str]):
    def unique(self, name: str, form: str = "{} ({})") -> str:
        """The name at its first use, and after that with its number."""
        self[name] += 1
        return name if self[name] == 1 else form.format(name, self[name])


def shortened(text: str) -> str:
    """One line. The digest keeps apart two texts that start alike."""
    if len(text) <= _LONGEST_WHOLE and "\n" not in text:
        return text
    # A key that is cut in half would no longer be known by its shape.
    return f"{' '.join(without_credentials(text).split())[:_START]}… #{digest(text)[:8]}"
