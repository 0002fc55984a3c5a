"""Results go to standard output, and all else to standard error."""

import json
import sys

import click

from benchdb._core.text_tables import plain


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2))


def tell(*lines: object) -> None:
    for line in lines:
        click.echo(plain(line), err=True)


def tell_above_progress(line: str) -> None:
    from tqdm import tqdm

    tqdm.write(plain(line), file=sys.stderr)
