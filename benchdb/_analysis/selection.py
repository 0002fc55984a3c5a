"""Which runs of a database a selector such as batch:NAME stands for."""

import sqlite3
from dataclasses import dataclass, fields

from benchdb._core.errors import BenchdbError
from benchdb._core.reading.values import day_of, parse_moment
from benchdb._core.text_tables import plain

SELECTOR_FORMS = "batch:NAME, model:NAME, harness:NAME, date:FROM..TO, ref:GITREF or baseline:NAME"
_VERSIONS = "select card_versions.id from card_versions inner join cards on card_id = cards.id"
_CONDITIONS = {
    # The plus keeps SQLite from walking a whole suite's runs to find one batch or week.
    "suite": f"+runs.card_version_id in ({_VERSIONS} where suite = ?)",
    "card": f"runs.card_version_id in ({_VERSIONS} where card = ?)",
    "tag": (
        "+runs.card_version_id in "
        "(select id from card_versions inner join card_tags using (card_id) where tag = ?)"
    ),
    "variant": "runs.variant = ?",
    "model": "runs.model = ?",
    "harness": "runs.harness = ?",
    "batch": "runs.batch = ?",
    "date_from": "runs.date >= ?",
    "date_to": "runs.date <= ?",
}
_NAMES_SHOWN = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """None stands for any. Both dates are included."""

    suite: str | None = None
    card: str | None = None
    tag: str | None = None
    variant: str | None = None
    model: str | None = None
    harness: str | None = None
    batch: str | None = None
    date_from: str | None = None
    date_to: str | None = None

    def given(self) -> dict[str, str]:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {name: value for name, value in values if value is not None}

    def conditions(self) -> list[tuple[str, str]]:
        """SQL conditions on the table runs, each with its one parameter."""
        given = self.given()
        given |= {name: _day(given[name]) for name in ("date_from", "date_to") if name in given}
        if given.get("date_from", "") > given.get("date_to", "9"):
            raise BenchdbError(f"{plain(self)} ends before it starts. Put the earlier day first.")
        return [(_CONDITIONS[name], value) for name, value in given.items()]

    def days(self) -> tuple[str | None, str | None]:
        first, last = (day and _day(day) for day in (self.date_from, self.date_to))
        return first, last

    def __str__(self) -> str:
        parts = [f"{name}:{value}" for name, value in self.given().items() if "date_" not in name]
        if self.date_from is not None or self.date_to is not None:
            parts.append(f"date:{self.date_from or ''}..{self.date_to or ''}")
        return " ".join(parts) or "all runs"


def parse_selector(text: str) -> Selection:
    """batch:NAME, model:NAME, harness:NAME or date:FROM..TO, where either day may be left out."""
    kind, _, name = (part.strip() for part in text.partition(":"))
    kind = kind.lower()
    if kind in ("batch", "model", "harness") and name:
        return Selection(**{kind: name})
    if kind == "date" and name.strip(". "):
        first, dots, last = (part.strip() for part in name.partition(".."))
        last = last if dots else first
        return Selection(
            date_from=_day(first) if first else None, date_to=_day(last) if last else None
        )
    raise BenchdbError(
        f"`{plain(text)}` is neither a folder nor a selector. Name a folder of results, "
        f"{SELECTOR_FORMS}."
    )


def refuse_unknown_names(connection: sqlite3.Connection, selection: Selection) -> None:
    """A mistyped name must not pass for a side that merely has no runs yet."""
    for column, name in selection.given().items():
        table = {"suite": "cards", "card": "cards", "tag": "card_tags"}.get(column, "runs")
        if "date" in column:
            continue
        if connection.execute(f"select 1 from {table} where {column} = ?", (name,)).fetchone():
            continue
        query = f"select distinct {column} from {table} where {column} != '' order by 1"
        known = [row[0] for row in connection.execute(query)]
        raise unknown_name(column, name, known)


def unknown_name(kind: str, name: str, known: list[str]) -> BenchdbError:
    return BenchdbError(f"There is no {kind} `{plain(name)}`. {_suggestion(name, known)}")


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
