"""Which runs of a database a selector such as batch:NAME or prompt=v3 stands for."""

import sqlite3
from dataclasses import dataclass, fields
from typing import Any

from benchdb._core.errors import BenchdbError
from benchdb._core.reading.values import day_of, parse_moment
from benchdb._core.sql import SqlFiles
from benchdb._core.text_tables import plain

SELECTOR_FORMS = (
    "batch:NAME, model:NAME, harness:NAME, setup:NAME, system:NAME, date:FROM..TO, FIELD=VALUE, "
    "ref:GITREF or baseline:NAME"
)
NAMED_KINDS = ("batch", "model", "harness", "setup", "system")
_RUN_COLUMNS = (
    *NAMED_KINDS,
    *("variant", "date", "judge", "hardware", "status", "outcome", "cause", "format", "path"),
)
_CARD_COLUMNS = {
    "suite": "suite",
    "card": "card",
    "card_version": "card_version",
    "cluster": "cluster",
    "group": "card_group",
}
_VERSIONS = "from card_versions inner join cards on card_versions.card_id = cards.id"
_NAMES_SHOWN = 8
_sql = SqlFiles(__file__).named


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """None stands for any. Both dates are included."""

    suite: str | None = None
    card: str | None = None
    tag: str | None = None
    variant: str | None = None
    model: str | None = None
    harness: str | None = None
    setup: str | None = None
    system: str | None = None
    batch: str | None = None
    date_from: str | None = None
    date_to: str | None = None
    # Any field of a run, with the value that it must have.
    where: tuple[tuple[str, str], ...] = ()

    def given(self) -> dict[str, str]:
        """All but `where`."""
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {name: value for name, value in values if isinstance(value, str)}

    def equalities(self) -> list[tuple[str, str]]:
        """Each field and its value, dates aside."""
        return [*(one for one in self.given().items() if "date_" not in one[0]), *self.where]

    def conditions(self) -> list[tuple[str, str]]:
        """SQL conditions on the table runs, each with its one parameter."""
        first, last = self.days()
        if first and last and first > last:
            raise BenchdbError(f"{plain(self)} ends before it starts. Put the earlier day first.")
        days = (("runs.date >= ?", first), ("runs.date <= ?", last))
        return [
            *((_condition(field), value) for field, value in self.equalities()),
            *((condition, day) for condition, day in days if day),
        ]

    def sql(self) -> tuple[str, list[str]]:
        """The same as one condition, with its parameters."""
        conditions = self.conditions()
        text = " and ".join(condition for condition, _ in conditions)
        return text or "true", [value for _, value in conditions]

    def days(self) -> tuple[str | None, str | None]:
        first, last = (day and _day(day) for day in (self.date_from, self.date_to))
        return first, last

    def __str__(self) -> str:
        parts = [f"{name}:{value}" for name, value in self.given().items() if "date_" not in name]
        parts += [f"{field}={value}" for field, value in self.where]
        if self.date_from is not None or self.date_to is not None:
            parts.append(f"date:{self.date_from or ''}..{self.date_to or ''}")
        return " ".join(parts) or "all runs"


def field_values(field: str) -> str:
    """SQL on the table runs for a JSON list of a run's values, or NULL where it has none.

    A field is a column of the run or its card, `tag`, or else a name in the run's stack, its setup,
    its tags (`lang` in `lang:ja`) or its details. Only tags give a run several values.
    """
    name = field.lower()
    if name in _RUN_COLUMNS:
        return f"case when runs.{name} != '' then json_array(runs.{name}) end"
    if column := _CARD_COLUMNS.get(name):
        found = f"card_versions.id = runs.card_version_id and {column} is not null"
        return f"(select json_array({column}) {_VERSIONS} where {found})"
    is_tag = name in ("tag", "tags")
    tags = _sql("selection.tags").format(prefix=_literal("" if is_tag else f"{name}:"))
    return tags if is_tag else _sql("selection.named").format(field=_literal(field), tags=tags)


