"""Writes docs/commands.md from each command's help: `python -m tests.release.reference`."""

import re
from collections import Counter

import click

from tests.release.support import ROOT, commands

PAGE = ROOT / "docs" / "commands.md"
HEAD = """# Commands

This page is generated from `benchdb COMMAND --help`, which says more. Results go to
standard output, and progress and problems to standard error. The exit status is 0 when all is fine,
warnings included; 1 when something was found wrong, such as a regression; and 2 when the call
itself was wrong.

These options are shared. Each command's first line names those that it takes.

```text
{shared}```
"""
# An option that so many commands describe in the same words is listed once.
SHARED_BY = 3
# Such as [x>=1]. A value beyond it gets an error that states it.
RANGE = re.compile(r"(?:  \[|; )(?:[\d.]+<=?)?x[<>]=?[\d.]+\]")


def option_records(name, command):
    context = click.Context(command, info_name=f"benchdb {name}")
    options = (one for one in command.params if isinstance(one, click.Option))
    records = filter(None, (one.get_help_record(context) for one in options))
    return [(flags.removesuffix(" RANGE"), without_range(text)) for flags, text in records]


def without_range(text):
    return RANGE.sub(lambda found: "]" if found[0].startswith(";") else "", text)


def table(records):
    formatter = click.HelpFormatter(width=100)
    formatter.write_dl(records)
    return formatter.getvalue()


def section(name, command, own, shared):
    context = click.Context(command, info_name=f"benchdb {name}")
    formatter = click.HelpFormatter(width=100)
    named = [f"[{flags.split()[0]}]" for flags, _ in shared]
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    formatter.write_usage(f"benchdb {name}", " ".join([*named, *arguments]), prefix="")
    command.format_help_text(context, formatter)
    text = re.split(r"\n  Examples?:\n", formatter.getvalue())[0]
    usage, summary, *more = text.rstrip().split("\n\n")
    # The topics' pages explain the rest.
    wanted = re.compile("|".join([r"exit\s+status", *re.findall("[A-Z]+", " ".join(arguments))]))
    text = "\n\n".join([usage, summary, *filter(wanted.search, more)]) + "\n"
    options = f"\n{table(own)}" if own else ""
    return f"## {name}\n\n```text\n{text}{options}```\n"


def reference():
    leaves = {name: one for name, one in commands().items() if not isinstance(one, click.Group)}
    records = {name: option_records(name, command) for name, command in leaves.items()}
    uses = Counter(record for own in records.values() for record in own)
    shared = [record for record, count in uses.most_common() if count >= SHARED_BY]
    sections = [
        section(
            name,
            command,
            own=[record for record in records[name] if record not in shared],
            shared=[record for record in records[name] if record in shared],
        )
        for name, command in leaves.items()
    ]
    return "\n".join([HEAD.format(shared=table(shared)), *sections])


if __name__ == "__main__":
    PAGE.write_text(reference())
