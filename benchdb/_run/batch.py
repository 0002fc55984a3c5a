"""Carries out a plan: the oracle gate first, then each run that the batch still lacks."""

import asyncio
import datetime as dt
import os
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import replace
from typing import Any

from tqdm import tqdm

from benchdb._record.stamp import read_environment, stamp
from benchdb._run.agents import Agent
from benchdb._run.attempts import Attempt, write_run
from benchdb._run.completions import complete
from benchdb._run.endpoints import Endpoint
from benchdb._run.oracle import run_oracle
from benchdb._run.plan import Plan
from benchdb._run.profiles import Profile
from benchdb._run.programs import ProgramTask
from benchdb._run.resuming import Batch, find_batch, holding, scored_runs
from benchdb._run.summary import CardSummary, RunSummary, Summary
from benchdb._run.tasks import Task, language_key

# A wrong key or a dead server would otherwise be tried on every card.
_MOST_ERRORS_IN_A_ROW = 5


def preview(plan: Plan) -> Summary:
    """What is done and what is left. Nothing is sent, run or written."""
    return _summary(plan, find_batch(plan), is_dry_run=True)


def run_batch(plan: Plan, tell: Callable[[str], None]) -> Summary:
    batch = find_batch(plan)
    summary = _summary(plan, batch, is_dry_run=False)
    try:
        asyncio.run(_until_terminated(_Runner(plan, batch, summary, tell).run()))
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


def _summary(plan: Plan, batch: Batch, *, is_dry_run: bool) -> Summary:
    cards = []
    for task, earlier in zip(plan.tasks, scored_runs(plan, batch), strict=True):
        runs = [
            RunSummary(
                path=os.path.relpath(folder, plan.sandbox.root),
                score=meta.number("score"),
                failure=None if meta.text("reason") is None else meta.text("error_category"),
                reason=meta.text("reason"),
                cost_usd=meta.section("run").number("cost_usd"),
                is_new=False,
            )
            for folder, meta in earlier
        ]
        cards.append(
            CardSummary(
                card=task.card.id,
                variant=plan.variant(task),
                oracle="unchecked" if task.solution else "unverified",
                planned=plan.request.repeats if plan.entrant or task.solution else 0,
                runs=runs,
            )
        )
    return Summary(
        batch=batch.name,
        model=plan.model,
        harness=plan.harness,
        target=plan.target,
        is_dry_run=is_dry_run,
        cards=cards,
    )


class _Runner:
    def __init__(
        self, plan: Plan, batch: Batch, summary: Summary, tell: Callable[[str], None]
    ) -> None:
        self.plan = plan
        self.batch = batch
        self.summary = summary
        self.tell = tell
        self.errors_in_a_row = 0
        self.language_versions: dict[str | None, dict[str, str]] = {}
        entrant = plan.entrant
        self.endpoint = Endpoint(entrant, entrant.key()) if isinstance(entrant, Profile) else None
        if isinstance(entrant, Agent):
            entrant.harness.env()
            plan.sandbox.resolve(entrant.harness.command)
        self.environment = read_environment(plan.sandbox.root, plan.settings)

    async def run(self) -> None:
        pairs = zip(self.plan.tasks, self.summary.cards, strict=True)
        pending = [(task, card) for task, card in pairs if card.left]
        if pending:
            await self._verify([task for task, _ in pending])
        with holding(self.batch):
            for warning in self.environment.warnings:
                self.tell(f"Warning: {warning}")
            if done := sum(len(card.runs) for card in self.summary.cards):
                self.tell(f"Resuming the batch {self.batch.name}: {done} finished runs are kept.")
            for task, card in pending if self.plan.entrant else ():
                if task.solution:
                    self._judge(
                        card, await run_oracle(task, self.plan.sandbox, self.plan.workspace)
                    )
            # Repeat by repeat, so that a batch that is cut short still covers the cards evenly.
            queue = [
                (task, card)
                for repeat in range(self.plan.request.repeats)
                for task, card in pending
                if card.planned - card.left <= repeat < card.planned
            ]
            await self._work_through(queue)
            if not self.summary.stopped:
                self.batch.finish()

    async def _verify(self, tasks: list[Task]) -> None:
        await self.plan.sandbox.verify()
        for task in tasks:
            key = language_key(task)
            if isinstance(task, ProgramTask) and key not in self.language_versions:
                self.language_versions[key] = await task.verify_language(self.plan.sandbox)

    def _judge(self, card: CardSummary, oracle: Attempt) -> None:
        verdict = oracle.verdict
        if verdict.score == 100:
            card.oracle = "broken" if card.oracle == "broken" else "sound"
            return
        card.oracle = "broken"
        result = "gets no score" if verdict.is_error else f"scores {verdict.score:g}"
        card.problem = f"its reference solution {result} ({verdict.reason})"
        self.tell(f"{card.card} is broken: {card.problem}. Mend the card or its solution.")
        if self.plan.entrant:
            card.planned = 0

    async def _work_through(self, queue: list[tuple[Task, CardSummary]]) -> None:
        remaining = iter(queue)
        with tqdm(total=len(queue), unit="run", disable=None, leave=False) as bar:
            workers = [
                asyncio.create_task(self._work(remaining, bar.update))
                for _ in range(self.plan.request.jobs)
            ]
            try:
                await asyncio.gather(*workers)
            except Exception:
                for worker in workers:
                    worker.cancel()
                raise
            finally:
                await asyncio.wait(workers)

    async def _work(
        self, queue: Iterator[tuple[Task, CardSummary]], advance: Callable[[], object]
    ) -> None:
        for task, card in queue:
            if self.errors_in_a_row >= _MOST_ERRORS_IN_A_ROW:
                self.summary.stopped = "errors"
                return
            started_at = dt.datetime.now(dt.UTC)
            attempt = await self._attempt(task)
            run = self._record(task, attempt, started_at)
            card.runs.append(run)
            advance()
            score = "error" if run.score is None else f"{run.score:g}"
            self.tell(f"{run.path}: {score}" + (f" ({run.reason})" if run.reason else ""))
            if self.plan.entrant is None:
                self._judge(card, attempt)
            else:
                self.errors_in_a_row = self.errors_in_a_row + 1 if run.score is None else 0

    async def _attempt(self, task: Task) -> Attempt:
        plan = self.plan
        if isinstance(plan.entrant, Agent):
            return await plan.entrant.attempt(task, plan.sandbox)
        if self.endpoint and isinstance(task, ProgramTask):
            return await complete(
                task, self.endpoint, plan.sandbox, may_repair=plan.request.repair, tell=self.tell
            )
        return await run_oracle(task, plan.sandbox, plan.workspace)

    def _record(self, task: Task, attempt: Attempt, started_at: dt.datetime) -> RunSummary:
        plan = self.plan
        head = stamp(
            task.card,
            self.environment,
            model=plan.model,
            harness=plan.harness,
            variant=plan.variant(task),
            batch=self.batch.name,
            started_at=started_at,
        )
        more = {"oracle": not plan.entrant, "profile": plan.profile, "sandbox": plan.sandbox.kind}
        head |= {key: value for key, value in more.items() if value}
        stack = {**self.language_versions.get(language_key(task), {}), **plan.stack(task)}
        folder = write_run(plan.runs, head, replace(attempt, stack={**stack, **attempt.stack}))
        return RunSummary(
            path=os.path.relpath(folder, plan.sandbox.root),
            score=attempt.verdict.score,
            failure=attempt.verdict.failure,
            reason=attempt.verdict.reason,
            cost_usd=attempt.cost_usd,
            is_new=True,
        )
