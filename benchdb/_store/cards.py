"""Settles a card's versions, and which of them each of its runs belongs to."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cache, lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from benchdb._core.records import VersionClues
from benchdb._store import sql
from benchdb._store.rows import NO_CLUES, CardClues, RunRows
from benchdb._store.values import stable_id
from benchdb._store.versions import (
    KnownVersion,
    VersionMatch,
    label_numbers,
    match_version,
    shown_label,
)

_CURRENT_VERSION = "select id from card_versions where card_id = ? and is_current"
_Key = tuple[str | None, str | None]
_Stated = dict[str, Any]
_Clues = dict[int | None, CardClues]
_STORED = ("prompt", "rubric", "path", "commit", "committed_at", "details")
_RUBRICS_DIFFER = (
    "this run's rubric differs from that of {other}, yet both count under version {label}. "
    "Give them different versions."
)
_FILES_DIFFER = (
    "another file holds this card at version {label}, which counts as the current one. "
    "Update this one, or drop a stale source with --forget."
)


class _CardRun(NamedTuple):
    run: str
    clues_id: int | None
    unit_id: int
    path: str
    version_id: int
    moment: str | None
    is_oracle: int
    batch: str | None
    score: float | None


def known_versions(connection: sqlite3.Connection, card_id: int) -> list[KnownVersion]:
    return _known(_stated_versions(connection, card_id))


class Cards:
    """Gives new runs a card and a likely version, and notes which cards need settling."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.stale_ids: set[int] = set()
        # These only gained runs like those that they had, so their versions stay as they are.
        self.grown_ids: set[int] = set()
        self.id_of = cache(self._id_of)
        self._placed = cache(self._place)

    def _id_of(self, suite: str, card: str) -> int:
        card_id = stable_id(suite, card)
        self._db.execute(
            "insert or ignore into cards (id, suite, card, suite_key) values (?1, ?2, ?3, ?2)",
            (card_id, suite, card),
        )
        return card_id

    def place(self, rows: RunRows) -> dict[str, Sequence[int | None]]:
        """The columns card_version_id and clues_id."""
        oracles = rows.columns.get("is_oracle") or repeat(0)
        placed = map(self._placed, repeat(rows.suite), rows.cards, rows.clues, oracles)
        versions, clues = zip(*placed, strict=True)
        return {"card_version_id": versions} | ({"clues_id": clues} if any(clues) else {})

    def _place(
        self, suite: str, card: str, clues: CardClues, is_oracle: int
    ) -> tuple[int, int | None]:
        card_id = self.id_of(suite, card)
        clues_id = clues.id_for(card_id)
        if card_id not in self.stale_ids and not is_oracle:
            given = (card_id, clues_id)
            if settled := self._db.execute(sql.named("cards.settled_version"), given).fetchone():
                self.grown_ids.add(card_id)
                return settled[0], clues_id
        self.stale_ids.add(card_id)
        if clues_id is not None:
            row = (clues_id, card_id, *clues)
            self._db.execute("insert or ignore into _card_clues values (?, ?, ?, ?, ?, ?)", row)
        # A guess, which settling the card corrects.
        label, card_hash, _ = _matched(clues.clues, tuple(known_versions(self._db, card_id)))
        version_id = stable_id(card_id, label, card_hash)
        self._db.execute(
            "insert or ignore into card_versions (id, card_id, is_current) values (?, ?, 0)",
            (version_id, card_id),
        )
        return version_id, clues_id


@lru_cache(maxsize=4096)
def _matched(clues: str, known: tuple[KnownVersion, ...]) -> VersionMatch:
    return match_version(VersionClues(**json.loads(clues)), known)


def _known(stated: dict[_Key, _Stated]) -> list[KnownVersion]:
    return [
        KnownVersion(*(content[field] for field in KnownVersion.__slots__))
        for content in stated.values()
    ]


