"""Runs a program for a YAML card, and compares what it prints with what the card expects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import Any

from benchdb._cards import Card
from benchdb._core.errors import BenchdbError
from benchdb._core.processes import Finished
from benchdb._core.reading.files import read_text
from benchdb._core.reading.values import is_relative_path
from benchdb._execute.record.commands import fill
from benchdb._execute.record.folders import write_files
from benchdb._execute.record.languages import Language, card_languages
from benchdb._execute.run.attempts import Gate, Grade, Metric, shortened
from benchdb._execute.run.sandbox import SETUP_LIMITS, LaunchError, Sandbox, scratch_folder

_GATES = ("has_code", "compiles", "runs")
_ANSWER_CHARACTERS = 4000
# What a shell or the loader exits with when a program cannot be run at all.
CANNOT_EXECUTE = (126, 127)


@dataclass(frozen=True, slots=True, kw_only=True)
class Execution:
    verdict: Grade
    seconds: float = 0
    # What the compiler or the program printed.
    output: str = ""
    # The program's standard output; None where it never ran.
    answer: str | None = None

    def messages(self, language: Language) -> list[dict[str, Any]]:
        if not self.seconds:
            return []
        is_error = not all(gate.passed for gate in self.verdict.gates)
        return [
            {"role": "tool", "name": language.key, "content": self.output, "is_error": is_error}
        ]


@dataclass(frozen=True, slots=True, kw_only=True)
class ProgramTask:
    card: Card
    language: Language
    expected_stdout: str
    # What the language's commands may name as {file}, {caps} and {entrypoint}.
    placeholders: Mapping[str, str]
    args: Sequence[str]
    stdin: str
    files: Mapping[str, str]
    solution: str | None

    async def execute(self, code: str, sandbox: Sandbox) -> Execution:
        if not code.strip():
            return Execution(verdict=failed("has_code", "no_code", "there is no program"))
        with scratch_folder() as scratch:
            write_files(scratch / "work", {**self.files, self.language.file: code})
            if self.language.compile:
                built = await self._build(scratch, sandbox)
                if built.overrun or built.exit_code != 0:
                    cause = SETUP_LIMITS.describe(built.overrun) if built.overrun else None
                    verdict = failed("compiles", "compile_error", cause or built.last_words)
                    return _execution(verdict, built)
            finished = await self._run(scratch, sandbox)
        if finished.overrun:
            verdict = failed("runs", finished.overrun, sandbox.limits.describe(finished.overrun))
        elif finished.exit_code != 0:
            is_memory = finished.last_words == "MemoryError"
            kind = "memory_limit" if is_memory else "runtime_error"
            verdict = failed("runs", kind, finished.last_words)
        else:
            verdict = _compared(finished.stdout, self.expected_stdout)
        return replace(_execution(verdict, finished), answer=finished.stdout)

    def comparison(self, execution: Execution) -> dict[str, str]:
        """The right answer and the one given, as they were compared, for meta.yaml."""
        texts = {"expected": self.expected_stdout, "answer": execution.answer}
        return {
            name: shortened("\n".join(_lines(text)), _ANSWER_CHARACTERS)
            for name, text in texts.items()
            if text is not None
        }

    async def verify_language(self, sandbox: Sandbox) -> dict[str, str]:
        """The language's version. A toolchain that cannot start must not pass for a bad model."""
        language = self.language
        sandbox.refuse_to_show(language.read_only)
        remedy = f"Check `languages.{language.key}` in benchdb.yml; `read_only` shows it folders."
        with scratch_folder() as scratch:
            write_files(scratch / "work", {**self.files, language.file: ""})
            for template in filter(None, (language.compile or language.command, language.version)):
                try:
                    finished = await self._build(scratch, sandbox, template)
                    is_version = template is language.version
                    if finished.exit_code in CANNOT_EXECUTE or (is_version and finished.exit_code):
                        raise LaunchError(f"{finished.last_words}.")
                except LaunchError as error:
                    message = f"{language.name} cannot be run: {error} {remedy}"
                    raise BenchdbError(message) from error
        sandbox.resolve(language.command)
        printed = (finished.stdout or finished.stderr).strip().partition("\n")[0]
        return {language.key: printed[:80].removeprefix(f"{language.name} ")} if is_version else {}

    async def _build(
        self, scratch: Path, sandbox: Sandbox, template: Sequence[str] = ()
    ) -> Finished:
        return await sandbox.run(
            self._command(template or self.language.compile, sandbox),
            scratch,
            limits=SETUP_LIMITS,
            read_only=self.language.read_only,
        )

    async def _run(self, scratch: Path, sandbox: Sandbox) -> Finished:
        return await sandbox.run(
            [*self._command(self.language.command, sandbox), *self.args],
            scratch,
            limits=sandbox.limits,
            network=self.card.has_network,
            read_only=self.language.read_only,
            stdin=self.stdin,
            use_rlimits=True,
        )

    def _command(self, template: Sequence[str], sandbox: Sandbox) -> list[str]:
        file = self.language.file
        # A file of the same name in the tree must not be taken for the program.
        template = ["{file}" if argument == file else argument for argument in template]
        return fill(sandbox.resolve(template), self.placeholders)


