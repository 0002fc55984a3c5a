"""Starts a headless agent on a card, and scores what it leaves."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.folders import is_file_within
from benchdb._core.processes import Finished, Limits
from benchdb._core.reading.files import read_text
from benchdb._core.reading.limits import KB, MAX_TRANSCRIPT_BYTES
from benchdb._execute.record.commands import fill
from benchdb._execute.record.folders import write_files
from benchdb._execute.record.prompts import RESULT_FILE, agent_prompt, model_prompt
from benchdb._execute.record.stack import version_in
from benchdb._execute.run import artifacts
from benchdb._execute.run.attempts import Attempt, Gate, Grade, no_score, shortened, transcript
from benchdb._execute.run.completions import files_in
from benchdb._execute.run.harnesses import Harness
from benchdb._execute.run.oneshots import ResultTask, run_seconds
from benchdb._execute.run.programs import CANNOT_EXECUTE, ProgramTask
from benchdb._execute.run.rubrics import RubricTask, no_answer
from benchdb._execute.run.sandbox import LaunchError, Sandbox, scratch_folder
from benchdb._execute.run.secrets import redact
from benchdb._execute.run.tasks import Task
from benchdb._execute.run.workspace import Workspace
from benchdb._formats.transcripts import Transcript, parse_transcript

# An agent that has used up its turns, money or context has failed. Services fail in too many
# ways to list, so whatever else ends a transcript is taken for a fault of theirs.
_OWN_LIMIT = re.compile(
    r"(?i)max(?:imum)?[ _](?:number of )?(?:turns|budget)|output token maximum"
    r"|prompt is too long|context[ _](?:window|length)"
)
_LONG_WAIT_SECONDS = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Agent:
    harness: Harness
    model: str
    workspace: Workspace
    artifact_cap_bytes: int

    def command(self, sandbox: Sandbox, prompt: str, work: Path) -> list[str]:
        values = {"prompt": prompt, "model": self.model, "workdir": work, "run_dir": work}
        return fill(sandbox.resolve(self.harness.command), values)

    async def verify(self, sandbox: Sandbox) -> dict[str, str]:
        """The agent's version, which is asked for with no key and no network."""
        harness = self.harness
        if not harness.version:
            return {}
        try:
            printed = await sandbox.output_of(
                harness.version, read_only=harness.read_only, env=harness.fixed_env
            )
        except LaunchError as error:
            remedy = "Install it, or show it more folders with `read_only` in harnesses.yaml."
            raise BenchdbError(f"{harness.name} cannot be run: {error} {remedy}") from error
        version = version_in(printed)
        return {harness.name: version} if version else {}

    async def attempt(self, task: Task, sandbox: Sandbox, system: str) -> Attempt:
        language = task.language if isinstance(task, ProgramTask) else None
        compose = model_prompt if self.harness.is_chat else agent_prompt
        prompt = "\n\n".join(filter(None, (system, compose(task.card, language, sandbox.root))))
        limits = Limits(
            seconds=run_seconds(task.card),
            memory_mb=self.harness.memory_mb,
            output_kb=MAX_TRANSCRIPT_BYTES // KB // 2,
        )
        with scratch_folder() as scratch:
            work = scratch / "work"
            try:
                await asyncio.to_thread(self.workspace.export, task.card, scratch)
                if language:
                    (work / language.file).unlink(missing_ok=True)
                committed = await asyncio.to_thread(artifacts.snapshot, work)
                finished = await sandbox.run(
                    self.command(sandbox, prompt, sandbox.place(scratch) / "work"),
                    scratch,
                    limits=limits,
                    network=self.harness.network,
                    read_only=[*self.harness.read_only, *(language.read_only if language else ())],
                    env={**self.harness.fixed_env, **self.harness.env()},
                    stdin="" if "{prompt}" in "".join(self.harness.command) else prompt,
                )
            except LaunchError as error:
                messages = [{"role": "user", "content": prompt}]
                return Attempt(verdict=no_score("harness_error", error), files=transcript(messages))
            hide = partial(redact, secrets=self.harness.secrets())
            finished = replace(finished, stdout=hide(finished.stdout), stderr=hide(finished.stderr))
            if self.harness.is_chat:
                write_files(work, files_in(finished.stdout, task))
            # A chat model's answer may itself be JSON.
            is_log = not self.harness.is_chat and _is_json(finished.stdout)
            logs = _transcript_files(prompt, finished, is_log)
            kept, left_out = await asyncio.to_thread(self._keep, task, work, committed, logs)
            parsed = parse_transcript(finished.stdout)
            has_files = bool(kept or left_out)
            compared: dict[str, str] = {}
            verdict = cut_short(finished, parsed, limits, has_files)
            if verdict is None:
                reply = (parsed.final_text or "") if is_log else finished.stdout
                verdict, compared = await _score(task, work, reply, has_files, sandbox)
        # Before any response, a harness names only the model that it means to ask.
        served = parsed.model if parsed.tokens_in or parsed.final_text else None
        versions = {self.harness.name: parsed.harness_version, "served_model": served}
        attempt = Attempt(
            verdict=verdict.reworded(hide),
            seconds=finished.seconds,
            tokens_in=parsed.tokens_in,
            tokens_cached=parsed.tokens_cached,
            tokens_out=parsed.tokens_out,
            cost_usd=parsed.cost_usd,
            turns=parsed.turns if is_log else None,
            files={**logs, **kept},
            stack={name: version for name, version in versions.items() if version},
            details={
                "exit_code": finished.overrun or finished.exit_code,
                **({"artifacts_left_out": left_out[:100]} if left_out else {}),
                **{name: hide(text) for name, text in compared.items()},
            },
        )
        return await task.score(attempt) if isinstance(task, RubricTask) else attempt

    def _keep(
        self, task: Task, work: Path, committed: artifacts.Snapshot, logs: Mapping[str, str]
    ) -> tuple[dict[str, bytes], list[str]]:
        changed = artifacts.changed_files(work, committed)
        needed: set[str] = set()
        if isinstance(task, RubricTask):
            # A judge sees only what is kept.
            files = artifacts.as_artifacts(work, changed, task.checks)
            needed = artifacts.deciding_files(files, task.checks)
        else:
            answer = task.language.file if isinstance(task, ProgramTask) else RESULT_FILE
            place = answer if answer == RESULT_FILE or "/" in answer else f"artifacts/{answer}"
            files = {place: work / answer} if answer in changed else {}
            files |= {name: work / name for name in changed if name.startswith("artifacts/")}
        capped = (text for name, text in logs.items() if not name.startswith("transcript."))
        room = self.artifact_cap_bytes - sum(len(text.encode()) for text in capped)
        return artifacts.keep(files, room, self.harness.secrets(), needed)


