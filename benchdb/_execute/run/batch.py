"""Carries out an agenda: the oracle gate, each run that the batch still lacks, then the judge."""

import asyncio
import datetime as dt
import os
import signal
import threading
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any, NamedTuple

from benchdb._core.grouping import grouped
from benchdb._execute.concurrency import work_through
from benchdb._execute.judge.judging import Judge
from benchdb._execute.record.environment import read_environment
from benchdb._execute.record.prompts import system_message
from benchdb._execute.record.stamp import card_keys, stamp
from benchdb._execute.run.agenda import Agenda, Entry
from benchdb._execute.run.agents import Agent
from benchdb._execute.run.attempts import Attempt, Grade, write_run
from benchdb._execute.run.completions import FILTERED, Conversation
from benchdb._execute.run.endpoints import Endpoint
from benchdb._execute.run.oneshots import ResultTask
from benchdb._execute.run.oracle import run_oracle
from benchdb._execute.run.profiles import Profile
from benchdb._execute.run.programs import ProgramTask
from benchdb._execute.run.resuming import Batch, find_batch, finished_runs, locked
from benchdb._execute.run.summary import CardSummary, Judging, RunSummary, Summary, score_of
from benchdb._execute.run.tasks import language_key

# A wrong key or a dead server would otherwise be tried on every card.
_MOST_ERRORS_IN_A_ROW = 5


class _Job(NamedTuple):
    entry: Entry
    card: CardSummary


def preview(agenda: Agenda) -> Summary:
    """What is done and what is left. Nothing is sent, run or written."""
    return _summary(agenda, find_batch(agenda), is_dry_run=True)


def run_batch(agenda: Agenda, judge: Judge | None, tell: Callable[[str], None]) -> Summary:
    batch = find_batch(agenda)
    summary = _summary(agenda, batch, is_dry_run=False)
    try:
        if agenda.entries:
            asyncio.run(_until_terminated(_Runner(agenda, batch, summary, tell).run(judge)))
    except (KeyboardInterrupt, asyncio.CancelledError):
        summary.stopped = "interrupted"
    return summary


async def _until_terminated(work: Coroutine[Any, Any, None]) -> None:
    """Treats SIGTERM and SIGHUP as asyncio treats Ctrl-C, so that no agent is left running."""
    task = asyncio.current_task()
    if task and threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    await work


def _summary(agenda: Agenda, batch: Batch, *, is_dry_run: bool) -> Summary:
    cards = [
        CardSummary(
            card=entry.task.card.id,
            variant=entry.variant,
            model=entry.model,
            harness=entry.harness,
            setup=entry.setup,
            dataset=entry.dataset,
            target=entry.target,
            oracle="unchecked" if entry.task.solution else "unverified",
            planned=entry.repeats,
            runs=list(earlier),
        )
        for entry, earlier in zip(agenda.entries, finished_runs(agenda, batch), strict=True)
    ]
    return Summary(batch=batch.name, is_dry_run=is_dry_run, cards=cards)


def _runs_code(entry: Entry) -> bool:
    task = entry.task
    has_commands = isinstance(task, ResultTask) and bool(task.scorer or task.solution)
    return has_commands or isinstance(task, ProgramTask) or isinstance(entry.backend, Agent)


