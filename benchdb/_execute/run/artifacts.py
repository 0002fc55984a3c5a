"""Which of the files that an agent leaves are kept in its run's folder, and under what names."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from benchdb._core.folders import is_file_within
from benchdb._core.reading.limits import MAX_TRANSCRIPT_BYTES
from benchdb._execute.record.check_kinds import CheckTimedOut
from benchdb._execute.record.checks import Check
from benchdb._execute.run.secrets import redact_file

# These say what a run is and how it scored, so no model may write them.
_RESERVED = re.compile(
    r"(?is)(?:.*/)?meta\.ya?ml|(?:results/)?scorecard\.json|artifacts"
    r"|(?:(?:score|transcript|review|evidence)\.[^/]*|prompt\.txt|stderr\.log)(?:/.*)?"
)
_INSTALLED = ("node_modules", "__pycache__", "site-packages")

Snapshot = Mapping[str, tuple[int, int]]


def is_reserved(name: str) -> bool:
    return bool(_RESERVED.fullmatch(name))


def snapshot(work: Path) -> Snapshot:
    """Each file's size and time, by its path within the folder."""
    stats = ((name, (work / name).stat()) for name in _names(work))
    return {name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats}


def _names(work: Path) -> Iterator[str]:
    """Without dot files, of which .git and .gitignore would steer the user's own checkout."""
    for parent, folders, files in os.walk(work):
        folders[:] = [name for name in folders if name[0] != "." and name not in _INSTALLED]
        if "pyvenv.cfg" in files:
            folders.clear()
            continue
        for name in files:
            if name[0] != "." and is_file_within(os.path.join(parent, name), str(work)):
                yield Path(parent, name).relative_to(work).as_posix()


def changed_files(work: Path, before: Snapshot) -> list[str]:
    return sorted(name for name, state in snapshot(work).items() if before.get(name) != state)


def as_artifacts(work: Path, names: Sequence[str], checks: Sequence[Check]) -> dict[str, Path]:
    """Where an operator would copy them: into artifacts/, unless a check looks where they are."""
    placed: dict[str, Path] = {}
    for name in sorted(names, key=lambda name: not name.startswith("artifacts/")):
        is_checked = any(check.may_read(name) for check in checks) and not is_reserved(name)
        stays = is_checked or name.startswith("artifacts/")
        placed.setdefault(name if stays else f"artifacts/{name}", work / name)
    return placed


def deciding_files(files: Mapping[str, Path], checks: Sequence[Check]) -> set[str]:
    """For each check, a file that passes it. The row would be lost with that file."""
    deciding = set()
    for check in checks:
        with suppress(CheckTimedOut):
            passing = (n for n in files if check.may_read(n) and check.of_file(files[n]).passed)
            deciding.add(next(passing, ""))
    return deciding


def keep(
    files: Mapping[str, Path], room: int, secrets: Sequence[str], needed: set[str]
) -> tuple[dict[str, bytes], list[str]]:
    """The contents of those that are needed or fit into the room, and the names of the rest."""
    kept: dict[str, bytes] = {}
    left_out = []
    folders: set[str] = set()
    for name in sorted(files, key=lambda name: name not in needed):
        parents = {parent.as_posix() for parent in Path(name).parents}
        clashes = is_reserved(name) or name in folders or bool(parents & kept.keys())
        if clashes or files[name].stat().st_size > (
            MAX_TRANSCRIPT_BYTES if name in needed else room
        ):
            left_out.append(name)
        else:
            kept[name] = redact_file(files[name], secrets)
            room -= len(kept[name])
            folders |= parents
    return kept, left_out
