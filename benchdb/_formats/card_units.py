"""Lets a unit depend on one card, so that a commit to another does not have it read again."""

from dataclasses import dataclass

from benchdb._formats.discovery import Unit


@dataclass(frozen=True, slots=True)
class CardUnit(Unit):
    """Its context covers only the card that its place suggests."""

    card: str = ""
    # Counts too, unless the unit turns out to hold runs of that card alone.
    wider_context: str = ""
