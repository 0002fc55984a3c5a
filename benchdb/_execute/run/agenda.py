"""Everything that one call of `benchdb run` will do, checked before any of it starts."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchdb._cards.hashes import fingerprint
from benchdb._core.errors import BenchdbError
from benchdb._core.reading.files import read_text
from benchdb._core.settings import load_settings
from benchdb._execute.record.commands import fill
from benchdb._execute.record.folders import runs_folder
from benchdb._execute.record.prompts import system_message, system_prompts, teaching_prompt
from benchdb._execute.record.run_findings import artifact_cap_bytes
from benchdb._execute.run.agents import Agent
from benchdb._execute.run.harnesses import find_harness
from benchdb._execute.run.oneshots import ResultTask
from benchdb._execute.run.profiles import Profile, find_profile
from benchdb._execute.run.programs import ProgramTask
from benchdb._execute.run.sandbox import load_sandbox
from benchdb._execute.run.tasks import Task, choose_tasks, language_key
from benchdb._execute.run.workspace import Workspace, load_workspace

# A part of the variant: a run that may repair is another kind of attempt, even if it need not.
REPAIR = "repair"

Backend = Profile | Agent


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The call. With no plan, profile or harness, it asks for the oracle alone."""

    root: Path
    cards: Sequence[str]
    tags: Sequence[str]
    profiles: Sequence[str]
    harnesses: Sequence[str]
    models: Sequence[str]
    systems: Sequence[str]
    languages: Sequence[str]
    variant: str
    batch: str | None
    repeats: int
    jobs: int
    repair: bool
    workspace: Path | None
    no_sandbox: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """The runs that one backend is to make of one task."""

    # None for the oracle.
    backend: Backend | None
    task: Task
    variant: str
    repeats: int
    may_repair: bool = False
    setup: str = ""
    # The system prompt that is being tested, without the card's own.
    system: str = ""

    @property
    def system_hash(self) -> str:
        return self.system and fingerprint(self.system)

    @property
    def dataset(self) -> str | None:
        return None if self.task.card.dataset is None else self.task.card.path.stem

    @property
    def model(self) -> str:
        return self.backend.model if self.backend else "oracle"

    @property
    def harness(self) -> str:
        if isinstance(self.backend, Agent):
            return self.backend.harness.name
        return self.backend.harness if self.backend else "reference"

    @property
    def profile(self) -> str | None:
        return self.backend.name if isinstance(self.backend, Profile) else None

    @property
    def who(self) -> tuple[str, str, str]:
        return self.model, self.harness, self.profile or ""

    @property
    def what(self) -> tuple[str, ...]:
        card = self.task.card
        return card.suite or "", card.id, card.card_hash, self.variant, self.setup, self.system_hash

    @property
    def target(self) -> str | None:
        """The address that is asked, or the command that is started."""
        if isinstance(self.backend, Agent):
            return shlex.join(fill(self.backend.harness.command, {"model": self.model}))
        return self.backend.base_url if self.backend else None


class Agenda:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.root = request.root.resolve()
        self.settings = load_settings(self.root)
        self.sandbox = load_sandbox(self.root, self.settings, is_waived=request.no_sandbox)
        self.runs = runs_folder(self.root, self.settings)
        self.entries: list[Entry] = []

    @property
    def is_oracle(self) -> bool:
        return not any(entry.backend for entry in self.entries)

    @cached_property
    def _workspace(self) -> Workspace:
        return load_workspace(self.root, self.settings, self.request.workspace)

    def workspace(self, task: Task) -> Workspace | None:
        """For a card's own commands. Other cards can be run in a tree that has no commit."""
        has_commands = isinstance(task, ResultTask) and (task.solution or task.scorer)
        return self._workspace if has_commands else None

    def agent(self, harness_name: str, model: str) -> Agent:
        workspace = self._workspace
        harness = find_harness(self.root, harness_name)
        self.sandbox.refuse_to_show(harness.read_only)
        cap = artifact_cap_bytes(self.settings)
        return Agent(harness=harness, model=model, workspace=workspace, artifact_cap_bytes=cap)

    def setups(self, backend: Backend | None, task: Task) -> Mapping[str, str]:
        """System prompts by name: the call's, else the profile's, else the dataset's."""
        own = backend.systems if isinstance(backend, Profile) else {}
        found = backend and (self._systems or own or system_prompts(task.card.dataset))
        return found or {"": ""}

    @cached_property
    def _systems(self) -> dict[str, str]:
        prompts = dict(map(_named_prompt, self.request.systems))
        if len(prompts) < len(self.request.systems):
            raise BenchdbError("Two system prompts have one name. Rename one.")
        return prompts

    def stack(self, entry: Entry) -> Mapping[str, str]:
        stack, task = {}, entry.task
        if entry.system:
            stack["system_prompt"] = entry.system_hash
        if isinstance(task, ProgramTask) and entry.backend:
            teaching = teaching_prompt(task.card, task.language, self.root)
            stack["teaching_prompt"] = fingerprint(teaching) if teaching else "none"
        if self.request.workspace:
            stack["workspace"] = self._workspace.commit[:7]
        return stack

    def check(self, tell: Callable[[str], None]) -> None:
        """Raises now what would stop the batch half-way."""
        entries = [entry for entry in self.entries if entry.backend or entry.task.solution]
        for entry in entries:
            self.stack(entry)
            system_message(entry.task.card, entry.system)
            self.workspace(entry.task)
        for warning in dict.fromkeys(_warnings([entry for entry in entries if entry.backend])):
            tell(f"Warning: {warning}")


