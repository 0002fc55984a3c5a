"""A folder that holds all that a platform needs to serve the results, and no secret."""

from pathlib import Path
from string import Template
from typing import Literal

from benchdb._analysis.published import Published
from benchdb._core.errors import BenchdbError
from benchdb._publish.access import Access
from benchdb._publish.contents import Contents
from benchdb._publish.output import megabytes, replacing
from benchdb._publish.package import copy_package, server_pins, server_python

Platform = Literal["cloudrun", "vercel"]

_TEMPLATES = Path(__file__).parent / "templates"
# Vercel does not say which SQLite its Python has. The views and the search need a recent one, with
# FTS5 and the mathematical functions.
_OWN_SQLITE = "pysqlite3-binary==0.5.4.post2"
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
) -> tuple[float, Published]:
    """Writes the folder and returns its size in megabytes with what it lacks."""
    if contents.db.resolve().is_relative_to(target.resolve()):
        raise BenchdbError(f"{target} holds the database itself. Name another folder.")
    with replacing(target, platform) as folder:
        published = contents.write_database(folder / "results.db")
        copy_package(folder)
        pins = [*server_pins(), *([_OWN_SQLITE] if platform == "vercel" else [])]
        _write(folder / "requirements.txt", "".join(f"{pin}\n" for pin in pins))
        for name, template in _FILES[platform].items():
            text = Template((_TEMPLATES / template).read_text(encoding="utf-8"))
            _write(folder / name, text.substitute(access=access, python=server_python()))
        size_mb = megabytes(folder)
        if size_mb > max_size_mb:
            raise BenchdbError(_too_large(size_mb, max_size_mb, contents))
    return size_mb, published


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def _too_large(size_mb: float, max_size_mb: int, contents: Contents) -> str:
    smaller = (
        "Leave out transcripts and artifacts"
        if contents.parts & {"transcripts", "artifacts"}
        else "Ingest fewer sources into another database"
    )
    return (
        f"The folder would take {size_mb:,.1f} MB, and the limit is {max_size_mb:,} MB. "
        f"{smaller}, or raise --max-size if the platform takes more. Nothing was uploaded."
    )
