"""Scores a card's reference solution just as a model's answer would be scored."""

import asyncio
import shutil
import time
from pathlib import Path

from benchdb._core.reading.files import read_text
from benchdb._execute.run.attempts import Attempt, Gate, Grade, no_score, transcript
from benchdb._execute.run.oneshots import ResultTask, run_seconds
from benchdb._execute.run.programs import ProgramTask
from benchdb._execute.run.sandbox import LaunchError, Sandbox, scratch_folder
from benchdb._execute.run.tasks import Task
from benchdb._execute.run.workspace import Workspace


async def run_oracle(task: Task, sandbox: Sandbox, workspace: Workspace | None) -> Attempt:
    """Its transcript leaves the solution out, because transcripts get published."""
    started = time.monotonic()
    messages = [{"role": "system", "content": "The card's reference solution was run."}]
    try:
        if isinstance(task, ProgramTask):
            execution = await task.execute(task.solution or "", sandbox)
            verdict = execution.verdict
            messages += execution.messages(task.language)
        else:
            assert workspace is not None
            assert isinstance(task, ResultTask)
            verdict = await _solve(task, sandbox, workspace)
    except LaunchError as error:
        verdict = no_score("sandbox", error)
    return Attempt(verdict=verdict, seconds=time.monotonic() - started, files=transcript(messages))


async def _solve(task: ResultTask, sandbox: Sandbox, workspace: Workspace) -> Grade:
    with scratch_folder() as scratch:
        work, reply = scratch / "work", ""
        await asyncio.to_thread(workspace.export, task.card, scratch)
        if isinstance(task.solution, Path):
            if task.solution.is_dir():
                shutil.copytree(task.solution, work, dirs_exist_ok=True)
            else:
                shutil.copy(task.solution, work)
                # For a check of the reply, a file's text or a command's output stands as one.
                reply = read_text(task.solution) if any(not c.file for c in task.checks) else ""
        elif task.solution:
            finished = await task.run_beside_card(task.solution, work, sandbox)
            if finished.overrun or finished.seconds > run_seconds(task.card):
                cause = "the solution does not keep to the card's budget"
                gates = [Gate("run_budget", False, cause)]
                return Grade(gates=gates, failure=finished.overrun or "timeout", cause=cause)
            if finished.exit_code != 0:
                gates = [Gate("finished", False, finished.last_words)]
                return Grade(gates=gates, failure="runtime_error", cause=finished.last_words)
            reply = finished.stdout
        return await task.score(work, reply, sandbox)
