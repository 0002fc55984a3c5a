"""benchdb publish: put a read-only copy of the site where others can reach it."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from benchdb._cli.options import ANY_FOLDER, db_option
from benchdb._cli.printing import tell

if TYPE_CHECKING:
    from benchdb._publish.access import Access
    from benchdb._publish.contents import Contents
    from benchdb._publish.deploy_folder import Platform

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _contents_options(function: Callable[..., None]) -> Callable[..., None]:
    for name, text in (
        ("--allow-uncommitted", "Publish although some runs are not committed to git."),
        ("--include-artifacts", "Publish the files that the runs produced."),
        ("--include-transcripts", "Publish answers, contexts and transcripts."),
        ("--include-texts", "Publish expected outputs, evidence and notes in an open copy too."),
    ):
        function = click.option(name, is_flag=True, help=text)(function)
    own = "Publish this table or view of your own."
    return db_option(
        click.option("--include-table", multiple=True, metavar="NAME", help=own)(function)
    )


def _folder_options(*, max_size_mb: int) -> _Decorator:
    public = click.option("--public", is_flag=True, help="Let anyone read the site.")
    generate_dir = click.option(
        "--generate-dir",
        type=ANY_FOLDER,
        metavar="DIR",
        help="Write the files here; do not deploy.",
    )
    max_size = click.option(
        "--max-size",
        type=click.IntRange(min=1),
        default=max_size_mb,
        show_default=True,
        metavar="MB",
        help="Refuse to deploy more than this.",
    )
    return lambda function: public(generate_dir(max_size(_contents_options(function))))


def _matching(pattern: str, rule: str) -> Callable[[click.Context, click.Parameter, Any], Any]:
    def check(_context: click.Context, _parameter: click.Parameter, value: str | None) -> Any:
        if value is not None and not re.fullmatch(pattern, value, re.ASCII):
            raise click.BadParameter(rule)
        return value

    return check


@click.group()
def command() -> None:
    """Publish a read-only copy of the site.

    Answers, transcripts, artifacts and your own tables are left out unless you ask for them. A
    copy that anyone can open holds only figures, names and prompts.

    \b
    Example:
      benchdb publish cloudrun --region europe-west1
    """


@command.command()
@click.option(
    "--service",
    default="benchdb",
    show_default=True,
    callback=_matching(
        r"[a-z]([a-z0-9-]{0,47}[a-z0-9])?",
        "Use up to 49 lower-case letters, digits and hyphens, starting with a letter.",
    ),
    help="The service to create or replace.",
)
@click.option("--region", help="The service's region.  [default: gcloud's run/region]")
@click.option("--project", help="The Google Cloud project.  [default: gcloud's own]")
@click.option(
    "--password-secret",
    metavar="NAME",
    callback=_matching(
        r"(projects/[\w-]+/secrets/)?[\w-]+", "Give the secret's name, not the password."
    ),
    help="Ask visitors for the password that this Secret Manager secret holds.",
)
@_folder_options(max_size_mb=2000)
def cloudrun(service: str, password_secret: str | None, public: bool, **options: Any) -> None:
    """Deploy to Google Cloud Run with gcloud.

    By default only Google accounts that may invoke the service get in.

    \b
    Example:
      benchdb publish cloudrun --service results --region europe-west1
    """
    from benchdb._publish.platforms import deploy_to_cloud_run, find_program

    if public and password_secret:
        raise click.UsageError("Choose either --public or --password-secret.")
    access: Access = "public" if public else "password" if password_secret else "identity"
    gcloud = None if options["generate_dir"] else find_program("gcloud")
    place = {name: options.pop(name) for name in ("region", "project")}
    with _deploy_folder("cloudrun", access, **options) as folder:
        if gcloud:
            deploy_to_cloud_run(gcloud, folder, service, access, password_secret, **place)


@command.command()
@click.option(
    "--project", default="benchdb", show_default=True, help="The project to create or replace."
)
@click.option("--scope", help="The Vercel team. Needed if you have several and no terminal.")
# A Python function may take 500 MB, and the server's packages need up to 100.
@_folder_options(max_size_mb=400)
def vercel(project: str, scope: str | None, public: bool, **options: Any) -> None:
    """Deploy to Vercel with its `vercel` command.

    By default visitors need a password. Set BENCHDB_PASSWORD to choose it; otherwise the project
    keeps its current one.

    \b
    Example:
      benchdb publish vercel --project results
    """
    from benchdb._publish.access import PASSWORD_VARIABLE, VERCEL_ADDRESSES
    from benchdb._publish.platforms import deploy_to_vercel, find_program

    program = None if options["generate_dir"] else find_program("vercel")
    password = None if public else os.environ.get(PASSWORD_VARIABLE, "").strip()
    with _deploy_folder("vercel", "public" if public else "password", **options) as folder:
        if program:
            deploy_to_vercel(program, folder, project=project, scope=scope, password=password)
            tell(VERCEL_ADDRESSES)


@command.command()
@click.argument("folder", metavar="DIR", type=ANY_FOLDER)
@click.option(
    "--max-pages",
    type=click.IntRange(min=1),
    default=5000,
    show_default=True,
    metavar="N",
    help="Stop after this many pages. Summaries come before single runs.",
)
@_contents_options
def static(folder: Path, max_pages: int, **options: Any) -> None:
    """Write the main pages into DIR, for any file host.

    The copy has no access control: whoever reaches the files can read them.

    \b
    Example:
      benchdb publish static site
    """
    from benchdb._publish.static import write_static_copy

    contents = _contents(is_open=True, **options)
    copy = write_static_copy(folder, contents, max_pages=max_pages)
    tell(*contents.lines(copy.published))
    click.echo(f"Wrote {copy.pages:,} pages to {folder} ({copy.size_mb:,.1f} MB).")
    if copy.pages_left_out:
        tell(
            f"At least {copy.pages_left_out:,} more lay past --max-pages. "
            "Their links are now plain text."
        )
    tell("A static copy has no access control: whoever reaches the files can read them.")


def _contents(
    db: Path,
    is_open: bool,
    allow_uncommitted: bool,
    include_table: tuple[str, ...],
    **included: bool,
) -> "Contents":
    from benchdb._analysis.published import Part
    from benchdb._publish.commits import check_committed
    from benchdb._publish.contents import Contents

    if not allow_uncommitted and (unchecked := check_committed(db)):
        tell(f"Outside a git checkout, so not checked for being committed: {unchecked:,} runs.")
    included["include_texts"] |= not is_open
    parts = frozenset(part for part in get_args(Part) if included[f"include_{part}"])
    return Contents(db, parts, include_table)


@contextmanager
def _deploy_folder(
    platform: "Platform", access: "Access", generate_dir: Path | None, max_size: int, **options: Any
) -> Iterator[Path]:
    from benchdb._publish.access import WHO_GETS_IN
    from benchdb._publish.deploy_folder import write_deploy_folder

    contents = _contents(is_open=access == "public", **options)
    with tempfile.TemporaryDirectory(prefix="benchdb-") as scratch:
        folder = generate_dir or Path(scratch)
        size_mb, published = write_deploy_folder(
            folder, platform, contents, access=access, max_size_mb=max_size
        )
        tell(*contents.lines(published))
        if generate_dir:
            click.echo(f"Wrote {folder} ({size_mb:,.1f} MB).")
        else:
            tell(f"Uploading {size_mb:,.1f} MB.")
        yield folder
    tell(WHO_GETS_IN[access])
