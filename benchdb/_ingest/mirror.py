"""Makes the database's units of one source equal to those on disk."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

from benchdb._core.folders import Scope
from benchdb._core.reading.fields import fold_key
from benchdb._formats.card_units import CardUnit
from benchdb._ingest.committed import Checkouts
from benchdb._ingest.digests import DigestCache, content_digest
from benchdb._ingest.reading import read_unit, relative
from benchdb._ingest.walk import Found
from benchdb._ingest.workers import in_order
from benchdb._store.rows import stable_id
from benchdb._store.writer import UnitContent, Writer, place_of

# Wraps the steps of a long job, given their number.
Progress = Callable[[Iterator[None], int], Iterable[None]]
# The sections of benchdb.yml on which no reading of a run depends. A plugin may read any other.
_NOT_READ = frozenset(
    {"artifactcapkb", "folders", "hidden", "languages", "prices", "profiles", "sandbox", "stack"}
    # These count only for the units that they name.
    | {"modelaliases", "tables"}
)
# A run folder states its own maximum, and more points are better.
_NOT_READ_FOR_CARDS = _NOT_READ | {"lowerisbetter", "maxscores"}
# Thousands of units are read in the same circumstances.
_shared_id = lru_cache(maxsize=256)(stable_id)


class _Task(NamedTuple):
    found: Found
    path: str
    is_committed: bool | None
    # All that the digest covers besides the files' content.
    circumstances: str
    # The suite for what names none, which may be the project folder's name.
    default_suite: str
    stored_digest: int | None
    aliases: int
    # Whether it is stored with a model that has an alias now.
    needs_alias: bool

    def digest(self, files_digest: int, content: UnitContent) -> int:
        """Covers the default suite, wider context and aliases only if the content shows them.

        So a clone under another name is no change, nor a commit to another card, nor the first
        alias of another model.
        """
        unit = self.found.unit
        uses_default_suite = any(self.default_suite in item.suite for item in content.in_suites())
        is_narrow = isinstance(unit, CardUnit) and {run.card for run in content.runs} == {unit.card}
        return files_digest ^ self._surroundings(
            content.is_aliased, uses_default_suite, not is_narrow
        )

    def is_stored(self, files_digest: int) -> bool:
        either = (False, True)
        return any(
            self.stored_digest == files_digest ^ self._surroundings(*choices)
            for choices in product((True,) if self.needs_alias else either, either, either)
        )

    def _surroundings(self, is_aliased: bool, uses_default_suite: bool, is_wide: bool) -> int:
        unit = self.found.unit
        return _shared_id(
            self.circumstances,
            self.aliases if is_aliased else None,
            self.default_suite if uses_default_suite else None,
            unit.wider_context if is_wide and isinstance(unit, CardUnit) else None,
        )


class _Outcome(NamedTuple):
    signature: int | None
    files_digest: int
    # None where the unit turned out to be unchanged.
    content: UnitContent | None


def mirror(
    writer: Writer,
    source_id: int,
    checkouts: Checkouts,
    units: Sequence[Found],
    digests: Mapping[tuple[str, str], int],
    cache: DigestCache,
    progress: Progress,
    outdated: Container[str],
    concerns: Callable[[str], bool] = lambda _: True,
) -> None:
    """digests are the stored ones, by path and format.

    Units whose path `concerns` rejects are left as they are. Those whose path is outdated are read
    whatever their digest.
    """
    stored = {key: digest for key, digest in digests.items() if concerns(key[0])}
    scopes = {id(found.unit.scope): found.unit.scope for found in units}
    described = {key: describe(scope) for key, scope in scopes.items()}
    renamed = {model for scope in scopes.values() for model in scope.settings.model_aliases}
    models = writer.models_by_unit(source_id, renamed)
    tasks = []
    for found in units:
        unit = found.unit
        path = relative(unit.path, unit.scope.source)
        if not concerns(path):
            continue
        for_cards, for_others, aliases = described[id(unit.scope)]
        settings = for_cards if isinstance(unit, CardUnit) else for_others
        is_committed = checkouts.is_committed(unit)
        facts = f"{found.reader_version} {is_committed} {settings} {unit.context}"
        stored_digest = stored.pop((path, found.format.name), None)
        if path in outdated:
            stored_digest = None
        needs_alias = path in models and not models[path].isdisjoint(
            unit.scope.settings.model_aliases
        )
        suite = unit.scope.suite(unit.path)
        task = _Task(found, path, is_committed, facts, suite, stored_digest, aliases, needs_alias)
        cached = None if stored_digest is None else cache.get(cache.signature(unit))
        if cached is None or not task.is_stored(cached):
            tasks.append(task)
    # Removals come first, so that a moved run does not meet its old self as a copy.
    for path, format_name in stored:
        writer.remove_unit(place_of(source_id, path, format_name))

    def store_each() -> Iterator[None]:
        outcomes = in_order(partial(_carry_out, tasks, cache), len(tasks))
        for task, outcome in zip(tasks, outcomes, strict=True):
            cache.put(outcome.signature, outcome.files_digest)
            if outcome.content is not None:
                place = place_of(source_id, task.path, task.found.format.name, task.is_committed)
                digest = task.digest(outcome.files_digest, outcome.content)
                writer.put_unit(place, digest, outcome.content)
            yield

    for _ in progress(store_each(), len(tasks)):
        pass


def _carry_out(tasks: Sequence[_Task], cache: DigestCache, index: int) -> _Outcome:
    task = tasks[index]
    # Times, then digest, then content: an edit in between only makes the next ingest read again.
    signature = cache.signature(task.found.unit)
    files_digest = content_digest(task.found.unit)
    is_unchanged = task.stored_digest is not None and task.is_stored(files_digest)
    return _Outcome(signature, files_digest, None if is_unchanged else read_unit(task.found))


def describe(scope: Scope) -> tuple[int, int, int]:
    """Ids of the settings that run folders read, of those that others do, and of the aliases."""

    def without(ignored: Container[str]) -> int:
        kept = [one for one in scope.settings.fields.items() if fold_key(one[0]) not in ignored]
        return stable_id(scope.chosen_suite, ascii(kept))

    aliases = stable_id(ascii(sorted(scope.settings.model_aliases.items())))
    return without(_NOT_READ_FOR_CARDS), without(_NOT_READ), aliases
