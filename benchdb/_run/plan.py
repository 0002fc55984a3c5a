"""Everything that one call of `benchdb run` will do, checked before any of it starts."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchdb._core.errors import BenchdbError
from benchdb._core.settings import Settings, load_settings
from benchdb._record.commands import fill
from benchdb._record.folders import runs_folder
from benchdb._record.prompts import teaching_prompt
from benchdb._record.run_findings import artifact_cap_bytes
from benchdb._run.agent_work import ResultTask
from benchdb._run.agents import Agent
from benchdb._run.completions import fingerprint
from benchdb._run.harnesses import find_harness
from benchdb._run.profiles import Profile, find_profile
from benchdb._run.programs import ProgramTask
from benchdb._run.sandbox import Sandbox, load_sandbox
from benchdb._run.tasks import Task, choose_tasks, language_key
from benchdb._run.workspace import Workspace, load_workspace


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The call. With neither profile nor harness, it asks for the oracle alone."""

    root: Path
    cards: Sequence[str]
    profile: str | None
    harness: str | None
    model: str | None
    languages: Sequence[str]
    variant: str
    batch: str | None
    repeats: int
    jobs: int
    repair: bool
    workspace: Path | None
    no_sandbox: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    request: Request
    settings: Settings
    sandbox: Sandbox
    tasks: Sequence[Task]
    # None for the oracle.
    entrant: Profile | Agent | None
    workspace: Workspace | None

    @property
    def runs(self) -> Path:
        return runs_folder(self.sandbox.root, self.settings)

    @property
    def model(self) -> str:
        return self.entrant.model if self.entrant else "oracle"

    @property
    def harness(self) -> str:
        if isinstance(self.entrant, Agent):
            return self.entrant.harness.name
        return self.entrant.harness if self.entrant else "reference"

    @property
    def profile(self) -> str | None:
        return self.entrant.name if isinstance(self.entrant, Profile) else None

    @property
    def target(self) -> str | None:
        """The address that is asked, or the command that is started."""
        if isinstance(self.entrant, Agent):
            return shlex.join(fill(self.entrant.harness.command, {"model": self.model}))
        return self.entrant.base_url if self.entrant else None

    def variant(self, task: Task) -> str:
        """A run that may repair is another kind of attempt, even where it did not need to."""
        parts = (language_key(task), self.request.variant.strip(), self.request.repair and "repair")
        return "+".join(part for part in parts if part)

    def stack(self, task: Task) -> Mapping[str, str]:
        stack = {}
        if isinstance(task, ProgramTask) and self.entrant:
            teaching = teaching_prompt(task.card, task.language, self.sandbox.root)
            stack["teaching_prompt"] = fingerprint(teaching) if teaching else "none"
        if self.workspace and self.request.workspace:
            stack["workspace"] = self.workspace.commit[:7]
        return stack


def make_plan(request: Request, tell: Callable[[str], None]) -> Plan:
    root = request.root.resolve()
    settings = load_settings(root)
    sandbox = load_sandbox(root, settings, is_waived=request.no_sandbox)
    is_oracle = not request.profile and not request.harness
    tasks = choose_tasks(
        root,
        settings,
        request.cards,
        asked_languages=request.languages,
        only_programs=bool(request.profile),
        every_language=is_oracle,
        tell=tell,
    )
    if not tasks and not is_oracle:
        raise BenchdbError("None of these cards can be run this way. The lines above say why.")
    workspace = None
    if request.harness or any(isinstance(task, ResultTask) and task.solution for task in tasks):
        workspace = load_workspace(root, settings, request.workspace)
    entrant: Profile | Agent | None = None
    if request.profile:
        entrant = find_profile(settings, request.profile)
        entrant = replace(entrant, model=request.model or entrant.model)
    elif request.harness and request.model and workspace:
        harness = find_harness(root, request.harness)
        sandbox.refuse_to_show(harness.read_only)
        cap_bytes = artifact_cap_bytes(settings)
        entrant = Agent(
            harness=harness, model=request.model, workspace=workspace, artifact_cap_bytes=cap_bytes
        )
    plan = Plan(
        request=request,
        settings=settings,
        sandbox=sandbox,
        tasks=tasks,
        entrant=entrant,
        workspace=workspace,
    )
    for task in tasks if entrant else ():
        plan.stack(task)
        if task.card.replaces_teaching_prompt:
            tell(f"Warning: {task.card.id} has `prompt`, so no teaching prompt is sent with it.")
        if "compute_seconds" in task.card.fields.section("budget"):
            tell(f"Warning: of {task.card.id}'s budget, only `run_seconds` is enforced.")
    return plan
