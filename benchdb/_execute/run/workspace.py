"""The folder that an agent starts in: the committed tree, without anything that gives it away."""

import glob
import os
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from benchdb._cards import Card, find_cards
from benchdb._cards.tree import card_folders
from benchdb._core.errors import BenchdbError
from benchdb._core.git import git
from benchdb._core.settings import Settings
from benchdb._execute.record.folders import runs_folder
from benchdb._execute.record.prompts import RESULT_FILE
from benchdb._execute.run.sandbox import LaunchError

# Below the tree's root: past results, what is derived from them, and reference answers.
_ANSWERS = (
    *("runs", "eval_results", "baselines", "judgements", "reports", "RESULTS.md"),
    *("truth", "solutions"),
)
_DATABASES = ("results.db*",)


@dataclass(frozen=True, slots=True, kw_only=True)
class Workspace:
    # The top of the checkout.
    top: Path
    commit: str
    # Absolute paths, which may hold patterns.
    hidden: Sequence[str]
    # The benchmark's tree.
    root: Path

    def export(self, card: Card, scratch: Path) -> None:
        """Fills scratch/work. It has no history either, which would hold what was left out."""
        archive, work = scratch / "tree.tar", scratch / "work"
        if git(self.top, "archive", "--format=tar", f"--output={archive}", self.commit) is None:
            raise LaunchError("git could not export the commit.")
        bases = (self.top, self.root, card.path.parent)
        datasets = [base / name for base in bases for name in card.fields.names("datasets")]
        with tarfile.open(archive) as tar:
            for member in tar:
                if not member.isdir() and self._is_shown(self.top / member.name, datasets):
                    # Links that lead out of the export are left out.
                    with suppress(tarfile.FilterError):
                        tar.extract(member, work, filter="data")
        archive.unlink()
        (work / RESULT_FILE).unlink(missing_ok=True)
        # Some agents refuse to start outside a repository.
        git(work, "init", "--quiet", "--template=")

    def _is_shown(self, path: Path, datasets: Sequence[Path]) -> bool:
        """The nearest rule decides, so a card's dataset may lie among the cards."""
        for place in (path, *path.parents):
            name = str(place).lower()
            if any(fnmatch(name, pattern) for pattern in self.hidden):
                return False
            if place in datasets:
                break
        return True


def load_workspace(root: Path, settings: Settings, other: Path | None) -> Workspace:
    checkout = other or root
    found = git(checkout, "rev-parse", "--show-toplevel", "HEAD^{commit}")
    if found is None:
        raise BenchdbError(
            f"An agent starts from a committed tree, and {checkout} has no commit. "
            "Run `git init` there if need be, and commit."
        )
    top, commit = os.fsdecode(found).splitlines()
    cards, errors = find_cards(root, settings)
    paths = [root / name for name in (*_ANSWERS, *card_folders(settings))]
    paths += [root / "benchmarks" / name for name in _ANSWERS]
    paths += [runs_folder(root, settings), *(Path(error.path) for error in errors)]
    paths += [path for card in cards for path in _card_files(card)]
    patterns = [*_DATABASES, *settings.fields.names("hidden")]
    bases = dict.fromkeys([root, Path(top)] if other else [root])
    hidden = [_literal(path) for path in dict.fromkeys(paths)]
    hidden += [f"{_literal(base)}/{PurePosixPath(name)}" for base in bases for name in patterns]
    return Workspace(
        top=Path(top), commit=commit, hidden=[name.lower() for name in hidden], root=root
    )


def _card_files(card: Card) -> Iterator[Path]:
    """The card, and each file that its solution or scorer names."""
    yield card.path
    for key in ("solution", "scorer"):
        value = card.fields.get(key) or []
        values = card.fields.section(key).values() if card.fields.is_section(key) else [value]
        for item in values:
            for name in item if isinstance(item, list) else [item, *str(item).split()]:
                path = Path(os.path.normpath(card.path.parent / str(name)))
                if os.path.exists(path) and not card.path.is_relative_to(path):
                    yield path


def _literal(path: Path) -> str:
    return glob.escape(str(path))
