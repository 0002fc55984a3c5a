"""Puts a card to an endpoint, and scores the reply."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from benchdb._execute.record.folders import write_files
from benchdb._execute.record.prompts import (
    RESULT_FILE,
    model_prompt,
    needs_result_file,
    repair_prompt,
)
from benchdb._execute.record.replies import extract_code, marked_block, without_thinking
from benchdb._execute.run.answers import EndpointError, Reply, served_model
from benchdb._execute.run.artifacts import is_reserved
from benchdb._execute.run.attempts import Attempt, Grade, no_score, shortened, transcript
from benchdb._execute.run.endpoints import Endpoint
from benchdb._execute.run.oneshots import ResultTask
from benchdb._execute.run.programs import Execution, ProgramTask
from benchdb._execute.run.rubrics import RubricTask, no_answer
from benchdb._execute.run.sandbox import LaunchError, Sandbox, scratch_folder
from benchdb._execute.run.tasks import Task
from benchdb._execute.run.workspace import Workspace

FILTERED = "content_filter"
_FAULT_CHARACTERS = 2000


class Conversation:
    """One attempt through an endpoint."""

    def __init__(self, endpoint: Endpoint, sandbox: Sandbox, tell: Callable[[str], None]) -> None:
        self._endpoint = endpoint
        self._sandbox = sandbox
        self._tell = tell
        self._sent: list[dict[str, str]] = []
        # The transcript, which also holds reasoning and what programs printed.
        self._messages: list[dict[str, Any]] = []
        self._replies: list[Reply] = []
        self._executions: list[Execution] = []
        self._files: dict[str, str] = {}
        self._details: dict[str, Any] = {}

    async def attempt(
        self, task: Task, workspace: Workspace | None, system: str, *, may_repair: bool
    ) -> Attempt:
        if system:
            self._sent.append({"role": "system", "content": system})
            self._messages += self._sent
        try:
            if isinstance(task, ProgramTask):
                verdict = await self._program(task, may_repair)
            else:
                verdict = await self._answer(task, workspace)
        except EndpointError as error:
            verdict = no_score(FILTERED if error.fault == "filtered" else "api_error", error)
            if error.reply:
                self._note(error.reply)
            self._messages.append({"role": "error", "content": str(error)})
        except LaunchError as error:
            verdict = no_score("sandbox", error)
            self._messages.append({"role": "error", "content": str(error)})
        attempt = await self._summed_up(verdict)
        return await task.score(attempt) if isinstance(task, RubricTask) else attempt

    async def _ask(self, prompt: str) -> str:
        self._sent.append({"role": "user", "content": prompt})
        self._messages.append(self._sent[-1])
        reply = await self._endpoint.chat_with_retries(self._sent, self._tell)
        self._sent.append({"role": "assistant", "content": reply.text})
        self._note(reply)
        return reply.text

    def _note(self, reply: Reply) -> None:
        self._replies.append(reply)
        self._messages.append(reply.message())

    async def _program(self, task: ProgramTask, may_repair: bool) -> Grade:
        first = last = await self._try(
            task, model_prompt(task.card, task.language, self._sandbox.root)
        )
        if first.verdict.failure and may_repair:
            last = await self._try(task, repair_prompt(_fault(first)))
        self._details = {
            "first_attempt_ok": not first.verdict.failure,
            "repair_used": last is not first,
            "repair_ok": last is not first and not last.verdict.failure,
            **task.comparison(last),
        }
        return last.verdict

    async def _try(self, task: ProgramTask, prompt: str) -> Execution:
        language = task.language
        code = extract_code(await self._ask(prompt), language.key, language.file)
        if code:
            self._files[f"artifacts/{language.file}"] = code
        execution = await task.execute(code, self._sandbox)
        self._executions.append(execution)
        self._messages += execution.messages(language)
        return execution

    async def _answer(self, task: ResultTask | RubricTask, workspace: Workspace | None) -> Grade:
        reply = await self._ask(task.card.prompt)
        self._files = files_in(reply, task)
        if isinstance(task, RubricTask):
            return Grade() if without_thinking(reply).strip() else no_answer()
        with scratch_folder() as scratch:
            if task.scorer and workspace:
                await asyncio.to_thread(workspace.export, task.card, scratch)
            write_files(scratch / "work", self._files)
            return await task.score(scratch / "work", reply, self._sandbox)

    async def _summed_up(self, verdict: Grade) -> Attempt:
        profile, replies = self._endpoint.profile, self._replies
        tokens_in = _total(reply.tokens_in for reply in replies)
        tokens_out = _total(reply.tokens_out for reply in replies)
        tokens_cached = _total(reply.tokens_cached for reply in replies)
        seconds, details = None, {}
        if not verdict.is_error:
            seconds = sum(r.seconds for r in replies) + sum(e.seconds for e in self._executions)
            details = {"truncated": replies[-1].is_truncated, **self._details}
            if verdict.failure and replies[-1].is_truncated:
                cause = f"{verdict.cause or ''} (the reply hit its token limit)"
                verdict = replace(verdict, cause=cause.lstrip())
        versions = await self._endpoint.versions() if replies else {}
        return Attempt(
            verdict=verdict,
            seconds=seconds,
            tokens_in=tokens_in,
            tokens_cached=tokens_cached,
            tokens_out=tokens_out,
            cost_usd=profile.cost_usd(tokens_in, tokens_out, tokens_cached),
            turns=len(replies) or None,
            files={**self._files, **transcript(self._messages)},
            stack={**profile.request_settings(), **served_model(replies), **versions},
            details=details,
        )


def files_in(reply: str, task: Task) -> dict[str, str]:
    """A model cannot save the files that a card looks for, so its code blocks stand for them.

    One block is one file: it does not also pass for a second of the same type.
    """
    if isinstance(task, ProgramTask):
        return {task.language.file: extract_code(reply, task.language.key, task.language.file)}
    files = {}
    if needs_result_file(task.card) and (result := extract_code(reply, "json", RESULT_FILE)):
        files[RESULT_FILE] = result
    for pattern in filter(None, (check.file for check in task.checks)):
        name = pattern.replace("**/", "").replace("*", "reply")
        is_taken = PurePosixPath(name).suffix in {PurePosixPath(each).suffix for each in files}
        if not is_taken and not is_reserved(name) and (block := marked_block(reply, name)):
            files[name] = block
    return files


def _fault(execution: Execution) -> str:
    """Never the expected output, which the model could simply print."""
    verdict = execution.verdict
    fault = "its output is wrong" if verdict.failure == "logic_error" else verdict.cause
    printed = shortened(execution.output, _FAULT_CHARACTERS).strip()
    return f"{fault}. It printed:\n\n{printed}" if printed else f"{fault}."


def _total(counts: Iterable[int | None]) -> int | None:
    """Unknown if any part is."""
    listed = list(counts)
    return sum(filter(None, listed)) if listed and None not in listed else None
