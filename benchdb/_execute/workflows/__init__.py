"""GitHub Actions workflows that benchmark pull requests against the default branch."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from benchdb._cards.tree import card_folders
from benchdb._core.errors import BenchdbError
from benchdb._core.settings import load_settings

_REPOSITORY = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+", re.ASCII)

# GitHub's expressions already use double braces.
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<@",
    variable_end_string="@>",
    comment_start_string="<#",
    comment_end_string="#>",
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=StrictUndefined,
)


@dataclass(frozen=True, slots=True)
class Workflows:
    files: dict[Path, str]
    next_steps: str


def github_workflows(root: Path, *, source_repository: str | None = None) -> Workflows:
    """The files for the tree at root. With a source repository, that one dispatches to this."""
    if source_repository is not None and not _REPOSITORY.fullmatch(source_repository):
        raise BenchdbError(
            f"{source_repository!r} is not a GitHub repository. Write it as OWNER/REPOSITORY."
        )
    root = root.resolve()
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    tree = root.relative_to(top)
    cards = next((f for f in card_folders(load_settings(root)) if (root / f).is_dir()), "cards")

    if source_repository is None:
        templates = {"workflows/benchmark.yml": "same-repository.yml.j2"}
    else:
        tree = "bench" / tree
        templates = {
            "workflows/benchmark.yml": "bench-repository.yml.j2",
            "for-source-repository/request-benchmark.yml": "source-repository.yml.j2",
        }
    values = {"source": source_repository, "tree": _text(tree.as_posix()), "cards": _text(cards)}
    return Workflows(
        files={
            top / ".github" / name: _TEMPLATES.get_template(template).render(values)
            for name, template in templates.items()
        },
        next_steps=_TEMPLATES.get_template("next-steps.txt.j2").render(values).rstrip(),
    )


def _text(folder: str) -> str:
    """A YAML string that GitHub leaves as it is."""
    if "${{" in folder:
        raise BenchdbError(f"GitHub would read {folder} as an expression. Rename the folder.")
    return json.dumps(folder, ensure_ascii=False)
