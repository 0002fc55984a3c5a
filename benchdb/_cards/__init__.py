"""Cards: their files, their hashes, their lock and their history."""

from benchdb._cards.card import Card, load_card, parse_card
from benchdb._cards.history import CardHistory
from benchdb._cards.lock import LOCK_FILE, LockEntry, load_lock, lock_path
from benchdb._cards.rubric import Rubric, RubricRow, parse_rubric
from benchdb._cards.tree import card_files, find_card, find_cards

__all__ = [
    "LOCK_FILE",
    "Card",
    "CardHistory",
    "LockEntry",
    "Rubric",
    "RubricRow",
    "card_files",
    "find_card",
    "find_cards",
    "load_card",
    "load_lock",
    "lock_path",
    "parse_card",
    "parse_rubric",
]
