"""Validates a run folder, fills its checked rows, and stores its totals in meta.yaml."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchdb._cards import Card, RubricRow
from benchdb._cards.lock import parse_hash
from benchdb._cards.weighted.evidence import RefusedEvidence
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.reading.fields import Fields
from benchdb._core.records import Problem, Run
from benchdb._execute.record.findings import finding, has_errors
from benchdb._execute.record.judge_sheets import rows_to_judge, sheet_of, write_sheet
from benchdb._execute.record.recorded import RecordedRun, Trees
from benchdb._execute.record.score_sheet import differences, fill_checked_rows
from benchdb._execute.record.scorecards import card_for, has_evidence, score_evidence
from benchdb._formats.native.meta import recorded_judge, recorded_status
from benchdb._formats.native.sheets import (
    has_judged,
    is_same_judge,
    load_further_sheet,
    load_score_sheet,
    total,
)


@dataclass(frozen=True, slots=True)
class Scoring:
    """A run as ingest reads it, or a weighted card's scorecard; neither where errors were found."""

    findings: Sequence[Problem] = ()
    run: Run | None = None
    scorecard: dict[str, Any] | None = None


class Scorer:
    def __init__(self, root: Path | None, *, card: str | None, judge: str | None) -> None:
        """With no root, a run is scored against the tree that it lies in."""
        self._trees = Trees(root)
        self._card = card
        self._judge = " ".join((judge or "").split()) or None

    def score(self, folder: Path) -> Scoring:
        recorded = self._trees.open(folder)
        has_meta = any(name.lower() in ("meta.yaml", "meta.yml") for name in recorded.listing.files)
        if not has_meta and not has_evidence(folder):
            raise BenchdbError(f"{folder} has no meta.yaml or evidence.json. Name a run's folder.")
        try:
            if not has_meta:
                scoring = self._weighted(recorded, self._card)
                return self._without_judge(scoring, recorded.folder, "evidence.json")
            return self._recorded(recorded)
        except RefusedEvidence as error:
            return Scoring([finding(error.path, None, fault) for fault in error.faults])
        except InputError as error:
            return Scoring([Problem.of(error)])

    def _without_judge(self, scoring: Scoring, folder: str, file: str) -> Scoring:
        message = f"--judge was not recorded for this kind of run. Give `judge` in its {file}."
        unused = [finding(folder, None, message, "warning")] if self._judge else []
        return replace(scoring, findings=[*scoring.findings, *unused])

    def _weighted(self, recorded: RecordedRun, card: Card | str | None) -> Scoring:
        root = Path(recorded.project.root)
        return Scoring(scorecard=score_evidence(Path(recorded.folder), card=card, root=root))

    def _weighted_card(self, recorded: RecordedRun) -> Card:
        """The version that the run was opened with, so that editing a card relabels no run."""
        meta = recorded.meta
        card = card_for(Path(recorded.folder), self._card, Path(recorded.project.root))
        card_hash, label = meta.parsed(parse_hash, "card_hash"), recorded.card_and_label[1]
        if card.card_hash == card_hash or (card_hash is None and label in (None, card.label)):
            return card
        if recorded.card:
            return recorded.card
        message = (
            f"names a version of {card.id} that is not in this tree or its history. To score it by "
            f"today's card, delete `card_hash` and set `prompt_version: {card.label}`."
        )
        raise InputError(meta.path, message, meta.line("card_hash") or meta.line("benchmark"))

    def _recorded(self, recorded: RecordedRun) -> Scoring:
        files, meta = recorded.files, recorded.meta
        if recorded_status(meta) == "error":
            return _as_ingested(recorded)
        owner = recorded_judge(meta)
        is_anothers = bool(self._judge and owner and not is_same_judge(owner, self._judge))
        if not files.score_md and has_evidence(Path(files.folder)):
            if is_anothers:
                message = f"names {owner} as its judge. Open a new run for another's evidence."
                raise meta.error("judge", message)
            scoring = self._weighted(recorded, self._weighted_card(recorded))
            recorded.complete({"judge": self._judge} if self._judge else {})
            return scoring
        if self._card is not None:
            raise BenchdbError("--card is for evidence.json. A run's meta.yaml names its card.")
        if not files.score_md:
            scoring = _as_ingested(recorded)
            if scoring.run is not None and scoring.run.status == "pending":
                message = "has nothing to score it by. Add score.md, as `benchdb new-run` does."
                raise InputError(files.meta, message)
            return self._without_judge(scoring, files.folder, "meta.yaml")
        findings = list(apply_card(files.score_md, recorded))
        if has_errors(findings):
            return Scoring(findings)
        rows = load_score_sheet(files.score_md).rows
        if self._judge and (sheet_of(files, self._judge) or (is_anothers and has_judged(rows))):
            scoring = _second_opinion(recorded, rows, self._judge)
        else:
            scoring = self._main_sheet(recorded, files.score_md, rows)
        return replace(scoring, findings=[*findings, *scoring.findings])

    def _main_sheet(self, recorded: RecordedRun, path: str, rows: Sequence[RubricRow]) -> Scoring:
        findings = list(_gaps(path, rows))
        if has_errors(findings):
            is_left_to_others = not self._judge and not has_judged(rows)
            scoring = _as_ingested(recorded) if is_left_to_others else Scoring()
            if scoring.run and scoring.run.judgements and scoring.run.status == "scored":
                recorded.complete({})
                return scoring
            return Scoring(findings)
        run, _ = recorded.read()
        totals: dict[str, Any] = {kind: points_of(run, kind) for kind in ("machine", "judged")}
        totals |= {"total": run.points, **({"judge": self._judge} if self._judge else {})}
        recorded.complete({"score": totals})
        run, problems = recorded.read()
        if lacks_judge(run):
            findings.append(replace(no_judge(recorded.meta), severity="warning"))
        return Scoring([*findings, *problems], run)


