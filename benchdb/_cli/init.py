import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from benchdb._cli.options import ANY_FOLDER, FOLDER, format_option
from benchdb._cli.printing import print_json
from benchdb._core.text_tables import table

if TYPE_CHECKING:
    from benchdb._execute.record.inheriting import ClassedFile

_MOST_LISTED_IN_A_FOLDER = 50


@click.command("init")
@click.argument("folder", default=".", type=ANY_FOLDER)
@click.option("--suite", metavar="NAME", help="The suite's name.  [default: the folder's name]")
@click.option(
    "--from",
    "tree",
    metavar="TREE",
    type=FOLDER,
    help="Copy this tree's settings and protocol, and write blank cards like its own.",
)
@click.option(
    "--ci",
    type=click.Choice(["github"], case_sensitive=False),
    help="Add a workflow that gates pull requests.",
)
@click.option(
    "--ci-source",
    metavar="OWNER/REPO",
    help="With --ci, benchmark the pull requests of this other repository.",
)
@format_option
def command(
    folder: Path,
    suite: str | None,
    tree: Path | None,
    ci: str | None,
    ci_source: str | None,
    output_format: str,
) -> None:
    """Start a benchmark in FOLDER, overwriting nothing.

    Writes benchdb.yml, an example card, a Makefile, and instructions for people and agents, and
    adds results.db to .gitignore. Where there is a benchdb.yml already, --ci adds only
    the workflows.

    \b
    Example:
      benchdb init benchmarks --suite docs-assistant
    """
    from benchdb._core.settings import load_settings
    from benchdb._execute.record.inheriting import Inheritance, inherit
    from benchdb._execute.record.starting import ignore_derived_files, starter_files, write_new_file

    if ci_source and not ci:
        raise click.UsageError("--ci-source needs --ci github.")
    root = Path(os.path.abspath(folder))
    suite = (suite or "").strip() or root.name or "benchmarks"
    inheritance = inherit(tree, suite) if tree else Inheritance({}, [])
    only_workflows = ci and not tree and load_settings(root).root is not None
    files = {} if only_workflows else starter_files(root, suite, inheritance.files)
    advice = [] if only_workflows else ["Next: write your cards, and read PROTOCOL.md."]
    if tree:
        advice.append("The copied settings name the old suite's stack and tools: review them.")
    if ci:
        from benchdb._execute.workflows import github_workflows

        workflows = github_workflows(root, source_repository=ci_source)
        files.update(workflows.files)
        advice.append(workflows.next_steps)
    written = [
        (Path(os.path.relpath(path, root)).as_posix(), write_new_file(path, text))
        for path, text in files.items()
    ]
    written.append((".gitignore", ignore_derived_files(root)))
    if output_format == "json":
        report = {
            "files": [{"path": path, "action": action} for path, action in written],
            "source_files": [file._asdict() for file in inheritance.classed],
        }
        print_json(report)
    else:
        if tree:
            rows = _classed_rows(inheritance.classed)
            click.echo(table(["Source file", "Kind", "Outcome"], rows, output_format) + "\n")
        click.echo(table(["File", "Action"], written, output_format))
    click.echo("\n".join(advice), err=True)


def _classed_rows(files: "list[ClassedFile]") -> list[tuple[str, str, str]]:
    """Many files that share a top folder, a kind and an outcome are one row."""
    groups = [(file.path.partition("/")[0], file.kind, file.becomes) for file in files]
    sizes = Counter(groups)
    rows = []
    for file, group in zip(files, groups, strict=True):
        is_summed = sizes[group] > _MOST_LISTED_IN_A_FOLDER
        name = f"{group[0]}/ ({sizes[group]} files)" if is_summed else file.path
        verb = "blank" if file.kind == "card" else "copy"
        rows.append((name, file.kind, f"{verb}: {file.becomes}" if file.becomes else "not copied"))
    return list(dict.fromkeys(rows))
