"""harnesses.yaml: how each headless agent is started."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchdb._core.errors import BenchdbError
from benchdb._core.reading.fields import load_yaml
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._record.commands import read_command, read_paths
from benchdb._run.sandbox import positive

_NAMES = ("harnesses.yaml", "harnesses.yml")
# `transcript` is taken for other tools' sake: a transcript's form is told by its content.
_KEYS = ("command", "env", "network", "read_only", "memory_mb", "transcript")


@dataclass(frozen=True, slots=True, kw_only=True)
class Harness:
    name: str
    command: Sequence[str]
    # The only variables that are passed on.
    variables: Sequence[str] = ()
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


def find_harness(root: Path, name: str) -> Harness:
    path = next((root / file for file in _NAMES if (root / file).exists()), None)
    if path is None:
        raise BenchdbError(
            f"There is no harnesses.yaml in {root}. Write one, with lines such as "
            f'`{name}: {{command: [my-agent, --model, "{{model}}", "{{prompt}}"]}}`.'
        )
    harnesses = load_yaml(path)
    harnesses.refuse_later_format()
    names = [key for key in harnesses if harnesses.is_section(key)]
    typed = next((key for key in names if key.lower() == name.lower()), None)
    if typed is None:
        raise BenchdbError(
            f"{path.name} has no {name}. Add it, or choose from: {', '.join(names)}."
        )
    fields = harnesses.section(typed)
    refuse_unknown_keys(fields, _KEYS)
    command = read_command(fields, "command")
    if not command:
        raise fields.error("command", "`command` is missing. List the program and its arguments.")
    variables = fields.names("env")
    if not all(variable.isidentifier() for variable in variables):
        raise fields.error("env", "`env` lists the names of variables, never their values.")
    return Harness(
        name=typed,
        command=command,
        variables=variables,
        network=fields.boolean("network") is not False,
        read_only=read_paths(fields, "read_only", root),
        memory_mb=int(positive(fields, "memory_mb", 8192)),
    )
