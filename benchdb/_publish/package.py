"""This very installation of benchdb, as files that a server imports and the pins that it needs."""

import shutil
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchdb._core.errors import BenchdbError

_PACKAGE = Path(__file__).parents[1]
# Only ingest, recording and export use these.
_NOT_FOR_SERVING = {
    *("defusedxml", "junitparser", "kingfisher-secret-scanner", "pandas", "psutil"),
    *("python-calamine", "ruamel-yaml", "sqlite-utils", "tqdm", "zstandard"),
}
# What both platforms offer.
_SERVER_PYTHONS = ((3, 12), (3, 14))


def server_python() -> str:
    """The offered Python nearest to this one, for which the pins were chosen."""
    oldest, newest = _SERVER_PYTHONS
    major, minor = min(max(sys.version_info[:2], oldest), newest)
    return f"{major}.{minor}"


def copy_package(folder: Path) -> None:
    """Lays benchdb out as pip would, so that Datasette finds the plugin by its entry point."""
    if not (_PACKAGE / "_web/static/vega-bundle.js").is_file():
        raise BenchdbError("This installation lacks its chart library. Install benchdb again.")
    copy = folder / "benchdb"
    shutil.copytree(
        _PACKAGE,
        copy,
        ignore=shutil.ignore_patterns("__pycache__", ".*"),
        copy_function=shutil.copyfile,
    )
    if not (copy / "_web/metadata.yml").exists():
        # An editable installation reads it from the top of the checkout.
        shutil.copyfile(_PACKAGE.parent / "metadata.yml", copy / "_web/metadata.yml")

    installed = metadata.distribution("benchdb")
    info = folder / f"benchdb-{installed.version}.dist-info"
    # The other files there record this machine's paths.
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        (info / name).parent.mkdir(parents=True, exist_ok=True)
        (info / name).write_text(installed.read_text(name) or "", encoding="utf-8")


def server_pins() -> list[str]:
    """Each package that the server needs, at the version that is installed here."""
    versions: dict[str, str] = {}
    seen: set[tuple[str, str]] = set()
    waiting = [need for need in _needs("benchdb", "") if _name(need) not in _NOT_FOR_SERVING]
    while waiting:
        need = waiting.pop()
        name = _name(need)
        try:
            versions[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            raise BenchdbError(
                f"The server needs {name}, which is not installed here, so its version cannot "
                "be pinned. Install it and publish again."
            ) from None
        for extra in ("", *need.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                waiting += _needs(name, extra)
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def _needs(name: str, extra: str) -> list[Requirement]:
    python = server_python()
    server = {
        "extra": extra,
        "os_name": "posix",
        "platform_system": "Linux",
        "sys_platform": "linux",
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    needs = map(Requirement, metadata.requires(name) or ())
    return [need for need in needs if need.marker is None or need.marker.evaluate(server)]


def _name(need: Requirement) -> str:
    return canonicalize_name(need.name)
