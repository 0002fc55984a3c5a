"""Scores a folder's evidence.json against a weighted card, and writes its scorecard."""

import json
from pathlib import Path
from typing import Any

from benchdb._cards import Card, find_card, find_cards
from benchdb._cards.weighted.evidence import blank_sections
from benchdb._cards.weighted.loading import load_rubric
from benchdb._cards.weighted.rubric import WeightedRubric
from benchdb._cards.weighted.scorecard import FORMAT_NAME, FORMAT_VERSION, build_scorecard
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.reading.fields import Fields, load_json, load_yaml
from benchdb._core.writing import write_edited
from benchdb._formats.scorecard import files
from benchdb._formats.scorecard.files import read_subject
from benchdb._formats.scorecard.review import REVIEW_ID, review_card


def has_evidence(folder: Path) -> bool:
    return files.find_file(folder, files.EVIDENCE) is not None


def score_evidence(folder: Path, *, card: Card | str | None, root: Path) -> dict[str, Any]:
    """Writes the scorecard and returns it. As text, card is an id or a path."""
    path = files.find_file(folder, files.EVIDENCE)
    if path is None:
        raise BenchdbError(f"{folder} has no {files.EVIDENCE}. Name the folder that holds it.")
    content = files.load_evidence(path)
    # What ingest would refuse, such as an ambiguous date, is refused now.
    read_subject(load_json(path))
    chosen = card if isinstance(card, Card) else card_for(folder, card, root)
    identity = {
        "id": chosen.id,
        "version": chosen.label,
        "suite": chosen.suite,
        "card_hash": chosen.card_hash,
    }
    scorecard = build_scorecard(rubric_of(chosen), content, path, identity)
    target = Path(files.find_file(folder, files.SCORECARD) or folder / files.SCORECARD)
    if (earlier := _earlier_scorecard(folder)) and earlier.get("format") != FORMAT_NAME:
        remedy = f"Move it, say to {files.RESULTS}/, and score again."
        raise InputError(target, f"was written by another tool, and would be lost. {remedy}")
    earlier.refuse_later_format(FORMAT_VERSION)
    write_json(target, scorecard)
    return scorecard


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_edited(path, _as_text(content))


def _as_text(content: dict[str, Any]) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def blank_evidence(card: Card) -> str:
    header = {"card": card.id, "card_version": card.label, "suite": card.suite}
    about = dict.fromkeys(("branch", "subject", "date", "judge"))
    return _as_text(header | about | blank_sections(rubric_of(card)))


def rubric_of(card: Card) -> WeightedRubric:
    rubric = load_rubric(card.fields)
    if rubric is None:
        raise BenchdbError(f"The card {card.id} has no `weighted` rubric. Name one that has.")
    return rubric


def card_for(folder: Path, chosen: str | None, root: Path) -> Card:
    """The chosen card, else the one that the folder's own files name."""
    meta = files.find_file(folder, "meta.yaml") or files.find_file(folder, "meta.yml")
    recorded = load_yaml(meta).text("benchmark", "card") if meta else None
    name = chosen or recorded or _named_in_files(folder)
    if name is None:
        raise BenchdbError(
            f"{folder} does not say which card scores it. "
            f"Give its id or path with --card, such as --card {REVIEW_ID}."
        )
    if name == REVIEW_ID and not _has_own_review(root):
        card = review_card()
    else:
        card = find_card(root, name)
    if recorded not in (None, card.id):
        raise BenchdbError(f"{folder} is a run of {recorded}, not of {card.id}. Leave out --card.")
    return card


def _has_own_review(root: Path) -> bool:
    """A broken copy counts too: the shipped card must not quietly stand in for it."""
    cards, errors = find_cards(root)
    names = [card.id for card in cards] + [Path(error.path).stem for error in errors]
    return REVIEW_ID in names


def _named_in_files(folder: Path) -> str | None:
    evidence = files.find_file(folder, files.EVIDENCE)
    if evidence and (name := load_json(evidence).text("card")):
        return name
    earlier = _earlier_scorecard(folder)
    return earlier.section("card").text("id") if earlier.is_section("card") else None


def _earlier_scorecard(folder: Path) -> Fields:
    """Empty where there is none, or a damaged one, which scoring again mends."""
    path = files.find_file(folder, files.SCORECARD)
    try:
        return load_json(path) if path else Fields()
    except InputError:
        return Fields()
