"""The cards that a project's git history has held, up to HEAD."""

import datetime as dt
import hashlib
import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from benchdb._cards.card import Card, card_fields, looks_like_card, may_be_card, parse_card
from benchdb._cards.datasets import (
    MAX_DATASET_BYTES,
    looks_like_dataset,
    looks_like_settings,
    may_be_dataset,
    parse_dataset,
    settings_paths,
)
from benchdb._cards.tree import card_folders, loose_card_folders
from benchdb._core.errors import InputError
from benchdb._core.git import git, read_blobs
from benchdb._core.grouping import grouped
from benchdb._core.reading.fields import fold_key, parse_yaml
from benchdb._core.reading.files import FilePath, decode
from benchdb._core.reading.limits import MAX_TYPED_BYTES
from benchdb._core.settings import Settings

_ABBREVIATED_COMMIT = re.compile(r"[0-9a-f]{7,64}")
# Every commit, oldest first, each with the card files that differ from its first parent.
_LOG = (
    *("-c", "log.follow=false", "log", "--format=%x01%H %ct %P", "--date-order", "--reverse"),
    *("--full-history", "--sparse", "--diff-merges=first-parent", "--root", "--relative"),
    *("--raw", "-z", "--no-abbrev", "--no-renames", "--no-color", "HEAD", "--"),
)
_LOG_ENTRY = re.compile(
    rb"\x01(?P<commit>\w+) (?P<time>\d*) (?P<parent>\w*)[\w ]*\0"
    rb"|:\d+ (?P<mode>\d+) \w+ (?P<blob>\w+) \w+\0(?P<path>[^\0]*)\0"
)


@dataclass(frozen=True, slots=True)
class Revision:
    """A card file's content, with the first commit that held it."""

    card: Card
    commit: str
    committed_at: dt.datetime


class _Log(NamedTuple):
    # Each commit's blob by path.
    trees: dict[str, dict[str, str]]
    # By a card file's path and blob.
    first_commits: dict[tuple[str, str], str]
    times: dict[str, dt.datetime]


