"""Checks a whole tree: its settings, cards, versions and runs. It runs nothing that it reads."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchdb._cards import Card, find_cards
from benchdb._cards.datasets import WHAT_A_DATASET_IS
from benchdb._cards.lock import LOCK_FILE
from benchdb._core.annotations import read_annotations
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.grouping import grouped
from benchdb._core.prices import read_prices
from benchdb._core.records import Problem
from benchdb._core.settings import Settings, load_settings
from benchdb._execute.record.card_findings import card_findings
from benchdb._execute.record.findings import caught, finding, in_order, misspelt_keys
from benchdb._execute.record.freezing import freeze, version_findings
from benchdb._execute.record.languages import load_languages
from benchdb._execute.record.referenced_files import reference_findings
from benchdb._execute.record.run_findings import RunChecker, artifact_cap_bytes
from benchdb._execute.record.stack import load_stack_settings

_SETTINGS_KEYS = (
    *("format_version", "suite", "folders", "model_aliases", "ignored_arguments", "metrics"),
    *("max_scores", "lower_is_better", "tables", "prices", "stack", "artifact_cap_kb"),
    *("languages", "profiles", "sandbox", "hidden", "criteria"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class TreeReport:
    # Their paths are relative to the tree.
    findings: Sequence[Problem]
    cards: int = 0
    runs: int = 0
    frozen: Sequence[Card] = ()


def check_tree(root: Path, *, workspace: Path | None = None, freezes: bool = False) -> TreeReport:
    root = Path(os.path.realpath(root))
    try:
        settings = load_settings(root)
    except InputError as error:
        return TreeReport(findings=in_order([Problem.of(error)], root))
    findings = list(_settings_findings(settings))
    findings += read_annotations(root)[1]
    cards, errors = find_cards(root, settings)
    findings += map(Problem.of, errors)
    findings += _duplicate_ids(cards, settings.suite or root.name, root)
    for card in cards:
        findings += card_findings(card)
        findings += caught(reference_findings(card, root, workspace))
    findings += version_findings(root, settings, will_freeze=freezes)
    frozen = _freeze_valid_cards(cards, findings) if freezes else []
    runs = RunChecker(os.fspath(root), settings)
    findings += runs.findings()
    if not (cards or errors or runs.count or settings.root):
        has_files = any((root / "cards").glob("*"))
        remedy = WHAT_A_DATASET_IS if has_files else "Pass --root, or call `benchdb init`."
        raise BenchdbError(f"{root} has no cards or runs. {remedy}")
    return TreeReport(
        findings=in_order(findings, root),
        cards=len(cards) + len(errors),
        runs=runs.count,
        frozen=frozen,
    )


def _settings_findings(settings: Settings) -> Iterator[Problem]:
    yield from misspelt_keys(settings.fields, _SETTINGS_KEYS)
    yield from read_prices(settings)[1]
    for load in (load_stack_settings, load_languages, artifact_cap_bytes):
        try:
            load(settings)
        except InputError as error:
            yield Problem.of(error)


def _duplicate_ids(cards: Sequence[Card], default_suite: str, root: Path) -> Iterator[Problem]:
    groups = grouped(cards, lambda card: (card.suite or default_suite, card.id))
    for (suite, card_id), group in groups.items():
        for card in group if len(group) > 1 else ():
            other = next(each for each in group if each is not card).path.relative_to(root)
            message = (
                f"the id {card_id} is a duplicate: {other.as_posix()} has it too, in the suite "
                f"{suite}. Give one of them another id."
            )
            yield finding(card.path, card.fields.line("id"), message)


def _freeze_valid_cards(cards: Sequence[Card], findings: Sequence[Problem]) -> list[Card]:
    """A card with an error stays unfrozen, so that freezing cannot accept an unversioned edit."""
    faulty = {Path(found.path) for found in findings if found.severity == "error"}
    if any(path.name == LOCK_FILE for path in faulty):
        return []
    return freeze([card for card in cards if card.path not in faulty], cards)
