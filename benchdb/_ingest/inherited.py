"""The runs of a file that an earlier release stored, which kept no versions of it."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from benchdb._core.records import Record, Run, RunColumns
from benchdb._ingest.evaluations import CONTINUING, Change, Outline, change_between
from benchdb._store.values import timestamp

# Starts the content of a version that is only these runs. Their unit's id follows.
INHERITED = "unit:"


class Inherited(NamedTuple):
    unit_id: int
    # Each one's card, day and start, then its points, its score as a share, and its model.
    rows: list[tuple[Any, ...]]

    def change_to(self, records: Sequence[Record]) -> Change:
        """Ids and names differ between releases, and so may the metric that gave the score."""
        runs = _runs(records)
        if not runs:
            return "rerun"
        if {row[2] for row in self.rows} & {timestamp(run.started_at) for run in runs} - {None}:
            return "same"
        has_cards = not {row[0] for row in self.rows}.isdisjoint(run.card for run in runs)
        has_models = not {row[5] for row in self.rows}.isdisjoint(run.model for run in runs)
        days = [run.date or (run.started_at and run.started_at.date()) for run in runs]
        has_days = any(days) and any(row[1] for row in self.rows)

        def outline(rows: Iterable[tuple[Any, ...]]) -> Outline:
            found = Outline()
            for (card, model), day, value in rows:
                label = str(day) if has_days else ""
                who = has_cards and card, has_models and model
                key = hash((who, label, round(value or 0, 6))) & 0xFFFFFFFF
                found.checksums.extend((key, key))
                found.labels.add(label)
            return found

        names = {name for run in runs for name in run.metrics}
        columns = [[run.metrics.get(name) for run in runs] for name in names]
        columns += [[run.points for run in runs]] if any(run.points for run in runs) else []
        cards = [(run.card, run.model) for run in runs]
        before = [outline(((row[0], row[5]), row[1], row[n]) for row in self.rows) for n in (3, 4)]
        after = [outline(zip(cards, days, column, strict=True)) for column in columns]
        changes = {change_between(old, new) for old in before for new in after}
        closest: tuple[Change, ...] = ("same", "appended", "corrected", "moved")
        return next((one for one in closest if one in changes), "rerun")

    def is_continued_by(self, records: Sequence[Record]) -> bool:
        return self.change_to(records) in CONTINUING

    def is_archived_as(self, records: Sequence[Record]) -> bool:
        """In another file, equal scores may be another model's."""
        models = {run.model for run in _runs(records)}
        return models == {row[5] for row in self.rows} and self.change_to(records) == "same"


def _runs(records: Sequence[Record]) -> list[Run]:
    runs = (run for one in records if isinstance(one, RunColumns) for run in one.runs())
    return [*runs, *(one for one in records if isinstance(one, Run))]


def inherited(connection: sqlite3.Connection, unit_id: int) -> Inherited | None:
    """None where it has no runs, or git holds them."""
    rows = connection.execute(
        "select card, date, started_at, points, points / max_points, model from runs "
        "cross join card_versions on card_version_id = card_versions.id "
        "cross join cards on card_id = cards.id where unit_id = ? and is_committed is not 1",
        (unit_id,),
    ).fetchall()
    return Inherited(unit_id, rows) if rows else None
