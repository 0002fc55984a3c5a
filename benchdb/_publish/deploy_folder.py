"""A folder that holds all that a platform needs to serve the results, and no secret."""

from pathlib import Path
from string import Template
from typing import Literal

from benchdb._core.errors import BenchdbError
from benchdb._publish.access import Access
from benchdb._publish.contents import Contents
from benchdb._publish.output import megabytes, replacing
from benchdb._publish.package import copy_package, server_pins, server_python

Platform = Literal["cloudrun", "vercel"]

_TEMPLATES = Path(__file__).parent / "templates"
# Each file's name in the folder, with its template.
_FILES: dict[Platform, dict[str, str]] = {
    "cloudrun": {
        "app.py": "app.py.txt",
        "Dockerfile": "Dockerfile.txt",
        ".gcloudignore": "upload-list.txt",
    },
    "vercel": {
        "app.py": "app.py.txt",
        "vercel.json": "vercel.json.txt",
        ".python-version": "python-version.txt",
        ".vercelignore": "upload-list.txt",
    },
}


def write_deploy_folder(
    target: Path, platform: Platform, contents: Contents, *, access: Access, max_size_mb: int
) -> float:
    """Writes the folder and returns its size in megabytes."""
    if contents.db.resolve().is_relative_to(target.resolve()):
        raise BenchdbError(f"{target} holds the database itself. Name another folder.")
    with replacing(target, platform) as folder:
        contents.write_database(folder / "results.db")
        copy_package(folder)
        _write(folder / "requirements.txt", "".join(f"{pin}\n" for pin in server_pins()))
        for name, template in _FILES[platform].items():
            text = Template((_TEMPLATES / template).read_text(encoding="utf-8"))
            _write(folder / name, text.substitute(access=access, python=server_python()))
        size_mb = megabytes(folder)
        if size_mb > max_size_mb:
            raise BenchdbError(_too_large(size_mb, max_size_mb, contents))
    return size_mb


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def _too_large(size_mb: float, max_size_mb: int, contents: Contents) -> str:
    smaller = (
        "Leave out transcripts and artifacts"
        if contents.transcripts or contents.artifacts
        else "Ingest fewer sources into another database"
    )
    return (
        f"The folder would take {size_mb:,.1f} MB, and the limit is {max_size_mb:,} MB. "
        f"{smaller}, or raise --max-size if the platform takes more. Nothing was uploaded."
    )