class _Runner:
    def __init__(
        self, agenda: Agenda, batch: Batch, summary: Summary, tell: Callable[[str], None]
    ) -> None:
        self.agenda = agenda
        self.sandbox = agenda.sandbox
        self.batch = batch
        self.summary = summary
        self.tell = tell
        # For each backend, so that one dead server does not end a sweep.
        self.errors_in_a_row: Counter[tuple[str, ...]] = Counter()
        self.language_versions: dict[str | None, dict[str, str]] = {}
        self.agent_versions: dict[str, dict[str, str]] = {}
        self.endpoints: dict[tuple[str, ...], Endpoint] = {}
        for who, backend in {entry.who: entry.backend for entry in agenda.entries}.items():
            if isinstance(backend, Profile):
                self.endpoints[who] = Endpoint(backend, backend.key())
            elif isinstance(backend, Agent):
                backend.harness.env()
                self.sandbox.resolve(backend.harness.command)
        self.environment = read_environment(agenda.root, agenda.settings)

    async def run(self, judge: Judge | None) -> None:
        jobs = [job for job in map(_Job, self.agenda.entries, self.summary.cards) if job.card.left]
        await self._verify([job.entry for job in jobs])
        with locked(self.batch):
            for warning in self.environment.warnings:
                self.tell(f"Warning: {warning}")
            if done := sum(len(card.runs) for card in self.summary.cards):
                self.tell(f"Resuming the batch {self.batch.name}: {done} finished runs are kept.")
            await self._gate([job for job in jobs if job.entry.backend])
            # Repeat by repeat, so that a batch that is cut short still covers the cards evenly.
            queue = [
                job
                for repeat in range(max((job.card.planned for job in jobs), default=0))
                for job in jobs
                if job.card.finished <= repeat < job.card.planned
            ]
            await work_through(queue, self._make_run, self.agenda.request.jobs)
            if judge:
                await self._judge_pending(judge)
            if not self.summary.stopped:
                self.batch.note.unlink(missing_ok=True)

    async def _verify(self, entries: list[Entry]) -> None:
        if any(map(_runs_code, entries)):
            await self.sandbox.verify()
        for entry in entries:
            task, key = entry.task, language_key(entry.task)
            if isinstance(task, ProgramTask) and key not in self.language_versions:
                self.language_versions[key] = await task.verify_language(self.sandbox)
            if isinstance(entry.backend, Agent) and entry.harness not in self.agent_versions:
                self.agent_versions[entry.harness] = await entry.backend.verify(self.sandbox)

    async def _gate(self, jobs: list[_Job]) -> None:
        """Runs each reference solution once, however many models are to follow it."""
        solved = (job for job in jobs if job.entry.task.solution)
        by_task = grouped(solved, lambda j: (j.entry.task.card.path, language_key(j.entry.task)))
        for same_task in by_task.values():
            task = same_task[0].entry.task
            oracle = await run_oracle(task, self.sandbox, self.agenda.workspace(task))
            self._note_oracle([job.card for job in same_task], oracle.verdict)
            for job in same_task if oracle.verdict.score != 100 else ():
                job.card.planned = 0

    def _note_oracle(self, cards: list[CardSummary], verdict: Grade) -> None:
        problem = None
        if verdict.score != 100:
            result = "gets no score" if verdict.score is None else f"scores {verdict.score:g}"
            problem = f"its reference solution {result} ({verdict.reason})"
            self.tell(f"{cards[0].card} is broken: {problem}. Mend the card or its solution.")
        for card in cards:
            card.problem = problem or card.problem
            card.oracle = "broken" if card.problem else "sound"

    async def _make_run(self, job: _Job) -> None:
        entry, card = job
        if self.errors_in_a_row[entry.who] >= _MOST_ERRORS_IN_A_ROW:
            self.summary.stopped = "errors"
            return
        started_at = dt.datetime.now(dt.UTC)
        attempt = await self._attempt(entry)
        run = self._record(entry, attempt, started_at)
        card.runs.append(run)
        self.tell(f"{run.path}: {run.result}" + (f" ({run.reason})" if run.reason else ""))
        if entry.backend is None:
            self._note_oracle([card], attempt.verdict)
        elif run.status == "error" and run.failure != FILTERED:
            self.errors_in_a_row[entry.who] += 1
        else:
            self.errors_in_a_row[entry.who] = 0

    async def _attempt(self, entry: Entry) -> Attempt:
        task, workspace = entry.task, self.agenda.workspace(entry.task)
        system = system_message(task.card, entry.system)
        if isinstance(entry.backend, Agent):
            return await entry.backend.attempt(task, self.sandbox, system)
        if entry.backend:
            conversation = Conversation(self.endpoints[entry.who], self.sandbox, self.tell)
            return await conversation.attempt(task, workspace, system, may_repair=entry.may_repair)
        return await run_oracle(task, self.sandbox, workspace)

    def _record(self, entry: Entry, attempt: Attempt, started_at: dt.datetime) -> RunSummary:
        head = stamp(
            card_keys(entry.task.card),
            self.environment,
            model=entry.model,
            harness=entry.harness,
            setup=entry.setup,
            variant=entry.variant,
            batch=self.batch.name,
            started_at=started_at,
        )
        sandbox = _runs_code(entry) and self.sandbox.kind
        more = {"oracle": not entry.backend, "profile": entry.profile, "sandbox": sandbox}
        head |= {key: value for key, value in more.items() if value}
        stack = {
            **self.language_versions.get(language_key(entry.task), {}),
            **self.agent_versions.get(entry.harness, {}),
            **self.agenda.stack(entry),
            **attempt.stack,
        }
        folder = write_run(self.agenda.runs, head, replace(attempt, stack=stack), entry.dataset)
        return RunSummary(
            path=os.path.relpath(folder, self.agenda.root),
            status=attempt.verdict.status,
            score=attempt.verdict.score,
            failure=attempt.verdict.failure,
            reason=attempt.verdict.reason,
            cost_usd=attempt.cost_usd,
            is_new=True,
        )

    async def _judge_pending(self, judge: Judge) -> None:
        """After all runs, so that a local server need not swap models for each."""
        judging = self.summary.judging = Judging(judge=judge.name)

        async def finish(run: RunSummary) -> None:
            outcome = await judge.judge(self.agenda.root / run.path)
            if outcome.run:
                run.status, run.score = outcome.run.status, score_of(outcome.run)
            if outcome.faults:
                judging.faults[run.path] = outcome.faults
            so_far, cost = judging.cost_usd, outcome.cost_usd
            judging.cost_usd = None if so_far is None or cost is None else round(so_far + cost, 10)

        await work_through(self.summary.runs("pending"), finish, self.agenda.request.jobs)
