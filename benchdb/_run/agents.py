"""Starts a headless agent on a card, and scores what it leaves."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchdb._core.errors import InputError
from benchdb._core.folders import is_file_within
from benchdb._core.processes import Finished, Limits
from benchdb._core.reading.files import read_text
from benchdb._core.reading.limits import KB, MAX_TRANSCRIPT_BYTES
from benchdb._formats.transcripts import Transcript, parse_transcript
from benchdb._record.commands import fill
from benchdb._record.prompts import RESULT_FILE, agent_prompt
from benchdb._run.agent_work import ResultTask, run_seconds
from benchdb._run.attempts import Attempt, Gate, Verdict, no_score, shortened, transcript
from benchdb._run.harnesses import Harness
from benchdb._run.programs import CANNOT_EXECUTE, ProgramTask
from benchdb._run.sandbox import LaunchError, Sandbox, scratch_folder
from benchdb._run.secrets import redact, redact_file
from benchdb._run.tasks import Task
from benchdb._run.workspace import Workspace

_API_FAULT = re.compile(
    r"(?i)\bAPI (?:error|key)|rate.?limit|usage limit|overloaded|unauthorized|stream disconnected"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Agent:
    harness: Harness
    model: str
    workspace: Workspace
    artifact_cap_bytes: int

    def command(self, sandbox: Sandbox, prompt: str, work: Path) -> list[str]:
        values = {"prompt": prompt, "model": self.model, "workdir": work, "run_dir": work}
        return fill(sandbox.resolve(self.harness.command), values)

    async def attempt(self, task: Task, sandbox: Sandbox) -> Attempt:
        language = task.language if isinstance(task, ProgramTask) else None
        prompt = agent_prompt(task.card, language, sandbox.root)
        limits = Limits(
            seconds=run_seconds(task.card),
            memory_mb=self.harness.memory_mb,
            output_kb=MAX_TRANSCRIPT_BYTES // KB // 2,
        )
        with scratch_folder() as scratch:
            work = scratch / "work"
            try:
                await asyncio.to_thread(self.workspace.export, task.card, scratch)
                if isinstance(task, ProgramTask):
                    (work / task.language.file).unlink(missing_ok=True)
                committed = set(_artifacts(work))
                finished = await sandbox.run(
                    self.command(sandbox, prompt, sandbox.place(scratch) / "work"),
                    scratch,
                    limits=limits,
                    network=self.harness.network,
                    read_only=[*self.harness.read_only, *(language.read_only if language else ())],
                    env=self.harness.env(),
                    stdin="" if "{prompt}" in "".join(self.harness.command) else prompt,
                )
            except LaunchError as error:
                messages = [{"role": "user", "content": prompt}]
                return Attempt(verdict=no_score("harness_error", error), files=transcript(messages))
            hide = partial(redact, secrets=self.harness.secrets())
            finished = replace(finished, stdout=hide(finished.stdout), stderr=hide(finished.stderr))
            answer = work / (language.file if language else RESULT_FILE)
            made = [answer, *(path for path in _artifacts(work) if path not in committed)]
            logs = _transcript_files(prompt, finished)
            artifacts, left_out = self._keep(made, work, logs)
            told = parse_transcript(finished.stdout)
            verdict = await _verdict(task, finished, told, limits, answer, sandbox)
        return Attempt(
            verdict=verdict.reworded(hide),
            seconds=finished.seconds,
            tokens_in=told.tokens_in,
            tokens_out=told.tokens_out,
            cost_usd=told.cost_usd,
            turns=told.turns if _is_json(finished.stdout) else None,
            files={**logs, **artifacts},
            stack={self.harness.name: told.harness_version} if told.harness_version else {},
            details={
                "exit_code": finished.overrun or finished.exit_code,
                **({"artifacts_left_out": left_out[:100]} if left_out else {}),
            },
        )

    def _keep(
        self, paths: list[Path], work: Path, logs: Mapping[str, str]
    ) -> tuple[dict[str, bytes], list[str]]:
        kept: dict[str, bytes] = {}
        left_out = []
        capped = (text for name, text in logs.items() if not name.startswith("transcript."))
        room = self.artifact_cap_bytes - sum(len(text.encode()) for text in capped)
        for path in paths:
            if is_file_within(str(path), str(work)):
                name = path.relative_to(work).as_posix()
                if name != RESULT_FILE and "/" not in name:
                    name = f"artifacts/{name}"
                if path.stat().st_size > room:
                    left_out.append(name)
                else:
                    kept[name] = redact_file(path, self.harness.secrets())
                    room -= len(kept[name])
        return kept, left_out


def _artifacts(work: Path) -> Iterator[Path]:
    """Without dot files, of which .git and .gitignore would steer the user's own checkout."""
    for path in sorted((work / "artifacts").rglob("*")):
        if not any(part.startswith(".") for part in path.relative_to(work).parts):
            yield path


async def _verdict(
    task: Task, finished: Finished, told: Transcript, limits: Limits, answer: Path, sandbox: Sandbox
) -> Verdict:
    if finished.overrun:
        cause = limits.describe(finished.overrun)
        return Verdict(
            gates=[Gate("run_budget", False, cause)], failure=finished.overrun, cause=cause
        )
    has_answer = is_file_within(str(answer), str(answer.parent))
    if not has_answer and (fault := _infrastructure_fault(finished, told)):
        return no_score("harness_error", fault)
    try:
        if isinstance(task, ResultTask):
            verdict = await task.score(answer.parent, sandbox)
        else:
            verdict = (await task.execute(_code(answer) if has_answer else "", sandbox)).verdict
    except LaunchError as error:
        return no_score("sandbox", error)
    return replace(verdict, gates=[Gate("run_budget", True), *verdict.gates])


def _code(path: Path) -> str:
    try:
        return read_text(path)
    except InputError:
        return ""


def _infrastructure_fault(finished: Finished, told: Transcript) -> str | None:
    """Why the agent never had its chance. Any other failure is the agent's own."""
    only_complained = finished.stderr.strip() and not finished.stdout.strip()
    if finished.exit_code in CANNOT_EXECUTE or (finished.exit_code and only_complained):
        return finished.last_words
    if told.error:
        has_worked = told.tokens_out or any(step.kind == "tool_call" for step in told.steps)
        if not has_worked or _API_FAULT.search(told.error):
            return " ".join(told.error.split())[:300]
    return None


def _is_json(stdout: str) -> bool:
    return stdout.lstrip().startswith(("{", "[{")) or '\n{"' in stdout[:8192]


def _transcript_files(prompt: str, finished: Finished) -> dict[str, str]:
    files = {"transcript.jsonl": finished.stdout, "prompt.txt": prompt}
    if not _is_json(finished.stdout):
        said = {"user": prompt, "assistant": finished.stdout}
        files = transcript([{"role": role, "content": text} for role, text in said.items()])
    if finished.stderr.strip():
        files["stderr.log"] = shortened(finished.stderr, 64 * KB)
    return files
