"""Folds the rows of the view `changes` into one record for each thing that happened."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

from benchdb._analysis.failures.moves import CauseMove
from benchdb._analysis.spoken import spoken
from benchdb._core.grouping import grouped
from benchdb._core.metrics import SuiteMetric, format_value
from benchdb._core.systems import UNNAMED_SYSTEM
from benchdb._core.wording import count

Row = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Event:
    # The widest first; of equally wide ones, the largest move.
    rows: tuple[Row, ...]
    # What other metrics did at the same time.
    companions: tuple["Event", ...] = ()

    @property
    def lead(self) -> Row:
        return self.rows[0]

    @property
    def id(self) -> int:
        return int(self.lead["event"])

    @property
    def metric(self) -> str | None:
        """None for errors."""
        name: str | None = self.lead["metric"]
        return name

    @property
    def models(self) -> list[str]:
        return [name for name in _names(self.rows, "model") if name]

    @property
    def systems(self) -> list[str]:
        """Those that moved on their own evidence."""
        return [name for name in _names(self.rows, "system") if name != UNNAMED_SYSTEM]

    @property
    def cards(self) -> list[str]:
        """The largest move first."""
        rows = sorted(self.rows, key=lambda row: -abs(_move(row)))
        return list(dict.fromkeys(row["card"] for row in rows if row["card"] is not None))

    @property
    def is_worse(self) -> bool:
        return bool(self.lead["is_worse"])

    @property
    def causes(self) -> list[CauseMove]:
        return [CauseMove(**move) for move in self._explanation().get("causes", ())]

    @property
    def turned(self) -> tuple[int, list[list[str]]]:
        """How many cards turned from pass to fail, and for a few a run before and one after."""
        explanation = self._explanation()
        return explanation.get("cards", 0), explanation.get("runs", [])

    def _explanation(self) -> dict[str, Any]:
        return next((json.loads(row["explanation"]) for row in self.rows if row["explanation"]), {})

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
        """Such as "alder fell on 3 cards", or "faithfulness fell on tag refunds"."""
        lead, peers = self.lead, self._peers()
        systems = _names(peers, "system")
        # Which harness it was matters only where it tells two of them apart.
        names = _names(peers, "model") if not any(row["setup"] for row in peers) else systems
        names = names if len(names) == len(systems) and all(names) else systems
        who = "" if names == [UNNAMED_SYSTEM] else _named(names, "system")
        where = f"tag {lead['tag']}" if lead["tag"] else _named(_names(peers, "card"), "card")
        on = f" on {where}" if where else ""
        verb = "rose" if lead["value_after"] > (lead["value_before"] or 0) else "fell"
        if lead["measure"] == "errors":
            if lead["before"] is None:
                return f"{who or 'The app'} {'have' if len(peers) > 1 else 'has'} only erred"
            return f"Errors {verb}{f' for {who}' if who else ''}{on}"
        verb = {"fell": "dipped", "rose": "spiked"}[verb] if self.recovered else verb
        if not self._is_plain_score:
            whose = f" for {who or 'most systems'}" if who or not systems else ""
            return f"{spoken(lead['metric'], is_first=True)} {verb}{whose}{on}"
        if systems:
            return f"{who or ('The pass rate' if lead['is_verdict'] else 'The score')} {verb}{on}"
        return f"Most systems {verb}{on}" if where else f"The whole suite {verb}"

    @property
    def figures(self) -> str:
        """Such as "from 90.0 to 40.0". Of several systems or cards, the one that moved most."""
        lead = self.lead
        if lead["before"] is None:
            return f"in {count(lead['runs_after'], 'run')}"
        if lead["measure"] == "errors":
            text = f"from {lead['before']:.0f}% to {lead['after']:.0f}% of runs"
        elif self._is_plain_score:
            unit = "%" * bool(lead["is_verdict"])
            text = f"from {lead['before']:.1f}{unit} to {lead['after']:.1f}{unit}"
        else:
            known = ("suite", "metric", "unit", "maximum", "is_verdict")
            metric = SuiteMetric(**{name: lead[name] for name in known})
            values = (format_value(lead[name], metric) for name in ("value_before", "value_after"))
            text = f"from {' to '.join(values)}"
        differing = [
            lead[column] for column in ("system", "card") if len(_names(self._peers(), column)) > 1
        ]
        return f"({' on '.join(differing)} most, {text})" if differing else text

    @property
    def _is_plain_score(self) -> bool:
        """A total or a pass rate needs no name. Any other metric is called by its own."""
        lead = self.lead
        is_total = lead["metric"] == "score" and lead["maximum"] == 100
        is_rate = lead["is_verdict"] and lead["is_worse"] == (
            lead["value_after"] < lead["value_before"]
        )
        return bool(lead["measure"] == "score" and (is_total or is_rate))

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
    by_event = grouped(rows, itemgetter("suite", "event"))
    events = [
        Event(tuple(sorted(own, key=lambda row: (_narrowness(row), -abs(_move(row))))))
        for own in by_event.values()
    ]
    return sorted(events, key=lambda event: (event.lead["moment"], event.id), reverse=True)


def with_companions(events: Iterable[Event]) -> list[Event]:
    """One event for all the metrics that moved together, led by the one that matters most."""
    place = itemgetter("suite", "variant", "date", "batch", "system", "review")
    together = grouped(events, lambda event: (*place(event.lead), event.metric is None))
    found = []
    for own in together.values():
        first = min(own, key=_importance)
        others = sorted((one for one in own if one.metric != first.metric), key=_importance)
        found.append(replace(first, companions=tuple(others)))
        found += [one for one in own if one.metric == first.metric and one is not first]
    return found


def _importance(event: Event) -> tuple[bool, ...]:
    lead = event.lead
    flags = event.is_standing, lead["is_quality"], event.is_worse, lead["measure"] == "score"
    return tuple(not flag for flag in flags)


def most_pressing(events: Iterable[Event]) -> list[Event]:
    """Drops that still stand come first, and the others keep their order.

    Those that nobody has acknowledged lead, and those of all cards; then the largest.
    """

    def urgency(event: Event) -> tuple[bool, bool, bool, float]:
        if not event.is_standing:
            return True, True, True, 0.0
        lead = event.lead
        # As a share of the scale, or else of the earlier mean, so that metrics can be compared.
        whole = 100 if lead["measure"] == "errors" else lead["maximum"] or lead["value_before"]
        size = abs((lead["value_after"] - (lead["value_before"] or 0)) / (whole or 1))
        return False, event.review is not None, lead["card"] is not None, -size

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