def settle_card(connection: sqlite3.Connection, card_id: int, gone_units: Container[int]) -> bool:
    """True if that moved an earlier run to another version, or changed which one is current."""
    was_current = connection.execute(_CURRENT_VERSION, (card_id,)).fetchone()
    stated = _stated_versions(connection, card_id, gone_units)
    known = tuple(_known(stated))

    def warn(unit_id: int, path: str, message: str) -> None:
        connection.execute(
            "insert into _problems values (?, ?, ?, null, 'warning', ?)",
            (unit_id, card_id, path, message),
        )

    all_runs = list(map(_CardRun._make, connection.execute(sql.named("cards.runs"), (card_id,))))
    stored = connection.execute("select * from _card_clues where card_id = ?", (card_id,))
    clues: _Clues = {row[0]: CardClues(*row[2:]) for row in stored}
    for unused in clues.keys() - {run.clues_id for run in all_runs}:
        connection.execute("delete from _card_clues where id = ?", (unused,))
    clues[None] = NO_CLUES
    connection.execute("delete from _problems where card_id = ?", (card_id,))
    connection.execute("delete from card_versions where card_id = ?", (card_id,))
    connection.execute("delete from card_tags where card_id = ?", (card_id,))
    runs_of: defaultdict[_Key, list[_CardRun]] = defaultdict(list)
    for run in all_runs:
        label, card_hash, warning = _matched(clues[run.clues_id].clues, known)
        runs_of[label, card_hash].append(run)
        if warning:
            warn(run.unit_id, run.path, warning)
    for (label, card_hash), runs in runs_of.items():
        if card_hash is None and (odd := _with_another_rubric(runs, clues)):
            warn(odd.unit_id, odd.path, _RUBRICS_DIFFER.format(label=label, other=runs[0].path))
    keys = sorted({*stated, *runs_of}, key=str)
    if not keys:
        connection.execute("delete from cards where id = ?", (card_id,))
        return False

    def claim_to_be_current(key: _Key) -> tuple[object, ...]:
        content, runs = stated.get(key, {}), runs_of[key]
        # Runs of one day, or of none, do not show which version came last.
        last_run = (runs[-1].moment or "", label_numbers(key[0]), runs[-1].run) if runs else ()
        return bool(content.get("is_current")), last_run, content.get("committed_at") or ""

    current = max(keys, key=claim_to_be_current)
    for key in keys:
        content = stated.get(key, {})
        _write_version(connection, card_id, key, content, runs_of[key], key == current)
        if key != current and content.get("is_current") and not content["is_gone"]:
            message = _FILES_DIFFER.format(label=current[0])
            warn(content["unit_id"], content["path"] or ".", message)
    titles = (stated.get(key, {}).get("title") for key in (current, *keys))
    title = next(filter(None, titles), None)
    recorded = {clues[run.clues_id] for run in runs_of[current]}
    tags, cluster, group = _traits(stated.get(current, {}), recorded)
    connection.execute(
        "update cards set title = ?, cluster = ?, card_group = ? where id = ?",
        (title, cluster, group, card_id),
    )
    connection.executemany("insert into card_tags values (?, ?)", [(card_id, tag) for tag in tags])
    return was_current not in (None, (stable_id(card_id, *current),)) or any(
        {run.version_id for run in runs} - {stable_id(card_id, *key)}
        for key, runs in runs_of.items()
    )


def _traits(content: _Stated, recorded: set[CardClues]) -> tuple[set[str], str | None, str | None]:
    """The tags, cluster and group that the version states, else those that its runs agree on."""
    tags, cluster = json.loads(content.get("traits") or "[[], null]")
    tagged = [set(json.loads(one.tags)) for one in recorded if one.tags]
    return (
        # In one case, so that `Maths` and `maths` do not each slice half of the cards.
        {tag.lower() for tag in tags} or (set.intersection(*tagged) if tagged else set()),
        cluster or min(filter(None, (one.cluster for one in recorded)), default=None),
        content.get("group") or min(filter(None, (one.group for one in recorded)), default=None),
    )


def _with_another_rubric(runs: list[_CardRun], clues: _Clues) -> _CardRun | None:
    """The first run whose rubric's rows are not those of the runs before it."""
    first_with: dict[str, _CardRun] = {}
    for run in runs:
        first_with.setdefault(clues[run.clues_id].clues, run)
    shapes = [(json.loads(text).get("rubric_shape"), run) for text, run in first_with.items()]
    shapes = [(shape, run) for shape, run in shapes if shape]
    return next((run for shape, run in shapes if shape != shapes[0][0]), None)


def _write_version(
    connection: sqlite3.Connection,
    card_id: int,
    key: _Key,
    content: _Stated,
    runs: list[_CardRun],
    is_current: bool,
) -> None:
    version_id = stable_id(card_id, *key)
    oracle = _oracle_verdict([run for run in runs if run.is_oracle])
    stored = [content.get(field) for field in _STORED]
    connection.execute(
        "insert into card_versions (id, card_id, card_version, card_hash, prompt_hash, is_current, "
        "oracle, prompt, rubric, path, first_commit, committed_at, details) "
        "values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (version_id, card_id, *key, content.get("prompt_hash"), is_current, oracle, *stored),
    )
    connection.executemany(
        "update runs set card_version_id = ? where run = ?",
        [(version_id, run.run) for run in runs if run.version_id != version_id],
    )


def _oracle_verdict(oracle_runs: list[_CardRun]) -> str | None:
    """Goes by the last batch in which the reference solution got a score."""
    scored = [run for run in oracle_runs if run.score is not None]
    if not scored:
        return "unverified" if oracle_runs else None
    last_batch = (run for run in scored if run.batch == scored[-1].batch)
    return "sound" if all(run.score == 100 for run in last_batch) else "broken"


def _stated_versions(
    connection: sqlite3.Connection, card_id: int, gone_units: Container[int] = ()
) -> dict[_Key, _Stated]:
    """One description of each version, from all the files, locks and commits that hold it."""
    contents = [
        json.loads(content) | {"unit_id": unit_id, "is_gone": unit_id in gone_units}
        for content, unit_id in connection.execute(sql.named("cards.statements"), (card_id,))
    ]
    if any(one["is_current"] and not one["is_gone"] for one in contents):
        contents = [one | {"is_current": False} if one["is_gone"] else one for one in contents]
    merged: dict[_Key, _Stated] = {}
    for content in sorted(_without_bare_locks(contents), key=lambda one: not one["is_current"]):
        key = shown_label(content["label"], content["card_hash"]), content["card_hash"]
        earlier = merged.get(key, {})
        merged[key] = content | {name: v for name, v in earlier.items() if v is not None}
    return merged


def _without_bare_locks(contents: list[_Stated]) -> Iterable[_Stated]:
    """A lock entry with only a prompt's hash is no second version of a card that has a rubric."""
    with_rubric = {
        (one["label"], one["prompt_hash"])
        for one in contents
        if one["card_hash"] != one["prompt_hash"]
    }
    return (
        one
        for one in contents
        if one["prompt"] is not None or (one["label"], one["card_hash"]) not in with_rubric
    )
