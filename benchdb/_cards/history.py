"""The cards that a project's git history has held, up to HEAD."""

import datetime as dt
import hashlib
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from benchdb._cards.card import Card, card_fields, looks_like_card, may_be_card, parse_card
from benchdb._cards.tree import card_folders, loose_card_folders
from benchdb._core.errors import InputError
from benchdb._core.git import git
from benchdb._core.reading.fields import fold_key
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


class CardHistory:
    """Asks git at most four times, and only when a question needs it. Empty outside a checkout."""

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
        return [
            Revision(self._cards[file], commit, committed_at)
            for file, (commit, committed_at) in self._log[1].items()
            if file in self._cards
        ]

    def cards_at(self, commit: str, card_id: str) -> list[Card]:
        """The cards of this id at a commit, given as a run recorded it; none if it is unknown."""
        files = self._log[0].get(self._in_full(commit), {})
        return [
            card
            for (path, blob), card in self._files_by_id.get(card_id, ())
            if files.get(path) == blob
        ]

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
        return sorted(self._log[0])

    @cached_property
    def _files_by_id(self) -> dict[str, list[tuple[tuple[str, str], Card]]]:
        by_id: dict[str, list[tuple[tuple[str, str], Card]]] = {}
        for file, card in self._cards.items():
            by_id.setdefault(card.id, []).append((file, card))
        return by_id

    @cached_property
    def _log(
        self,
    ) -> tuple[dict[str, dict[str, str]], dict[tuple[str, str], tuple[str, dt.datetime]]]:
        """Each commit's blob by path; and the first commit of each path and blob."""
        output = git(self._root, *_LOG, *self._pathspecs) if self.digest else None
        trees: dict[str, dict[str, str]] = {}
        first_seen: dict[tuple[str, str], tuple[str, dt.datetime]] = {}
        commit, seconds, inherited = "", 0, {}
        for entry in _LOG_ENTRY.finditer(output or b""):
            if entry["commit"]:
                commit, seconds = entry["commit"].decode(), int(entry["time"] or 0)
                # Most commits touch no card, and share their parent's mapping.
                trees[commit] = inherited = trees.get(entry["parent"].decode(), {})
                continue
            path, blob = os.fsdecode(entry["path"]), entry["blob"].decode()
            if not may_be_card(os.path.basename(path)):
                continue
            if trees[commit] is inherited:
                trees[commit] = dict(inherited)
            trees[commit][path] = blob
            if entry["mode"].startswith(b"100"):
                committed_at = dt.datetime.fromtimestamp(min(seconds, 2**35), dt.UTC)
                first_seen.setdefault((path, blob), (commit, committed_at))
        return trees, first_seen

    def files_of(self, folded_id: str) -> list[tuple[str, str, str]]:
        """The path, blob and first commit of each content that had this id. No card is parsed."""
        return self._files_by_folded_id.get(folded_id, [])

    @cached_property
    def _files_by_folded_id(self) -> dict[str, list[tuple[str, str, str]]]:
        files: dict[str, list[tuple[str, str, str]]] = {}
        for (path, blob), text in self._texts.items():
            with suppress(InputError):
                key = fold_key(card_fields(text, path).required_text("id"))
                files.setdefault(key, []).append((path, blob, self._log[1][path, blob][0]))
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
        contents = self._contents({blob for _, blob in self._log[1]})
        texts = {}
        for path, blob in self._log[1]:
            if blob in contents and looks_like_card(path, contents[blob]):
                with suppress(InputError):
                    texts[path, blob] = decode(contents[blob], path)
        return texts

    def _contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        wanted = "\n".join(blobs).encode()
        listing = git(self._root, "cat-file", "--batch-check", stdin=wanted) if wanted else None
        sizes = {
            blob: int(size)
            for blob, size in re.findall(r"(\w+) blob (\d+)", (listing or b"").decode())
            if int(size) <= MAX_TYPED_BYTES
        }
        wanted = "\n".join(sizes).encode()
        output = git(self._root, "cat-file", "--batch", stdin=wanted) if sizes else None
        contents, end = {}, 0
        for blob, size in sizes.items() if output else ():
            assert output is not None
            start = output.index(b"\n", end) + 1
            contents[blob] = output[start : start + size]
            end = start + size + 1
        return contents


def revisions_of(card: Card, history: CardHistory, cards: Sequence[Card]) -> list[Revision]:
    """The card's own revisions, apart from those of cards that share its id."""
    return [
        revision
        for revision in history.revisions
        if revision.card.id == card.id and successor(revision.card, cards) is card
    ]


def successor(old: Card, cards: Sequence[Card]) -> Card | None:
    """Which of today's cards an earlier one became, through moves and changes of suite."""
    namesakes = [card for card in cards if card.id == old.id]
    for candidates in (
        [card for card in namesakes if card.path == old.path],
        [card for card in namesakes if card.suite == old.suite],
        namesakes if old.suite is None and len(namesakes) == 1 else [],
    ):
        if candidates:
            return candidates[0]
    return None


@dataclass(frozen=True, slots=True)
class UnversionedEdit:
    """A label under which a card had more than one prompt or rubric."""

    label: str
    # Whether the card's file still carries this label.
    is_current_label: bool
    message: str


def unversioned_edits(card: Card | None, revisions: Sequence[Revision]) -> list[UnversionedEdit]:
    """From one card's revisions and its present file, which is None for a deleted card."""
    states = [(revision.card, f"commit {revision.commit[:7]}") for revision in revisions]
    if card is not None:
        states.append((card, "the uncommitted file"))
    by_label: dict[str, dict[str, tuple[Card, str]]] = {}
    for state, place in states:
        if state.label is not None:
            by_label.setdefault(state.label, {}).setdefault(state.card_hash, (state, place))
    edits = []
    for label, contents in by_label.items():
        if len(contents) == 1:
            continue
        (first, first_place), *later = contents.values()
        prompts = {state.prompt_hash for state, _ in contents.values()}
        rubrics = {state.rubric_hash for state, _ in contents.values()}
        parts = ["prompt"] * (len(prompts) > 1 or len(rubrics) == 1) + ["rubric"] * (
            len(rubrics) > 1
        )
        message = (
            f"the {' and '.join(parts)} of {first.id} changed under version {label}: "
            f"it dates from {first_place}, and differs in {', '.join(p for _, p in later)}. "
            "Scores are kept apart. Raise `version` with every change of prompt or rubric."
        )
        edits.append(UnversionedEdit(label, card is not None and card.label == label, message))
    return edits