def _second_opinion(recorded: RecordedRun, rows: Sequence[RubricRow], judge: str) -> Scoring:
    """Never touches score.md's awards, or the name that they stand under."""
    path = sheet_of(recorded.files, judge)
    if path is None:
        blank = [row._replace(points=None, evidence=None) for row in rows_to_judge(rows)]
        path = write_sheet(recorded.files, judge, blank)
        message = (
            f"is a blank sheet for a second opinion, as score.md is by "
            f"{recorded_judge(recorded.meta)}. Fill it in, and call this again. "
            "To correct that name instead, delete this sheet and edit `judge` in meta.yaml."
        )
        return Scoring([finding(path, None, message)])
    open_rows = {row.name for row in rows_to_judge(rows)}
    findings = list(_gaps(path, (r for r in load_further_sheet(path).rows if r.name in open_rows)))
    run, problems = recorded.read()
    findings += (replace(one, severity="error") if one.path == path else one for one in problems)
    if has_errors(findings):
        return Scoring(findings)
    recorded.complete({})
    return Scoring(findings, run)


def points_of(run: Run, kind: str) -> float:
    return total(row.points or 0 for row in run.criteria if row.kind == kind)


def lacks_judge(run: Run) -> bool:
    judged = (row for row in run.criteria if row.kind == "judged")
    return run.judge is None and any(row.points is not None for row in judged)


def no_judge(meta: Fields) -> Problem:
    message = "names no judge for its judged rows. Call `benchdb score` on it with --judge NAME."
    return finding(meta.path, meta.line("score"), message)


def _as_ingested(recorded: RecordedRun) -> Scoring:
    run, problems = recorded.read()
    return Scoring(problems, run)


def apply_card(path: str, recorded: RecordedRun) -> Iterator[Problem]:
    """Holds score.md to the card's rubric, and fills the rows that have checks."""
    rows = load_score_sheet(path).rows
    if recorded.card is None:
        yield from _without_card(path, rows, recorded)
    else:
        errors = list(differences(path, rows, recorded.card))
        yield from errors or fill_checked_rows(path, rows, recorded.card)


def _gaps(path: str, rows: Iterable[RubricRow]) -> Iterator[Problem]:
    for row in rows:
        if row.points is None:
            message = f"{row.name} has no award. Give it from 0 to {row.max_points:g}."
            yield finding(path, row.line, message)
        elif row.evidence is None:
            message = f"{row.name} has no evidence. Cite a file, a quotation or a number."
            yield finding(path, row.line, message, "warning")


def _without_card(path: str, rows: Sequence[RubricRow], recorded: RecordedRun) -> Iterator[Problem]:
    """Says why the run's version is lost. Today's checks must not award its points."""
    meta = recorded.meta
    card_id, label = recorded.card_and_label
    edited = [card for card in recorded.project.cards if (card.id, card.label) == (card_id, label)]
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
