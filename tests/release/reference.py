"""Writes docs/commands.md from each command's help: `python -m tests.release.reference`."""

from collections import Counter

import click

from tests.release.support import ROOT, commands

PAGE = ROOT / "docs" / "commands.md"
HEAD = """# Commands

This page is generated from `benchdb COMMAND --help`. Results go to standard output, and progress
and problems to standard error. The exit status is 0 when all is fine, warnings included; 1 when
something was found wrong, such as a regression; and 2 when the call itself was wrong.

These options are shared. Each command's first line names those that it takes.

```text
{shared}```
"""
# An option that so many commands describe in the same words is listed once.
SHARED_BY = 3


def option_records(name, command):
    context = click.Context(command, info_name=f"benchdb {name}")
    options = (one for one in command.params if isinstance(one, click.Option))
    return [record for one in options if (record := one.get_help_record(context))]


def table(records):
    formatter = click.HelpFormatter(width=100)
    formatter.write_dl(records)
    return formatter.getvalue()


def reference():
    records = {name: option_records(name, command) for name, command in commands().items()}
    uses = Counter(record for own in records.values() for record in own)
    shared = [record for record, count in uses.most_common() if count >= SHARED_BY]
    sections = [HEAD.format(shared=table(shared))]
    for name, command in commands().items():
        context = click.Context(command, info_name=f"benchdb {name}")
        formatter = click.HelpFormatter(width=100)
        named = [f"[{one[0].split()[0]}]" for one in records[name] if one in shared]
        formatter.write_usage(
            f"benchdb {name}", " ".join([*named, *command.collect_usage_pieces(context)]), prefix=""
        )
        command.format_help_text(context, formatter)
        own = [record for record in records[name] if record not in shared]
        options = f"\n{table(own)}" if own else ""
        sections.append(f"## {name}\n\n```text\n{formatter.getvalue()}{options}```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference())
