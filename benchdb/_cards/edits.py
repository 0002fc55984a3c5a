"""How a card changed between its revisions."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchdb._cards.card import Card
from benchdb._cards.history import Revision


def successor(old: Card, cards: Sequence[Card]) -> Card | None:
    """Which of today's cards with its id an earlier one became, through moves and new suites."""
    candidates = [card for card in cards if card.path == old.path]
    candidates += [card for card in cards if card.suite == old.suite]
    candidates += cards if old.suite is None and len(cards) == 1 else []
    return next(iter(candidates), None)


@dataclass(frozen=True, slots=True)
class UnversionedEdit:
    """A label under which a card had more than one prompt or rubric."""

    label: str
    message: str


def unversioned_edits(card: Card | None, revisions: Sequence[Revision]) -> list[UnversionedEdit]:
    """From one card's revisions and its present file, which is None for a deleted card."""
    states = [(revision.card, f"commit {revision.commit[:7]}") for revision in revisions]
    if card is not None:
        states.append((card, "the uncommitted file"))
    by_label: dict[str, dict[str, tuple[Card, str]]] = {}
    for state, place in states:
        if state.label is not None:
            by_label.setdefault(state.label, {}).setdefault(state.card_hash, (state, place))
    edits = []
    for label, contents in by_label.items():
        if len(contents) == 1:
            continue
        (first, first_place), *later = contents.values()
        prompts = len({state.prompt_hash for state, _ in contents.values()})
        rubrics = len({state.rubric_hash for state, _ in contents.values()})
        part = "prompt" if rubrics == 1 else "rubric" if prompts == 1 else "prompt and rubric"
        message = (
            f"the {part} of {first.id} changed under version {label}: "
            f"it dates from {first_place}, and differs in {', '.join(p for _, p in later)}. "
            "Scores are kept apart. Raise `version` with every change of prompt or rubric."
        )
        edits.append(UnversionedEdit(label, message))
    return edits
