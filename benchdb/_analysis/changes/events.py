"""Folds the rows of the view `changes` into one record for each thing that happened."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from benchdb._core.wording import count

Row = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Event:
    # The widest first; of equally wide ones, the largest move.
    rows: tuple[Row, ...]

    @property
    def lead(self) -> Row:
        return self.rows[0]

    @property
    def id(self) -> int:
        return int(self.lead["event"])

    @property
    def models(self) -> list[str]:
        """Those that moved on their own evidence."""
        return _names(self.rows, "model")

    @property
    def cards(self) -> list[str]:
        return _names(self.rows, "card")

    @property
    def is_worse(self) -> bool:
        return (_move(self.lead) > 0) is (self.lead["measure"] == "errors")

    @property
    def is_standing(self) -> bool:
        return any(row["is_standing"] for row in self.rows)

    @property
    def recovered(self) -> str | None:
        day: str | None = self.lead["recovered"]
        return day

    @property
    def review(self) -> str | None:
        review: str | None = self.lead["review"]
        return review

    @property
    def title(self) -> str:
        """Such as "alder fell on 3 cards"."""
        lead = self.lead
        peers = self._peers()
        who = _named(_names(peers, "model"), "model")
        where = _named(_names(peers, "card"), "card")
        on = f" on {where}" if where else ""
        if lead["measure"] == "errors":
            if lead["before"] is None:
                return f"{who} {'have' if len(peers) > 1 else 'has'} only erred"
            verb = "rose" if self.is_worse else "fell"
            return f"Errors {verb}{f' for {who}' if who else ''}{on}"
        verb = "dipped" if self.recovered else "fell" if self.is_worse else "rose"
        if who:
            return f"{who} {verb}{on}"
        return f"Most models {verb}{on}" if where else f"The whole suite {verb}"

    @property
    def figures(self) -> str:
        """Such as "from 90.0 to 40.0". Of several models or cards, the one that moved most."""
        lead = self.lead
        if lead["before"] is None:
            return f"in {count(lead['runs_after'], 'run')}"
        if lead["measure"] == "errors":
            text = f"from {lead['before']:.0f}% to {lead['after']:.0f}% of runs"
        else:
            text = f"from {lead['before']:.1f} to {lead['after']:.1f}"
        differing = [
            lead[column] for column in ("model", "card") if len(_names(self._peers(), column)) > 1
        ]
        return f"({' on '.join(differing)} most, {text})" if differing else text

    @property
    def sentence(self) -> str:
        lead = self.lead
        variant = f" in variant {lead['variant']}" if lead["variant"] else ""
        start = "since" if lead["before"] is None else "on"
        text = f"{self.title} {self.figures}{variant} {start} {_when(lead['date'], lead['batch'])}"
        if self.recovered:
            text += f", and recovered on {_when(self.recovered, lead['recovered_batch'])}"
        return f"{text}."

    def _peers(self) -> list[Row]:
        return [row for row in self.rows if _narrowness(row) == _narrowness(self.lead)]


def fold(rows: Iterable[Row]) -> list[Event]:
    """Newest first."""
    by_event = defaultdict(list)
    for row in rows:
        by_event[row["suite"], row["event"]].append(row)
    events = [
        Event(tuple(sorted(own, key=lambda row: (_narrowness(row), -abs(_move(row))))))
        for own in by_event.values()
    ]
    return sorted(events, key=lambda event: (event.lead["moment"], event.id), reverse=True)


def most_pressing(events: Iterable[Event]) -> list[Event]:
    """Drops that still stand come first, and the others keep their order.

    Those that nobody has acknowledged lead, and those of all cards; then the largest.
    """

    def urgency(event: Event) -> tuple[bool, bool, bool, float]:
        if not event.is_standing:
            return True, True, True, 0.0
        lead = event.lead
        return False, event.review is not None, lead["card"] is not None, -abs(_move(lead))

    return sorted(events, key=urgency)


def _narrowness(row: Row) -> tuple[bool, bool]:
    return row["card"] is not None, row["model"] is not None


def _move(row: Row) -> float:
    return float(row["after"] - (row["before"] or 0))


def _names(rows: Iterable[Row], column: str) -> list[str]:
    return sorted({row[column] for row in rows if row[column] is not None})


def _named(names: list[str], noun: str) -> str:
    return " and ".join(names) if len(names) <= 2 else count(len(names), noun)


def _when(date: str | None, batch: str | None) -> str:
    return f"{date} ({batch})" if batch not in (None, date) else str(date)