def slice_join(field: str) -> str:
    """A join onto runs, with a row for each of a run's values of the field, in `slice.value`."""
    return f"cross join json_each({field_values(field)}) as slice"


def _condition(field: str) -> str:
    name = field.lower()
    if name in _RUN_COLUMNS:
        return f"runs.{name} = ?"
    if column := _CARD_COLUMNS.get(name):
        # The plus keeps SQLite from walking a whole suite's runs to find one batch or week.
        plus = "" if name == "card" else "+"
        versions = f"select card_versions.id {_VERSIONS} where {column} = ?"
        return f"{plus}runs.card_version_id in ({versions})"
    return f"? collate nocase in (select value from json_each({field_values(field)}))"


def _literal(text: str) -> str:
    """In hexadecimal, so that no name can end the string or pass for a parameter or placeholder."""
    return f"cast(x'{text.encode(errors='replace').hex()}' as text)"


def parse_selector(text: str) -> Selection:
    """KIND:NAME, FIELD=VALUE or date:FROM..TO, where either day may be left out."""
    kind, _, name = (part.strip() for part in text.partition(":"))
    kind = kind.lower()
    if kind == "date" and name.strip(". "):
        first, dots, last = (part.strip() for part in name.partition(".."))
        last = last if dots else first
        return Selection(
            date_from=_day(first) if first else None, date_to=_day(last) if last else None
        )
    if kind not in NAMED_KINDS:
        kind, _, name = (part.strip() for part in text.partition("="))
    if not kind or not name:
        raise BenchdbError(
            f"`{plain(text)}` is neither a file, a folder nor a selector. Name a file or folder of "
            f"results, {SELECTOR_FORMS}."
        )
    named: dict[str, Any] = {kind.lower(): name}
    return Selection(**named) if kind.lower() in NAMED_KINDS else Selection(where=((kind, name),))


def refuse_unknown_names(connection: sqlite3.Connection, selection: Selection) -> None:
    """A mistyped name must not pass for a side that merely has no runs yet."""
    for field, name in selection.equalities():
        is_of_cards = field in ("suite", "card")
        # A card that has not run yet is known too.
        rows = f"cards where {field} = ?" if is_of_cards else f"runs where {_condition(field)}"
        if connection.execute(f"select 1 from {rows}", (name,)).fetchone():
            continue
        query = f"select distinct slice.value from runs {slice_join(field)} order by 1"
        query = f"select distinct {field} from cards order by 1" if is_of_cards else query
        known = [str(row[0]) for row in connection.execute(query)]
        if not known:
            refuse_unknown_field(connection, field)
        raise unknown_name(field, name, known)


def refuse_unknown_field(connection: sqlite3.Connection, field: str) -> None:
    """For --by: some run must have it."""
    if not connection.execute(f"select 1 from runs {slice_join(field)}").fetchone():
        known = ["card", "tag", "system", "batch"]
        known += [row[0] for row in connection.execute(_sql("selection.field_names"))]
        raise BenchdbError(f"No run has a {plain(field)}. {_suggestion(field, known)}")


def unknown_name(kind: str, name: str, known: list[str]) -> BenchdbError:
    return BenchdbError(f"There is no {plain(kind)} `{plain(name)}`. {_suggestion(name, known)}")


def _suggestion(name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    if not known:
        return "No run has one."
    if len(known) <= _NAMES_SHOWN:
        return plain(f"Choose from: {', '.join(known)}.")
    return plain(f"The nearest: {', '.join(get_close_matches(name, known, _NAMES_SHOWN, 0))}.")


def _day(text: str) -> str:
    try:
        return day_of(parse_moment(text)).isoformat()
    except ValueError as error:
        raise BenchdbError(
            f"`{plain(text)}` is not one clear day. Write it as in date:2026-01-01..2026-01-31."
        ) from error
