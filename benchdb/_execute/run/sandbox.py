"""Where model-written code runs: bubblewrap, a container command, or, by flag, nowhere safe."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from benchdb._core.errors import BenchdbError
from benchdb._core.processes import Finished, Limits, run_limited
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.settings import Settings
from benchdb._execute.record.commands import fill, read_command, read_paths
from benchdb._execute.run import bubblewrap

_KEYS = ("seconds", "memory_mb", "output_kb", "read_only", "command", "stop")
_CLEAN_ENV = {"LANG": "C.UTF-8", "TZ": "UTC", "PYTHONHASHSEED": "0", "NO_COLOR": "1"}
# What the client of a container engine needs to find that engine.
_ENGINE_ENV = ("HOME", "XDG_RUNTIME_DIR", "DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST")
_ENGINE_FAILED = 125
_NPM_PROGRAMS = "node_modules/.bin"
SETUP_LIMITS = Limits(seconds=120, memory_mb=4096, output_kb=1024)
_WAYS_OUT = (
    "Install bubblewrap, or set `sandbox.command` in benchdb.yml to a container command. "
    "--no-sandbox runs model-written code with all your rights."
)


class LaunchError(BenchdbError):
    """A command could not be started, which says nothing about the model."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Holds work/, where a command starts, home/ and tmp/."""
    with tempfile.TemporaryDirectory(prefix="benchdb-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        for part in ("work", "home", "tmp"):
            (scratch / part).mkdir()
        yield scratch


@dataclass(frozen=True, slots=True, kw_only=True)
class Sandbox:
    kind: Literal["bubblewrap", "container", "none"]
    root: Path
    # For a model's program. Agents and scorers have their own.
    limits: Limits
    read_only: Sequence[Path] = ()
    container: Sequence[str] = ()
    stop: Sequence[str] = ()

    def place(self, scratch: Path) -> Path:
        """Where a command sees its scratch folder."""
        return scratch if self.kind == "none" else bubblewrap.INSIDE

    def resolve(self, template: Sequence[str]) -> list[str]:
        """Finds the program, and the tree's files that the template names."""
        if self.kind == "container" or not template:
            return list(template)
        program, *arguments = template
        program = os.path.expanduser(program)
        if program in ("python", "python3"):
            program = str(bubblewrap.base_python())
        elif "/" in program or "{" in program:
            program = self._in_tree(program)
        elif found := shutil.which(program) or shutil.which(self.root / _NPM_PROGRAMS / program):
            program = os.path.abspath(found)
        else:
            raise LaunchError(f"{program} is not on PATH. Install it, or give its full path.")
        if os.path.isabs(program) and not shutil.which(program):
            raise LaunchError(f"{program} is missing or not executable. Correct the command.")
        return [program, *map(self._in_tree, arguments)]

    def _in_tree(self, name: str) -> str:
        return os.path.abspath(self.root / name) if os.path.isfile(self.root / name) else name

    def refuse_to_show(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if any(folder.is_relative_to(path.resolve()) for folder in (self.root, Path.home())):
                raise BenchdbError(
                    f"`read_only` names {path}, which holds the answers or your home folder. "
                    "Name only the folders within it that are needed."
                )

    async def verify(self) -> None:
        """Refuses before any model is paid for."""
        if self.kind == "bubblewrap" and not shutil.which("bwrap"):
            raise BenchdbError(f"There is no sandbox: bwrap is not on PATH. {_WAYS_OUT}")
        try:
            if self.kind != "none":
                await self.output_of(["/bin/sh", "-c", ":"])
        except LaunchError as error:
            raise BenchdbError(f"The sandbox does not work: {error} {_WAYS_OUT}") from error

    async def output_of(self, template: Sequence[str], **options: Any) -> str:
        """Of a command that must succeed, such as one that prints a version."""
        with scratch_folder() as scratch:
            command = self.resolve(template)
            finished = await self.run(command, scratch, limits=SETUP_LIMITS, **options)
        if finished.exit_code != 0:
            raise LaunchError(f"{finished.last_words.rstrip('.')}.")
        return finished.stdout or finished.stderr

    async def run(
        self,
        command: Sequence[str],
        scratch: Path,
        *,
        limits: Limits,
        network: bool = False,
        read_only: Sequence[Path] = (),
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        use_rlimits: bool = False,
    ) -> Finished:
        """Runs a resolved command in scratch/work."""
        values = {
            "folder": scratch,
            "name": scratch.name,
            "network": "host" if network else "none",
            "memory_mb": limits.memory_mb,
        }
        if env and self.kind == "container":
            command = _with_variables(command, env, scratch)
            # The container command may also name one itself, as in `-e NAME`.
            env = {name: value for name, value in env.items() if name not in _ENGINE_ENV}
        wrapped, own_env = self._wrap(command, scratch, values, network, read_only)
        finished = None
        try:
            finished = await run_limited(
                wrapped,
                cwd=scratch / "work",
                env={**_CLEAN_ENV, **own_env, **(env or {})},
                limits=limits,
                stdin=stdin,
                use_rlimits=use_rlimits and self.kind != "container",
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise LaunchError(f"{Path(wrapped[0]).name} could not be started: {cause}.") from error
        finally:
            # Killing a container engine's client leaves its container running.
            if self.kind == "container" and self.stop and (not finished or finished.overrun):
                with suppress(OSError):
                    stop = fill(self.stop, values)
                    await run_limited(stop, cwd=self.root, env=own_env, limits=SETUP_LIMITS)
        if self._failed_to_launch(finished):
            raise LaunchError(f"{finished.last_words.rstrip('.')}.")
        return replace(finished, stderr=finished.stderr.replace(str(scratch), "/benchdb"))

    def _wrap(
        self,
        command: Sequence[str],
        scratch: Path,
        values: Mapping[str, object],
        network: bool,
        read_only: Sequence[Path],
    ) -> tuple[list[str], dict[str, str]]:
        path = os.pathsep.join(os.get_exec_path())
        if self.kind == "container":
            env = {name: os.environ[name] for name in _ENGINE_ENV if name in os.environ}
            return [*fill(self.container, values), *command], {**env, "PATH": path}
        if self.kind == "none":
            places = {"HOME": str(scratch / "home"), "TMPDIR": str(scratch / "tmp")}
            return list(command), {"PATH": path, **places}
        arguments, env = bubblewrap.wrap(
            [str(bubblewrap.INSIDE / "work" / command[0]), *command[1:]],
            scratch=scratch,
            network=network,
            read_only=[*self.read_only, *read_only],
            private=[Path.home(), self.root],
        )
        return [shutil.which("bwrap") or "bwrap", *arguments], env

    def _failed_to_launch(self, finished: Finished) -> bool:
        if self.kind == "container":
            return finished.exit_code == _ENGINE_FAILED
        is_from_bwrap = finished.stderr.startswith("bwrap: ") and not finished.stdout
        return self.kind == "bubblewrap" and finished.exit_code == 1 and is_from_bwrap


def _with_variables(command: Sequence[str], env: Mapping[str, str], scratch: Path) -> list[str]:
    """No engine passes variables on unasked, and in its arguments any user could read them.

    So they go through the mounted folder, in a file that is emptied before the command starts.
    """
    lines = (f"export {name}={shlex.quote(value)}\n" for name, value in env.items())
    (scratch / "variables").write_bytes(os.fsencode("".join(lines)))
    file = str(bubblewrap.INSIDE / "variables")
    return ["/bin/sh", "-c", '. "$0" && : >"$0" && exec "$@"', file, *command]


def load_sandbox(root: Path, settings: Settings, *, is_waived: bool) -> Sandbox:
    fields = settings.fields.section("sandbox")
    refuse_unknown_keys(fields, _KEYS)
    container = read_command(fields, "command")
    if container and not any("{folder}" in argument for argument in container):
        message = "`command` must mount `{folder}` at /benchdb, and start in /benchdb/work."
        raise fields.error("command", message)
    sandbox = Sandbox(
        kind="none" if is_waived else "container" if container else "bubblewrap",
        root=root,
        limits=Limits(
            seconds=fields.positive("seconds", 30),
            memory_mb=int(fields.positive("memory_mb", 1024)),
            output_kb=int(fields.positive("output_kb", 1024)),
        ),
        read_only=read_paths(fields, "read_only", root),
        container=container,
        stop=read_command(fields, "stop"),
    )
    sandbox.refuse_to_show(sandbox.read_only)
    return sandbox
