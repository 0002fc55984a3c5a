"""harnesses.yaml: how each headless agent is started."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchdb._core.errors import BenchdbError
from benchdb._core.reading.fields import Fields, load_yaml
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._execute.record.commands import read_command, read_paths

_NAMES = ("harnesses.yaml", "harnesses.yml")
_BUILT_IN = Path(__file__).with_name(_NAMES[0])
# `transcript` is taken for other tools' sake: a transcript's form is told by its content.
_KEYS = (
    *("command", "version", "chat", "env", "set_env", "network", "read_only", "memory_mb"),
    "transcript",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Harness:
    name: str
    command: Sequence[str]
    # A command that prints the agent's version.
    version: Sequence[str] = ()
    # It answers one message, so it gets no instructions for working unattended.
    is_chat: bool = False
    # The only variables that are passed on.
    variables: Sequence[str] = ()
    # Settings that are no secret.
    fixed_env: Mapping[str, str] = field(default_factory=dict)
    # An agent has to reach its model.
    network: bool = True
    read_only: Sequence[Path] = ()
    memory_mb: int = 8192

    def env(self) -> dict[str, str]:
        for variable in self.variables:
            if not os.environ.get(variable):
                raise BenchdbError(f"{variable} is not set, and {self.name} needs it. Export it.")
        return {variable: os.environ[variable] for variable in self.variables}

    def secrets(self) -> list[str]:
        return [value for value in self.env().values() if not os.path.exists(value)]


def has_harness(root: Path, name: str) -> bool:
    return name.lower() in _described(root)


def _described(root: Path) -> dict[str, tuple[str, Fields]]:
    """By name in lower case. A tree's own entry replaces the one that comes with benchdb."""
    own = [root / name for name in _NAMES if (root / name).exists()]
    described: dict[str, tuple[str, Fields]] = {}
    for harnesses in map(load_yaml, [_BUILT_IN, *own[:1]]):
        harnesses.refuse_later_format()
        names = filter(harnesses.is_section, harnesses)
        described |= {name.lower(): (name, harnesses.section(name)) for name in names}
    return described


def find_harness(root: Path, name: str) -> Harness:
    described = _described(root)
    if name.lower() not in described:
        raise BenchdbError(
            f"There is no harness {name}. Choose from: {', '.join(described)}. Or add it to "
            f'{root / _NAMES[0]}, as in `{name}: {{command: [PROGRAM, "{{prompt}}"]}}`.'
        )
    typed, fields = described[name.lower()]
    refuse_unknown_keys(fields, _KEYS)
    command = read_command(fields, "command")
    if not command:
        raise fields.error("command", "`command` is missing. List the program and its arguments.")
    variables = fields.names("env")
    if not all(variable.isidentifier() for variable in variables):
        raise fields.error("env", "`env` lists the names of variables, never their values.")
    fixed = fields.section("set_env")
    fixed_env = {variable: fixed.verbatim(variable) or "" for variable in fixed}
    if not all(name.isidentifier() and "\0" not in text for name, text in fixed_env.items()):
        raise fields.error("set_env", "`set_env` takes lines such as `DISABLE_TELEMETRY: 1`.")
    # Codex's transcript does not give its version.
    asked = [command[0], "--version"] if Path(command[0]).name == "codex" else []
    return Harness(
        name=typed,
        command=command,
        version=read_command(fields, "version") or asked,
        is_chat=bool(fields.boolean("chat")),
        variables=variables,
        fixed_env=fixed_env,
        network=fields.boolean("network") is not False,
        read_only=read_paths(fields, "read_only", root),
        memory_mb=int(fields.positive("memory_mb", 8192)),
    )