def make_agenda(request: Request, tell: Callable[[str], None]) -> Agenda:
    """Every profile or harness, with every model, on every card."""
    agenda = Agenda(request)
    is_oracle = not request.profiles and not request.harnesses
    tasks = choose_tasks(
        agenda.root,
        agenda.settings,
        request.cards,
        tags=request.tags,
        asked_languages=request.languages,
        every_language=is_oracle,
        tell=tell,
    )
    if not tasks and not is_oracle:
        raise BenchdbError("None of these cards can be run this way. The lines above say why.")
    profiles = [find_profile(agenda.settings, name) for name in request.profiles]
    backends: list[Backend | None] = [
        *(one.with_model(model) for one in profiles for model in request.models or [one.model]),
        *(agenda.agent(name, model) for name in request.harnesses for model in request.models),
    ]
    entries = (
        _entry(backend, task, request, _setup(backend, name, backends), system)
        for backend in backends or [None]
        for task in tasks
        for name, system in agenda.setups(backend, task).items()
    )
    agenda.entries += {(one.who, one.what, one.task.card.path): one for one in entries}.values()
    agenda.check(tell)
    return agenda


def _named_prompt(typed: str) -> tuple[str, str]:
    if os.path.isfile(typed):
        return Path(typed).stem, read_text(typed).strip()
    if named := re.fullmatch(r"(\w[\w.-]*)=(.*)", typed, re.DOTALL):
        return named[1], named[2].strip()
    # Taken as the prompt itself, a mistyped path would be sent to the model.
    raise BenchdbError(f"--system {typed[:60]} is no file. Give a file, or NAME=TEXT.")


def _setup(backend: Backend | None, prompt_name: str, backends: Sequence[Backend | None]) -> str:
    """Profiles that serve one model are told apart by their names, and never pooled."""
    if not isinstance(backend, Profile):
        return prompt_name
    profiles = (one for one in backends if isinstance(one, Profile) and one.name != backend.name)
    is_shared = (backend.model, backend.harness) in {(one.model, one.harness) for one in profiles}
    return ", ".join(filter(None, (backend.name if is_shared else "", prompt_name)))


def _entry(backend: Backend | None, task: Task, request: Request, setup: str, system: str) -> Entry:
    may_repair = request.repair and isinstance(task, ProgramTask)
    parts = (language_key(task), request.variant.strip(), may_repair and REPAIR)
    return Entry(
        backend=backend,
        task=task,
        variant="+".join(part for part in parts if part),
        repeats=request.repeats if backend or task.solution else 0,
        may_repair=may_repair,
        setup=setup,
        system=system,
    )


def _warnings(entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        task, card = entry.task, entry.task.card
        if card.replaces_teaching_prompt:
            yield f"{card.id} has `prompt`, so no teaching prompt is sent with it."
        if "compute_seconds" in card.fields.section("budget"):
            yield f"of {card.id}'s budget, only `run_seconds` is enforced."
        if isinstance(task, ResultTask) and not task.checks and not task.scorer:
            yield f"{card.id} has no rubric, `checks` or `scorer`, so its runs stay pending."
        if (
            entry.profile
            and not isinstance(task, ProgramTask)
            and (card.fields.names("datasets") or any(check.file for check in task.checks))
        ):
            yield f"{card.id} works with files, which only an agent can open or save."
