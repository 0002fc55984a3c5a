"""Judges run folders with one profile. Each award is saved at once, so a call can be resumed."""

import asyncio
import datetime as dt
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchdb._cards import Card, RubricRow
from benchdb._core.errors import InputError
from benchdb._core.prices import price_on
from benchdb._core.records import Run
from benchdb._core.settings import load_settings
from benchdb._core.wording import percent
from benchdb._core.writing import write_atomically
from benchdb._execute.concurrency import work_through
from benchdb._execute.judge.client import JudgeClient, RefusedAnswerError
from benchdb._execute.judge.review import review
from benchdb._execute.judge.shown_run import REVIEW_FILE, ShownRun, UnjudgeableError
from benchdb._execute.judge.verdicts import awarded, prompt_hash
from benchdb._execute.record.judge_sheets import rows_to_judge, sheet_of, write_sheet
from benchdb._execute.record.recorded import RecordedRun, Trees
from benchdb._execute.record.totals import apply_card
from benchdb._execute.run.answers import EndpointError, served_model
from benchdb._execute.run.endpoints import Endpoint
from benchdb._execute.run.profiles import Profile
from benchdb._formats.native.meta import recorded_judge
from benchdb._formats.native.sheets import (
    Sheet,
    has_judged,
    is_same_judge,
    load_further_sheet,
    load_score_sheet,
)


@dataclass(slots=True)
class JudgedRun:
    folder: Path
    judge: str
    # As ingest reads it afterwards; None where it cannot be read.
    run: Run | None = None
    # Of this call's requests. None where the judge has no price.
    cost_usd: float | None = 0
    # Why a row or the review is still open.
    faults: list[str] = field(default_factory=list)
    # Why there was nothing to award.
    skipped: str | None = None
    is_reviewed: bool = False

    @property
    def score(self) -> float | None:
        """This judge's, which need not be the run's."""
        every = self.run.judgements if self.run else ()
        own = next((one for one in every if is_same_judge(one.judge, self.judge)), None)
        return percent(own.points, own.max_points) if own else None


