"""Fills in as much of a rubric as the card's checks can, and leaves the rest to a judge."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchdb._cards import Card
from benchdb._execute.record.check_kinds import CheckTimedOut
from benchdb._execute.record.checks import Check
from benchdb._execute.record.folders import write_files
from benchdb._execute.record.score_sheet import blank_sheet, fill_checked_rows, row_checks
from benchdb._execute.record.scorecards import blank_evidence
from benchdb._execute.run.attempts import Attempt, CheckedRows, Grade, no_score
from benchdb._execute.run.sandbox import scratch_folder
from benchdb._formats.native.scores import load_score_sheet

_SHEET = "score.md"


@dataclass(frozen=True, slots=True, kw_only=True)
class RubricTask:
    """A card with a rubric, whose answer is the reply and the files that come with it."""

    card: Card
    checks: Sequence[Check]
    # No solution could show that judged rows can be earned.
    solution: None = None

    async def score(self, attempt: Attempt) -> Attempt:
        """Adds the sheet. An attempt that has failed already keeps a blank one, which counts 0."""
        if attempt.verdict.is_error:
            return attempt
        if self.card.kind == "weighted":
            if attempt.verdict.failure:
                return attempt
            files = {**attempt.files, "evidence.json": blank_evidence(self.card)}
            return replace(attempt, files=files, verdict=Grade(is_pending=True))
        attempt = replace(attempt, files={**attempt.files, _SHEET: blank_sheet(self.card)})
        if attempt.verdict.failure:
            return replace(attempt, verdict=replace(attempt.verdict, sheet=self._sheet(0)))
        try:
            return await asyncio.to_thread(self._checked, attempt)
        except CheckTimedOut as error:
            return replace(attempt, verdict=no_score("scorer_error", error.message))

    def _checked(self, attempt: Attempt) -> Attempt:
        """On the files as they are recorded, so that `benchdb score` finds the same later."""
        with scratch_folder() as scratch:
            path = scratch / "work" / _SHEET
            write_files(path.parent, attempt.files)
            fill_checked_rows(str(path), load_score_sheet(path).rows, self.card)
            awards = [row.points for row in load_score_sheet(path).rows]
            files = {**attempt.files, _SHEET: path.read_bytes()}
        sheet = self._sheet(round(math.fsum(filter(None, awards)), 9))
        verdict = Grade(sheet=sheet, is_pending=None in awards)
        return replace(attempt, files=files, verdict=verdict)

    def _sheet(self, points: float) -> CheckedRows:
        return CheckedRows(points, sum(row.max_points for row in self.card.rubric))


def load_rubric_task(card: Card) -> RubricTask:
    if card.kind == "weighted":
        # A broken rubric is refused before a model is paid.
        blank_evidence(card)
        return RubricTask(card=card, checks=())
    if not any(row.max_points for row in card.rubric):
        raise card.fields.error("id", "has a rubric with no points. Give its rows some.")
    return RubricTask(card=card, checks=list(row_checks(card).values()))


def no_answer() -> Grade:
    return Grade(failure="no_result", cause="there is no reply and no file")
