"""The files that a card relies on: its datasets, its solution and the docs that it mirrors."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from benchdb._cards import Card
from benchdb._core.reading.files import read_text
from benchdb._core.reading.markdown import Fence, blocks
from benchdb._core.records import Problem
from benchdb._execute.record.findings import finding

_PATH_IN_TEXT = re.compile(r"(?<![\w/:.<{+-])\w[\w.+-]*(?:/[\w.+-]*\w)+")
_QUOTE_MARKS = re.compile(r"^(?: *>)+", re.MULTILINE)


def reference_findings(card: Card, root: Path, workspace: Path | None) -> Iterator[Problem]:
    """Datasets lie in the benchmarked project, so they are looked for only where it is named."""
    yield from _solutions(card)
    if workspace is not None:
        yield from _cited_paths(card, workspace)
    for name in card.fields.names("mirrors"):
        yield from _mirror(card, name.partition("#")[0], [workspace or root, root])


def _solutions(card: Card) -> Iterator[Problem]:
    fields = card.fields
    if fields.is_section("solution"):
        by_language = fields.section("solution")
        names = [
            by_language.verbatim(language) or by_language.required_text(language)
            for language in by_language
        ]
    else:
        names = fields.texts("solution")
    for name in names:
        # Text with a line end is the code itself.
        if "\n" not in name and not os.path.exists(card.path.parent / name.strip()):
            message = f"the solution {name} does not exist. Give its path from the card's folder."
            yield finding(card.path, fields.line("solution"), message)


def _cited_paths(card: Card, workspace: Path) -> Iterator[Problem]:
    declared = [(key, name) for key in ("datasets", "paths") for name in card.fields.names(key)]
    for key, name in declared:
        if not os.path.exists(workspace / name.replace("\\", "/")):
            message = f"{name} does not exist in the workspace. Add it, or correct `{key}`."
            yield finding(card.path, card.fields.line(key), message)
    # Text with a slash counts as a path if it starts in a real folder. It may still be an output.
    for match in _PATH_IN_TEXT.finditer(card.prompt):
        path = PurePosixPath(match[0])
        top, whole = workspace / path.parts[0], workspace / path
        is_missing = os.path.isdir(top) and not os.path.exists(whole)
        if is_missing and all(PurePosixPath(name) != path for _, name in declared):
            message = (
                f"the prompt names {path}, which does not exist in the workspace. "
                "Add it or correct it, unless the model is meant to make it."
            )
            yield finding(card.path, card.prompt_line, message, "warning")


def _mirror(card: Card, name: str, folders: list[Path]) -> Iterator[Problem]:
    path = next((folder / name for folder in folders if os.path.isfile(folder / name)), None)
    if path is None:
        message = f"{name} does not exist. Correct `mirrors`, or name its project with --workspace."
        yield finding(card.path, card.fields.line("mirrors"), message)
        return
    text = read_text(path)
    words = card.prompt.split()
    fences = [block for block in blocks(text) if isinstance(block, Fence)]
    if any(fence.text.split() == words for fence in fences):
        return
    # A fenced copy must be the whole block. In running text, nothing marks where a copy ends.
    lines = text.split("\n")
    for fence in fences:
        end = fence.line + fence.text.count("\n")
        lines[fence.line : end] = [""] * (end - fence.line)
    if _spaced(card.prompt) in _spaced("\n".join(lines)):
        return
    closest = max(fences, key=lambda fence: _likeness(words, fence), default=None)
    place = f"{name}:{closest.line + 1}" if closest and _likeness(words, closest) > 0.5 else name
    message = (
        f"the prompt differs from its copy in {place}. "
        "Mend that copy, or take its wording and raise `version`."
    )
    yield finding(card.path, card.prompt_line, message)


def _spaced(text: str) -> str:
    """Docs wrap and quote a prompt as they like."""
    return f" {' '.join(_QUOTE_MARKS.sub('', text).split())} "


def _likeness(words: list[str], fence: Fence) -> float:
    return difflib.SequenceMatcher(None, words, fence.text.split()).quick_ratio()
