"""Writes out a tree as it was committed, without touching the user's checkout."""

import os
import shutil
from pathlib import Path

from benchdb._core.annotations import ANNOTATIONS_NAMES
from benchdb._core.errors import BenchdbError
from benchdb._core.git import git
from benchdb._core.settings import SETTINGS_NAMES, load_settings
from benchdb._core.text_tables import plain


def snapshot(root: Path, ref: str, scratch: Path) -> Path:
    """The folder, below scratch, that stands for root at that ref. It may be empty.

    It lies in a repository that borrows the checkout's objects, so that runs still find their card
    versions in history.
    """
    places = git(root, "rev-parse", "--show-toplevel", "--git-common-dir", "--show-object-format")
    if places is None:
        raise BenchdbError(
            f"{root} is not in a git checkout, which ref: needs. Name one with --root."
        )
    top, common, object_format = os.fsdecode(places).splitlines()
    commit = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if commit is None:
        raise BenchdbError(
            f"git knows no commit `{plain(ref)}` here. Check its spelling, or fetch it first."
        )
    commit_id, objects = commit.decode().strip(), (root / common).resolve()

    # The suite may be named after the checkout's folder.
    copy = scratch / Path(top).name
    copy.mkdir(parents=True)
    _must(copy, ref, "init", "--quiet", "--template=", f"--object-format={object_format}")
    (copy / ".git/objects/info/alternates").write_bytes(os.fsencode(objects / "objects") + b"\n")
    (copy / ".git/HEAD").write_text(f"{commit_id}\n", encoding="ascii")
    if (objects / "shallow").exists():
        shutil.copy(objects / "shallow", copy / ".git")
    _must(copy, ref, "read-tree", commit_id)

    tree = copy / root.resolve().relative_to(Path(top).resolve())
    above = [folder for folder in (tree, *tree.parents) if folder.is_relative_to(copy)]
    names = (*SETTINGS_NAMES, *ANNOTATIONS_NAMES)
    _write_out(copy, ref, [folder / name for folder in above for name in names])
    settings = load_settings(tree)
    _write_out(copy, ref, [tree / name for name in settings.folders] if settings.root else [tree])
    if not tree.resolve().is_relative_to(copy.resolve()):
        raise BenchdbError(f"At {plain(ref)}, {root} is a link that leaves the checkout.")
    tree.mkdir(parents=True, exist_ok=True)
    return tree


def _write_out(copy: Path, ref: str, paths: list[Path]) -> None:
    patterns = (f":(literal){path.relative_to(copy).as_posix()}" for path in paths)
    files = _must(copy, ref, "ls-files", "-z", "--", *patterns)
    _must(copy, ref, "checkout-index", "--force", "--index", "-z", "--stdin", stdin=files)


def _must(copy: Path, ref: str, *arguments: str, stdin: bytes = b"") -> bytes:
    output = git(copy, "-c", f"core.hooksPath={os.devnull}", *arguments, stdin=stdin)
    if output is None:
        raise BenchdbError(
            f"git could not write out the files of {plain(ref)}. In a partial clone, fetch them "
            "first; otherwise check the free space for temporary files."
        )
    return output