def load_program_task(card: Card, language: Language) -> ProgramTask:
    fields = card.fields
    if card.expected_stdout is None:
        raise fields.error("expected_stdout", "`expected_stdout` is missing. Fill it in.")
    files = fields.section("files")
    for name in files:
        if not is_relative_path(name) or not PurePosixPath(name).parts:
            raise files.error(name, f"`{name}` is outside the program's folder. Give a plain name.")
    return ProgramTask(
        card=card,
        language=language,
        expected_stdout=card.expected_stdout,
        placeholders={
            "file": language.file,
            "caps": ",".join(fields.names("caps")),
            "entrypoint": fields.text("entrypoint") or "main",
        },
        args=fields.texts("args"),
        stdin=fields.verbatim("stdin") or "",
        files={name: files.verbatim(name) or "" for name in files},
        solution=_solution(card, language),
    )


def _solution(card: Card, language: Language) -> str | None:
    """A lone solution is in the card's first language. Text with a line end is the code itself."""
    fields, key = card.fields, "solution"
    if fields.is_section(key):
        fields, key = fields.section(key), language.key
    elif language.key != next(iter(card_languages(card)), "python"):
        return None
    typed = fields.verbatim(key)
    if not typed or "\n" in typed:
        return typed or None
    path = card.path.parent / typed.strip()
    if not path.is_file():
        raise fields.error(key, f"the solution {typed} is not beside the card. Correct its path.")
    return read_text(path)


def failed(gate: str, failure: str, cause: str) -> Grade:
    passed = [Gate(name, True) for name in _GATES[: _GATES.index(gate)]]
    return Grade(
        gates=[*passed, Gate(gate, False, cause)],
        metrics=[Metric("stdout", 0.0, "not compared")],
        failure=failure,
        cause=cause,
    )


def _compared(printed: str, expected: str) -> Grade:
    verdict = Grade(gates=[Gate(name, True) for name in _GATES])
    for number, (found, wanted) in enumerate(zip_longest(_lines(printed), _lines(expected)), 1):
        if found != wanted:
            cause = f"line {number} is {_quoted(found)}, expected {_quoted(wanted)}"
            metrics = [Metric("stdout", 0.0, cause)]
            return replace(verdict, metrics=metrics, failure="logic_error", cause=cause)
    return replace(verdict, metrics=[Metric("stdout", 1.0, "as expected")])


def _lines(output: str) -> list[str]:
    """Space at the end of a line or around the whole is ignored, as the card's hash ignores it."""
    return [line.rstrip() for line in output.strip().split("\n")] if output.strip() else []


def _quoted(line: str | None) -> str:
    return "absent" if line is None else repr(line[:80])


def _execution(verdict: Grade, finished: Finished) -> Execution:
    output = shortened(finished.stdout) + shortened(finished.stderr)
    return Execution(verdict=verdict, seconds=finished.seconds, output=output)