class Judge:
    def __init__(
        self,
        root: Path,
        profile: Profile,
        *,
        tell: Callable[[str], None],
        reviews: bool = False,
        name: str | None = None,
    ) -> None:
        """Raises BenchdbError where the profile's key is not set."""
        self.name = " ".join((name or "").split()) or profile.model
        self._trees = Trees(root)
        # Ingest prices a run from benchdb.yml's table, but never a judge's requests.
        listed = price_on(dt.datetime.now(dt.UTC).date(), profile.model, load_settings(root))
        self._endpoint = Endpoint(replace(profile, price=profile.price or listed), profile.key())
        self._tell = tell
        self._reviews = reviews
        self._fatal_errors: list[EndpointError] = []

    def client(self) -> JudgeClient:
        """Each counts its own tokens and cost."""
        return JudgeClient(self._endpoint, self._tell, self._fatal_errors)

    def judge_all(self, folders: Sequence[Path], at_once: int) -> list[JudgedRun]:
        return asyncio.run(work_through(folders, self.judge, at_once))

    async def judge(self, folder: Path) -> JudgedRun:
        outcome = JudgedRun(folder, self.name)
        recorded = self._trees.open(folder)
        clients = self.client(), self.client()
        with self._noting_faults(outcome):
            outcome.run, problems = recorded.read()
            transcripts = recorded.files.transcripts
            if unread := next((one for one in problems if one.path in transcripts), None):
                raise UnjudgeableError(
                    f"{os.path.basename(unread.path)} {unread.message.split('. ')[0]}"
                )
            if outcome.run.status == "error" or outcome.run.is_oracle:
                outcome.skipped = "an oracle ran it" if outcome.run.is_oracle else "it is an error"
                return outcome
            await self._award(recorded, outcome.run, clients[0], outcome)
            names = {artifact.name.lower() for artifact in outcome.run.artifacts}
            if self._reviews and outcome.run.steps and REVIEW_FILE not in names:
                await self._review(recorded, outcome.run, clients[1], outcome)
        costs = [client.usage()["cost_usd"] for client in clients]
        outcome.cost_usd = None if None in costs else round(sum(costs), 10)
        if outcome.run is not None and (outcome.run.status == "pending" or clients[0].replies):
            with self._noting_faults(outcome):
                outcome.run, _ = recorded.read()
                if outcome.run.status == "scored":
                    recorded.complete({})
        if outcome.faults or (outcome.score is not None and not outcome.skipped):
            said = "; ".join(outcome.faults) or f"{self.name} gives {outcome.score:g}"
            self._tell(f"{'/'.join(Path(recorded.folder).parts[-2:])}: {said}")
        return outcome

    @contextmanager
    def _noting_faults(self, outcome: JudgedRun) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            place = os.path.basename(error.path) + (f":{error.line}" if error.line else "")
            outcome.faults.append(f"{place}: {error.message}")
        except UnjudgeableError as error:
            outcome.faults.append(str(error))
        except EndpointError as error:
            outcome.faults.append(f"the judge gave no answer: {error}")

    async def _award(
        self, recorded: RecordedRun, run: Run, client: JudgeClient, outcome: JudgedRun
    ) -> None:
        files = recorded.files
        if files.score_md is None:
            outcome.skipped = "it has no score.md"
            return
        if run.status == "scored" and all(row.points is None for row in run.criteria):
            outcome.skipped = "it failed, and counts as 0"
            return
        card = _card_of(recorded)
        if run.status == "pending":
            for found in apply_card(files.score_md, recorded):
                if found.severity == "error":
                    raise InputError(found.path, found.message, found.line)
        main = load_score_sheet(files.score_md).rows
        path = sheet_of(files, self.name)
        sheet = load_further_sheet(path) if path else None
        outcome.skipped = self._why_not(recorded, main, sheet)
        if outcome.skipped:
            return
        # The card's own words, whatever was typed into score.md.
        wording = {row.name: row.description for row in card.rubric}
        rows = {
            row.name: row._replace(points=None, evidence=None, description=wording.get(row.name))
            for row in rows_to_judge(main)
        }
        shown = ShownRun(_redacted(run), card.prompt, " ".join(map(str, wording.values())))
        # One judgement comes from one setup, so a changed judge starts its open sheet again.
        resumed = sheet if sheet and self._is_own_setup(sheet) else None
        for row in resumed.rows if resumed else ():
            if row.name in rows and row.points is not None:
                rows[row.name] = row
        for name, row in rows.items():
            if row.points is not None:
                continue
            try:
                rows[name] = await awarded(row, shown, client)
            except RefusedAnswerError as error:
                rows[name] = row._replace(evidence=f"Left open: {error}.")
                outcome.faults.append(f"{name} is left open: {error}")
            finally:
                if client.replies:
                    details = await self._details(client, sheet, resumed)
                    write_sheet(recorded.files, self.name, list(rows.values()), details)

    def _why_not(
        self, recorded: RecordedRun, main: Sequence[RubricRow], sheet: Sheet | None
    ) -> str | None:
        wanted = {row.name for row in rows_to_judge(main)}
        if not wanted:
            return "it has no row to judge"
        if has_judged(main) and is_same_judge(recorded_judge(recorded.meta), self.name):
            return f"score.md is by {self.name}; pass --name to judge it again"
        if sheet is None:
            return None
        if wanted <= {row.name for row in sheet.rows if row.points is not None}:
            remedy = "" if self._is_own_setup(sheet) else " with another setup; pass --name"
            return f"{self.name} has judged it{remedy}"
        if "setup" not in sheet.details:
            message = "was not written by `benchdb judge`, and stays as it is. Pass --name."
            raise InputError(sheet.path, message)
        return None

    def setup(self) -> dict[str, str]:
        settings = self._endpoint.profile.request_settings()
        spelled = " ".join(f"{name}={value}" for name, value in settings.items())
        return {"settings": spelled or "default", "prompt": prompt_hash()}

    def _is_own_setup(self, sheet: Sheet) -> bool:
        setup = _setup_of(sheet)
        is_same_model = str(sheet.details.get("model")) == self._endpoint.profile.model
        return is_same_model and self.setup().items() <= setup.items()

    async def _details(
        self, client: JudgeClient, earlier: Sheet | None, resumed: Sheet | None
    ) -> dict[str, Any]:
        profile = self._endpoint.profile
        served = served_model(client.replies).get("served_model", profile.model)
        digest = (await self._endpoint.versions()).get("model_digest")
        models = {f"{served}@{digest}" if digest else served}
        models |= set(_setup_of(resumed).get("model", "").split(" + ")) if resumed else set()
        return {
            "model": profile.model,
            "setup": {"model": " + ".join(sorted(filter(None, models))), **self.setup()},
            "judged_at": dt.datetime.now(dt.UTC).isoformat(timespec="seconds"),
            **client.usage(earlier.details if earlier else None),
        }

    async def _review(
        self, recorded: RecordedRun, run: Run, client: JudgeClient, outcome: JudgedRun
    ) -> None:
        task = recorded.card.prompt if recorded.card else "(as the run shows it)"
        try:
            account = await review(ShownRun(_redacted(run), task), client)
        except RefusedAnswerError as error:
            outcome.faults.append(f"no review was written: {error}")
        else:
            write_atomically(Path(recorded.folder, REVIEW_FILE), account)
            outcome.is_reviewed = True


def _redacted(run: Run) -> Run:
    # Imported late: it brings all of ingest, and most calls of `benchdb run` have no judge.
    from benchdb._ingest.redaction import redacted

    return redacted(run)


def _setup_of(sheet: Sheet) -> dict[str, str]:
    setup = sheet.details.get("setup")
    return {k: str(v) for k, v in setup.items()} if isinstance(setup, Mapping) else {}


def _card_of(recorded: RecordedRun) -> Card:
    if recorded.card is None:
        message = (
            "names a card version that is not in this tree or its history. "
            "Restore that card, or pass --root."
        )
        raise recorded.meta.error("benchmark", message)
    return recorded.card
