"""Validates a run folder, fills its checked rows, and stores its totals in meta.yaml."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchdb._cards import Card, RubricRow
from benchdb._cards.lock import parse_hash
from benchdb._cards.project import Project
from benchdb._cards.weighted.evidence import RefusedEvidence
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.folders import Scope, list_folder
from benchdb._core.reading.fields import Fields, load_yaml, parse_yaml
from benchdb._core.reading.files import FilePath, read_text
from benchdb._core.reading.values import version_label
from benchdb._core.records import Problem, Run
from benchdb._core.settings import find_settings, load_settings
from benchdb._formats.native.folder import RunFiles, unit_files
from benchdb._formats.native.meta import recorded_commit, recorded_status
from benchdb._formats.native.run import read_run
from benchdb._formats.native.scores import load_score_sheet
from benchdb._record.findings import finding, from_error, has_errors
from benchdb._record.folders import write_edited
from benchdb._record.score_sheet import differences, fill_checked_rows
from benchdb._record.scorecards import card_for, has_evidence, score_evidence
from benchdb._record.yaml_text import edit_yaml


@dataclass(frozen=True, slots=True)
class Scoring:
    """A run as ingest reads it, or a weighted card's scorecard; neither where errors were found."""

    findings: Sequence[Problem] = ()
    run: Run | None = None
    scorecard: dict[str, Any] | None = None


class Scorer:
    """Reads each tree's cards and history once, however many runs it scores."""

    def __init__(self, root: Path | None, *, card: str | None, judge: str | None) -> None:
        """With no root, a run is scored against the tree that it lies in."""
        self._root = root
        self._card = card
        self._judge = (judge or "").strip() or None
        self._cache: dict[Any, Any] = {}
        self._projects: dict[str, Project] = {}

    def score(self, folder: Path) -> Scoring:
        path = os.path.realpath(folder)
        root = self._root or _tree_of(path)
        source = os.path.realpath(root)
        scope = Scope(source, load_settings(source), cache=self._cache)
        listing = list_folder(path, Scope(path, scope.settings))
        has_meta = any(name.lower() in ("meta.yaml", "meta.yml") for name in listing.files)
        if not has_meta and not has_evidence(folder):
            raise BenchdbError(f"{folder} has no meta.yaml or evidence.json. Name a run's folder.")
        project = self._projects.setdefault(source, Project(source, scope.settings))
        try:
            if not has_meta:
                scoring = self._weighted(path, self._card, project)
                return self._without_judge(scoring, path, "evidence.json")
            return self._recorded(RunFiles.of(path, unit_files(listing)), scope, project)
        except RefusedEvidence as error:
            return Scoring([finding(error.path, None, fault) for fault in error.faults])
        except InputError as error:
            return Scoring([from_error(error)])

    def _without_judge(self, scoring: Scoring, folder: str, file: str) -> Scoring:
        message = f"--judge was not recorded for this kind of run. Give `judge` in its {file}."
        unused = [finding(folder, None, message, "warning")] if self._judge else []
        return replace(scoring, findings=[*scoring.findings, *unused])

    def _weighted(self, folder: str, card: Card | str | None, project: Project) -> Scoring:
        return Scoring(scorecard=score_evidence(Path(folder), card=card, root=Path(project.root)))

    def _weighted_card(self, folder: str, meta: Fields, project: Project) -> Card:
        """The version that the run was opened with, so that editing a card relabels no run."""
        card = card_for(Path(folder), self._card, Path(project.root))
        card_hash, label = meta.parsed(parse_hash, "card_hash"), _card_and_label(meta)[1]
        if card.card_hash == card_hash or (card_hash is None and label in (None, card.label)):
            return card
        if earlier := card_as_run(meta, project):
            return earlier
        message = (
            f"names a version of {card.id} that is not in this tree or its history. To score it by "
            f"today's card, delete `card_hash` and set `prompt_version: {card.label}`."
        )
        raise InputError(meta.path, message, meta.line("card_hash") or meta.line("benchmark"))

    def _recorded(self, files: RunFiles, scope: Scope, project: Project) -> Scoring:
        meta = load_yaml(files.meta)
        meta.refuse_later_format()
        if recorded_status(meta) == "error":
            return _as_ingested(files, scope)
        if not files.score_md and has_evidence(Path(files.folder)):
            card = self._weighted_card(files.folder, meta, project)
            scoring = self._weighted(files.folder, card, project)
            _complete(meta, {"judge": self._judge} if self._judge else {})
            return scoring
        if self._card is not None:
            raise BenchdbError("--card is for evidence.json. A run's meta.yaml names its card.")
        if not files.score_md:
            scoring = _as_ingested(files, scope)
            if scoring.run is not None and scoring.run.status == "pending":
                message = "has nothing to score it by. Add score.md, as `benchdb new-run` does."
                raise InputError(files.meta, message)
            return self._without_judge(scoring, files.folder, "meta.yaml")
        findings = list(_complete_sheet(files.score_md, meta, project))
        if has_errors(findings):
            return Scoring(findings)
        run = _as_ingested(files, scope).run
        assert run is not None
        _complete(meta, {"score": self._totals(run)})
        scoring = _as_ingested(files, scope)
        assert scoring.run is not None
        if lacks_judge(scoring.run):
            findings.append(replace(no_judge(meta), severity="warning"))
        return Scoring([*findings, *scoring.findings], scoring.run)

    def _totals(self, run: Run) -> dict[str, Any]:
        totals: dict[str, Any] = {kind: points_of(run, kind) for kind in ("machine", "judged")}
        return {**totals, "total": run.points, **({"judge": self._judge} if self._judge else {})}