class CardHistory:
    """Asks git only when a question needs it. Empty outside a checkout."""

    def __init__(self, root: FilePath, settings: Settings, also: Sequence[str] = ()) -> None:
        """also names further files or folders of cards, relative to root."""
        self._root = os.path.realpath(root)
        self._settings = settings
        self._pathspecs = [f":(literal){name}" for name in (*card_folders(settings), *also)]
        for name in loose_card_folders(settings):
            folder = "" if name == "." else re.sub(r"[][*?\\]", r"\\\g<0>", name) + "/"
            self._pathspecs += [f":(glob){folder}*.{suffix}" for suffix in ("md", "yml", "yaml")]

    def covers(self, folder: str) -> bool:
        """Whether the folder is one where a project keeps its cards."""
        name = os.path.relpath(folder, self._root).replace(os.sep, "/")
        within = tuple(f"{known}/" for known in card_folders(self._settings))
        return f"{name}/".startswith(within) or name in loose_card_folders(self._settings)

    @cached_property
    def digest(self) -> str:
        """Changes whenever the history does, also when a shallow clone is deepened."""
        if not self._pathspecs:
            return ""
        commits = git(self._root, "rev-list", "--full-history", "HEAD", "--", *self._pathspecs)
        return hashlib.sha256(commits).hexdigest()[:16] if commits else ""

    @cached_property
    def is_cut_short(self) -> bool:
        """Whether this is a shallow clone, or a checkout that git refuses to read."""
        answer = git(self._root, "rev-parse", "--is-shallow-repository")
        if answer is None:
            return os.path.exists(os.path.join(self._root, ".git"))
        return answer.strip() == b"true"

    @cached_property
    def revisions(self) -> list[Revision]:
        """Oldest first. Contents that were no readable card are left out."""
        own = [
            Revision(self._cards[file], commit, self._log.times[commit])
            for file, commit in self._log.first_commits.items()
            if file in self._cards
        ]
        return [*own, *self._rows()]

    def revisions_of(self, card_id: str) -> list[Revision]:
        return self._revisions_by_id.get(card_id, [])

    @cached_property
    def _revisions_by_id(self) -> dict[str, list[Revision]]:
        return grouped(self.revisions, lambda revision: revision.card.id)

    def _rows(self) -> Iterable[Revision]:
        """Each version that a dataset's row has had."""
        first: dict[object, Revision] = {}
        known: defaultdict[object, dict[str, Card]] = defaultdict(dict)
        for (path, blob, settings_blob), commit in self._dataset_states().items():
            contents = read_blobs(self._root, {blob, settings_blob} - {""}, MAX_DATASET_BYTES)
            table, typed = contents.get(blob, b""), contents.get(settings_blob, b"")
            has_settings = looks_like_settings(settings_paths(path)[0], typed)
            if not table or not (has_settings or looks_like_dataset(table)):
                continue
            with suppress(InputError):
                settings = parse_yaml(decode(typed, path) if has_settings else "", path)
                place, text = os.path.join(self._root, path), decode(table, path)
                for card in parse_dataset(text, place, settings, known[path, settings_blob]):
                    key = path, card.suite, card.id, card.label, card.card_hash
                    first.setdefault(key, Revision(card, commit, self._log.times[commit]))
        return first.values()

    def _dataset_states(self) -> dict[tuple[str, str, str], str]:
        """The first commit of each path, with its blob and that of its settings."""
        states: dict[tuple[str, str, str], str] = {}
        seen = set()
        for commit, files in self._log.trees.items():
            for path in () if id(files) in seen else filter(may_be_dataset, files):
                blobs = (files.get(name, "") for name in settings_paths(path))
                settings_blob = next((blob for blob in blobs if blob.strip("0")), "")
                states.setdefault((path, files[path], settings_blob), commit)
            seen.add(id(files))
        return states

    def cards_at(self, commit: str, card_id: str) -> list[Card]:
        """The cards of this id at a commit, given as a run recorded it; none if it is unknown."""
        tree, files = self._log.trees.get(self._in_full(commit), {}), self._files_by_id[card_id]
        return [self._cards[path, blob] for path, blob in files if tree.get(path) == blob]

    def knows(self, commit: str) -> bool:
        return bool(self._in_full(commit))

    def _in_full(self, commit: str) -> str:
        commit = commit.lower()
        if not _ABBREVIATED_COMMIT.fullmatch(commit):
            return ""
        start = bisect_left(self._commits, commit)
        matches = [full for full in self._commits[start : start + 2] if full.startswith(commit)]
        return matches[0] if len(matches) == 1 else ""

    @cached_property
    def _commits(self) -> list[str]:
        return sorted(self._log.trees)

    @cached_property
    def _files_by_id(self) -> defaultdict[str, list[tuple[str, str]]]:
        return grouped(self._cards, lambda file: self._cards[file].id)

    @cached_property
    def _log(self) -> _Log:
        output = git(self._root, *_LOG, *self._pathspecs) if self.digest else None
        trees, first_commits, times = log = _Log({}, {}, {})
        commit, inherited = "", {}
        for entry in _LOG_ENTRY.finditer(output or b""):
            if entry["commit"]:
                commit, seconds = entry["commit"].decode(), int(entry["time"] or 0)
                times[commit] = dt.datetime.fromtimestamp(min(seconds, 2**35), dt.UTC)
                # Most commits touch no card, and share their parent's mapping.
                trees[commit] = inherited = trees.get(entry["parent"].decode(), {})
                continue
            path, blob = os.fsdecode(entry["path"]), entry["blob"].decode()
            is_card = may_be_card(os.path.basename(path))
            if not is_card and not may_be_dataset(path):
                continue
            if trees[commit] is inherited:
                trees[commit] = dict(inherited)
            trees[commit][path] = blob
            if is_card and entry["mode"].startswith(b"100"):
                first_commits.setdefault((path, blob), commit)
        return log

    def files_of(self, folded_id: str) -> list[tuple[str, str, str]]:
        """The path, blob and first commit of each content that had this id. No card is parsed."""
        return self._files_by_folded_id.get(folded_id, [])

    @cached_property
    def _files_by_folded_id(self) -> dict[str, list[tuple[str, str, str]]]:
        files: dict[str, list[tuple[str, str, str]]] = {}
        for (path, blob), text in self._texts.items():
            with suppress(InputError):
                key = fold_key(card_fields(text, path).required_text("id"))
                files.setdefault(key, []).append((path, blob, self._log.first_commits[path, blob]))
        return files

    @cached_property
    def _cards(self) -> dict[tuple[str, str], Card]:
        cards = {}
        for (path, blob), text in self._texts.items():
            # Nobody can mend the past, and no run can have used a card that did not load.
            with suppress(InputError):
                cards[path, blob] = parse_card(text, os.path.join(self._root, path))
        return cards

    @cached_property
    def _texts(self) -> dict[tuple[str, str], str]:
        blobs = {blob for _, blob in self._log.first_commits}
        contents = read_blobs(self._root, blobs, MAX_TYPED_BYTES) if blobs else {}
        texts = {}
        for path, blob in self._log.first_commits:
            if blob in contents and looks_like_card(path, contents[blob]):
                with suppress(InputError):
                    texts[path, blob] = decode(contents[blob], path)
        return texts
