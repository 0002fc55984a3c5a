"""Settles a card's versions, and which of them each of its runs belongs to."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cache, lru_cache
from itertools import repeat
from typing import Any

from benchdb._core.records import VersionClues
from benchdb._store import sql
from benchdb._store.rows import NO_CLUES, CardClues, RunRows
from benchdb._store.values import Row, stable_id
from benchdb._store.versions import (
    KnownVersion,
    VersionMatch,
    label_numbers,
    match_version,
    shown_label,
)

_Key = tuple[str | None, str | None]
_Stated = dict[str, Any]
_Clues = dict[int | None, CardClues]
_STORED = ("prompt_hash", "prompt", "rubric", "path", "commit", "committed_at", "details")
_RUBRICS_DIFFER = (
    "this run's rubric differs from that of {other}, yet both count under version {label}. "
    "Give them different versions."
)
_FILES_DIFFER = (
    "another file holds this card at version {label}, which counts as the current one. "
    "Update this one, or drop a stale source with --forget."
)
_SIDE_BY_SIDE = (
    "one batch holds this file's cards in several versions with different tags, and only one "
    "version of a card can count. Give each its own card id or variant, or put them in one log."
)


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
    """True if that moved a run to another version, or changed which one is current."""

    def ask(name: str, *given: object) -> sqlite3.Cursor:
        return connection.execute(sql.named(f"cards.{name}"), given)

    def warn(unit_id: int, path: str, message: str, severity: str = "warning") -> None:
        ask("warn", unit_id, card_id, path, severity, message)

    stated = _stated_versions(connection, card_id, gone_units)
    known = tuple(_known(stated))
    groups = ask("groups", card_id).fetchall()
    clues: _Clues = {row[0]: CardClues(*row[1:]) for row in ask("clues", card_id)}
    for unused in clues.keys() - {clues_id for clues_id, _ in groups}:
        connection.execute("delete from _card_clues where id = ?", (unused,))
    connection.execute("delete from _problems where card_id = ?", (card_id,))
    connection.execute("delete from card_tags where card_id = ?", (card_id,))
    was_current = {id for id, is_current in ask("drop_versions", card_id) if is_current}
    clues_of: defaultdict[_Key, set[CardClues]] = defaultdict(set)
    has_moved, doubts = False, {}
    for clues_id, version_id in groups:
        own = clues.get(clues_id, NO_CLUES)
        label, card_hash, warning = _matched(own.clues, known)
        clues_of[label, card_hash].add(own)
        matched_id = stable_id(card_id, label, card_hash)
        if matched_id != version_id:
            has_moved = True
            ask("move", matched_id, version_id, clues_id)
        if warning:
            doubts[matched_id, clues_id] = warning
    for group_key, warning in doubts.items():
        for unit_id, path in ask("places", *group_key).fetchall():
            warn(unit_id, path, warning)
    ids = {key: stable_id(card_id, *key) for key in sorted({*stated, *clues_of}, key=str)}
    if not ids:
        connection.execute("delete from cards where id = ?", (card_id,))
        return False

    def claim_to_be_current(key: _Key) -> tuple[object, ...]:
        content, last = stated.get(key, {}), ask("last_run", ids[key]).fetchone()
        # Runs of one day, or of none, do not show which version came last.
        last_run = (last[0], label_numbers(key[0]), last[1]) if last else ()
        return bool(content.get("is_current")), last_run, content.get("committed_at") or ""

    current = max(ids, key=claim_to_be_current) if len(ids) > 1 else next(iter(ids))
    current_ids = {ids[current]}
    if len(ids) > 1 and not stated.get(current, {}).get("is_current"):
        ran = ask("last_batch", json.dumps(list(ids.values())), ids[current]).fetchall()
        # Each variant may have its own wording.
        own_variants = {variant for id, variant, *_ in ran if id == ids[current]}
        current_ids.update({row[1]: row[0] for row in ran if row[1] not in own_variants}.values())
        for unit_id, path in _split_by_tags(ran):
            warn(unit_id, path, _SIDE_BY_SIDE, "error")
    for key, version_id in ids.items():
        content = stated.get(key, {})
        oracle = _oracle_verdict(ask("oracle_runs", version_id).fetchall())
        ask(
            "put_version",
            version_id,
            card_id,
            *key,
            version_id in current_ids,
            oracle,
            *map(content.get, _STORED),
        )
        if key != current and content.get("is_current") and not content["is_gone"]:
            warn(content["unit_id"], content["path"] or ".", _FILES_DIFFER.format(label=current[0]))
        if key[1] is None and len(clues_of[key]) > 1:
            first = ask("first_runs", version_id).fetchall()
            for unit_id, path, _ in first[1:2]:
                warn(unit_id, path, _RUBRICS_DIFFER.format(label=key[0], other=first[0][1]))
    title = next(filter(None, (stated.get(key, {}).get("title") for key in (current, *ids))), None)
    tags, cluster, group = _traits(stated.get(current, {}), clues_of[current], clues_of.values())
    ask("describe", title, cluster, group, card_id)
    connection.executemany("insert into card_tags values (?, ?)", [(card_id, tag) for tag in tags])
    return has_moved or was_current not in (set(), current_ids)


def _split_by_tags(ran: list[Row]) -> list[tuple[int, str]]:
    """Where one system ran two versions, each under its own tags. An edit leaves the tags."""
    first: dict[Row, tuple[int, str]] = {}
    for version_id, variant, system, tags, unit_id, path, _ in ran:
        other_id, other_tags = first.setdefault((variant, system), (version_id, tags))
        if tags and other_tags and version_id != other_id and tags != other_tags:
            return [(unit_id, path)]
    return []


def _traits(
    content: _Stated, recorded: set[CardClues], of_versions: Iterable[set[CardClues]]
) -> tuple[set[str], str | None, str | None]:
    """The tags, cluster and group that the version states, else those that its runs agree on.

    A card's tag holds for the runs of all its versions, so none of them may have another value.
    """
    tags, cluster = json.loads(content["traits"]) if content.get("traits") else ((), None)
    tagged = [set(json.loads(one.tags)) for own in of_versions for one in own if one.tags]
    # In one case, so that `Maths` and `maths` do not each slice half of the cards.
    tags = {tag.lower() for tag in tags} or (set.intersection(*tagged) if tagged else set())
    for own in tagged:
        fields = tuple(f"{tag.partition(':')[0]}:" for tag in own if ":" in tag)
        tags = {tag for tag in tags if tag in own or not tag.startswith(fields)}
    return (
        tags,
        cluster or min(filter(None, (one.cluster for one in recorded)), default=None),
        content.get("group") or min(filter(None, (one.group for one in recorded)), default=None),
    )


def _oracle_verdict(runs: list[tuple[str | None, float | None]]) -> str | None:
    """Goes by the last batch in which the reference solution got a score."""
    scored = [(batch, score) for batch, score in runs if score is not None]
    if not scored:
        return "unverified" if runs else None
    last_batch = (score for batch, score in scored if batch == scored[-1][0])
    return "sound" if all(score == 100 for score in last_batch) else "broken"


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
