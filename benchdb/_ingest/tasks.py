"""Tells from a digest whether a unit must be read again."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from benchdb._core.folders import Scope
from benchdb._core.reading.fields import fold_key
from benchdb._formats.card_units import CardUnit
from benchdb._formats.tables.choosing import TableUnit
from benchdb._ingest.committed import Checkouts
from benchdb._ingest.history import Edition
from benchdb._ingest.inherited import INHERITED
from benchdb._ingest.reading import relative
from benchdb._store.runs import Place
from benchdb._store.units import Stored
from benchdb._store.values import stable_id
from benchdb._store.writer import UnitContent, Writer

# The sections of benchdb.yml on which no reading of a run depends. A plugin may read any other.
_NOT_READ = frozenset(
    {"artifactcapkb", "folders", "hidden", "languages", "prices", "profiles", "sandbox", "stack"}
    # These count only for the units that they name.
    | {"modelaliases", "tables"}
)
# A run folder states its own maximum, and more points are better.
_NOT_READ_FOR_CARDS = _NOT_READ | {"lowerisbetter", "maxscores", "metrics"}
# Thousands of units are read in the same circumstances.
_shared_id = lru_cache(maxsize=256)(stable_id)


class Task(NamedTuple):
    edition: Edition
    place: Place
    # All that the digest covers besides the files' content and the unit's context.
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
        unit = self.edition.found.unit
        uses_default_suite = any(self.default_suite in item.suite for item in content.in_suites())
        is_narrow = isinstance(unit, CardUnit) and {run.card for run in content.runs} == {unit.card}
        context = list(self._contexts())[content.neighbours_consulted]
        shown = (content.is_aliased, uses_default_suite, not is_narrow)
        facts = [
            fact if is_shown else None for fact, is_shown in zip(self._facts(), shown, strict=True)
        ]
        return files_digest ^ _shared_id(self.circumstances, context) ^ _shared_id(*facts)

    def is_stored(self, files_digest: int) -> bool:
        if self.stored_digest is None:
            return False
        rest, ids = files_digest ^ self.stored_digest, _ids_of(*self._facts(), self.needs_alias)
        return any(rest ^ _shared_id(self.circumstances, one) in ids for one in self._contexts())

    def _contexts(self) -> Iterable[str]:
        unit = self.edition.found.unit
        return unit.contexts() if isinstance(unit, TableUnit) else [unit.context]

    def _facts(self) -> tuple[int, str, str | None]:
        unit = self.edition.found.unit
        wider_context = unit.wider_context if isinstance(unit, CardUnit) else None
        return self.aliases, self.default_suite, wider_context


@lru_cache(maxsize=256)
def _ids_of(aliases: int, suite: str, wider_context: str | None, needs_alias: bool) -> set[int]:
    """One for each choice of these facts that a unit's digest may cover."""
    choices = product([aliases] + [None] * (not needs_alias), (suite, None), (wider_context, None))
    return {stable_id(*facts) for facts in choices}


def tasks_for(
    writer: Writer,
    source_id: int,
    editions: Sequence[Edition],
    checkouts: Checkouts,
    stored: Stored,
) -> Iterator[Task]:
    scopes = {id(one.found.unit.scope): one.found.unit.scope for one in editions}
    described = {key: _describe(scope) for key, scope in scopes.items()}
    renamed = {model for scope in scopes.values() for model in scope.settings.model_aliases}
    models = writer.models_by_unit(source_id, renamed)
    for edition in editions:
        found, unit = edition.found, edition.found.unit
        path = relative(unit.path, unit.scope.source)
        for_cards, for_others, aliases = described[id(unit.scope)]
        settings = for_cards if isinstance(unit, CardUnit) else for_others
        # What git never held, and no file holds any more, cannot be committed.
        is_committed = (
            (True if edition.earlier.commit else None)
            if edition.earlier
            else checkouts.is_committed(unit)
        )
        unit_id = _unit_id(source_id, path, edition)
        place = Place(unit_id, found.format.name, source_id, path, is_committed)
        facts = f"{found.reader_version} {is_committed} {settings} {edition.stamp}"
        needs_alias = not models.get(path, set()).isdisjoint(unit.scope.settings.model_aliases)
        _, digest = stored.get(errors_id(unit_id)) or stored.get(unit_id) or (None, None)
        yield Task(edition, place, facts, unit.scope.suite(unit.path), digest, aliases, needs_alias)


def earlier_digest(task: Task) -> int:
    """Never that of the file itself, so that its problems come and go with it."""
    return stable_id(task.edition.earlier.content) if task.edition.earlier else 0


def _unit_id(source_id: int, path: str, edition: Edition) -> int:
    """A file's evaluations keep their places when another format takes the file over."""
    if edition.earlier and edition.earlier.content.startswith(INHERITED):
        return int(edition.earlier.content.removeprefix(INHERITED))
    kind = edition.found.format.name if edition.number is None else edition.number
    return stable_id(source_id, path, kind)


def errors_id(unit_id: int) -> int:
    return unit_id ^ 1


def _describe(scope: Scope) -> tuple[int, int, int]:
    """Ids of the settings that run folders read, of those that others do, and of the aliases."""

    def without(ignored: Container[str]) -> int:
        kept = [one for one in scope.settings.fields.items() if fold_key(one[0]) not in ignored]
        return stable_id(scope.chosen_suite, ascii(kept))

    aliases = stable_id(ascii(sorted(scope.settings.model_aliases.items())))
    return without(_NOT_READ_FOR_CARDS), without(_NOT_READ), aliases
