"""Cards: their files, their hashes, their lock and their history."""

from benchdb._cards.card import Card, load_card, parse_card
from benchdb._cards.rubric import Rubric, RubricRow, parse_rubric
from benchdb._cards.tree import find_card, find_cards

__all__ = [
    "Card",
    "Rubric",
    "RubricRow",
    "find_card",
    "find_cards",
    "load_card",
    "parse_card",
    "parse_rubric",
]