def cut_short(
    finished: Finished, parsed: Transcript, limits: Limits, has_files: bool
) -> Grade | None:
    """What an agent leaves when its API fails is a draft, and so is not scored."""
    if parsed.error:
        has_worked = parsed.tokens_out or any(step.kind == "tool_call" for step in parsed.steps)
        if not (has_worked and _OWN_LIMIT.search(parsed.error)):
            return no_score("harness_error", " ".join(parsed.error.split())[:300])
    if finished.overrun == "timeout" and parsed.is_waiting and _has_hung(finished, limits):
        return no_score(
            "harness_error", f"the API gave no answer for {finished.silent_seconds:.0f} s"
        )
    if finished.overrun:
        cause = limits.describe(finished.overrun)
        gates = [Gate("run_budget", False, cause)]
        return Grade(gates=gates, failure=finished.overrun, cause=cause)
    only_complained = finished.exit_code and finished.stderr.strip() and not finished.stdout.strip()
    if not has_files and (only_complained or finished.exit_code in CANNOT_EXECUTE):
        return no_score("harness_error", finished.last_words)
    return None


def _has_hung(finished: Finished, limits: Limits) -> bool:
    """A slow agent also runs out of time while it waits, but for no longer than it usually does."""
    silence = finished.silent_seconds
    if silence < min(limits.seconds / 10, _LONG_WAIT_SECONDS):
        return False
    printed = finished.stdout.encode()
    return silence >= limits.seconds / 2 or not any(
        parse_transcript(printed[:size].decode(errors="replace")).is_waiting
        for seconds, size in finished.pauses
        if seconds > silence / 2
    )


async def _score(
    task: Task, work: Path, reply: str, has_files: bool, sandbox: Sandbox
) -> tuple[Grade, dict[str, str]]:
    """With what a program was to print, and did. A rubric is filled in afterwards."""
    compared: dict[str, str] = {}
    try:
        if isinstance(task, RubricTask):
            verdict = Grade() if has_files or reply.strip() else no_answer()
        elif isinstance(task, ResultTask):
            verdict = await task.score(work, reply, sandbox)
        else:
            execution = await task.execute(_code(work, task.language.file), sandbox)
            verdict, compared = execution.verdict, task.comparison(execution)
    except LaunchError as error:
        return no_score("sandbox", error), {}
    return replace(verdict, gates=[Gate("run_budget", True), *verdict.gates]), compared


def _code(work: Path, name: str) -> str:
    try:
        return read_text(work / name) if is_file_within(str(work / name), str(work)) else ""
    except InputError:
        return ""


def _is_json(stdout: str) -> bool:
    return stdout.lstrip().startswith(("{", "[{")) or '\n{"' in stdout[:8192]


def _transcript_files(prompt: str, finished: Finished, is_log: bool) -> dict[str, str]:
    files = {"transcript.jsonl": finished.stdout, "prompt.txt": prompt}
    if not is_log:
        said = {"user": prompt, "assistant": finished.stdout}
        files = transcript([{"role": role, "content": text} for role, text in said.items()])
    if finished.stderr.strip():
        files["stderr.log"] = shortened(finished.stderr, 64 * KB)
    return files