def _tree_of(folder: str) -> FilePath:
    """The current folder stands in for a folder that lies in no tree."""
    return Scope(".", find_settings(folder)).project(folder)


def points_of(run: Run, kind: str) -> float:
    return round(math.fsum(row.points or 0 for row in run.criteria if row.kind == kind), 9)


def lacks_judge(run: Run) -> bool:
    return run.judge is None and any(row.kind == "judged" for row in run.criteria)


def no_judge(meta: Fields) -> Problem:
    message = "names no judge for its judged rows. Call `benchdb score` on it with --judge NAME."
    return finding(meta.path, meta.line("score"), message)


def _as_ingested(files: RunFiles, scope: Scope) -> Scoring:
    records = list(read_run(files, scope))
    [run] = (record for record in records if isinstance(record, Run))
    return Scoring([record for record in records if isinstance(record, Problem)], run)


def _complete_sheet(path: str, meta: Fields, project: Project) -> Iterator[Problem]:
    rows = load_score_sheet(path).rows
    card = card_as_run(meta, project)
    if card is None:
        yield from _without_card(path, rows, meta, project)
    else:
        if errors := list(differences(path, rows, card)):
            yield from errors
            return
        yield from fill_checked_rows(path, rows, card)
    for row in load_score_sheet(path).rows:
        if row.points is None:
            message = f"{row.name} has no award. Give it from 0 to {row.max_points:g}."
            yield finding(path, row.line, message)
        elif row.evidence is None:
            message = f"{row.name} has no evidence. Cite a file, a quotation or a number."
            yield finding(path, row.line, message, "warning")


def _without_card(
    path: str, rows: Sequence[RubricRow], meta: Fields, project: Project
) -> Iterator[Problem]:
    """Says why the run's version is lost. Today's checks must not award its points."""
    card_id, label = _card_and_label(meta)
    edited = [card for card in project.cards if (card.id, card.label) == (card_id, label)]
    if edited:
        message = (
            f"has another hash than version {label} of {card_id} has now, so no check was run. "
            "Undo the edit to the card or to `card_hash`, or award each row yourself."
        )
        yield finding(meta.path, meta.line("card_hash"), message, "warning")
        yield from (
            replace(each, severity="warning") for each in differences(path, rows, edited[0])
        )
    else:
        message = (
            "names a card version that is not in this tree or its history, so its rows were "
            "neither compared nor checked. Call `benchdb check` for broken cards, or pass --root."
        )
        yield finding(meta.path, meta.line("benchmark"), message, "warning")


def _card_and_label(meta: Fields) -> tuple[str, str | None]:
    label = version_label(meta.parsed(str, "prompt_version", "card_version", "version"))
    return meta.text("benchmark", "card") or Path(meta.path).parents[1].name, label


def card_as_run(meta: Fields, project: Project) -> Card | None:
    """The version that the run was made with, which the card's file may no longer hold."""
    card_id, label = _card_and_label(meta)
    card_hash = meta.parsed(parse_hash, "card_hash")
    suite = meta.text("suite")
    current = [card for card in project.cards if card.id == card_id]
    if len(current) > 1:
        current = [card for card in current if card.suite == suite]
    if card_hash is not None:
        earlier = (revision.card for revision in project.history.revisions)
        return next((card for card in (*current, *earlier) if card.card_hash == card_hash), None)
    then = project.card_at(recorded_commit(meta), card_id, suite)
    earlier = (each.card for each in project.history.revisions if each.card.id == card_id)
    candidates = [*filter(None, [then]), *current, *earlier]
    return next((card for card in candidates if label in (None, card.label)), None)


def _complete(meta: Fields, changes: dict[str, Any]) -> None:
    """`failed` stays: it says how the run ended, and such a run is scored too."""
    if recorded_status(meta) in (None, "pending"):
        changes = {"status": "complete", **changes}
    text = edit_yaml(read_text(meta.path), meta.path, changes)
    if parse_yaml(text, meta.path).to_data(as_typed=False) != meta.to_data(as_typed=False):
        write_edited(Path(meta.path), text)
