"""A job's own figures, and a warning of the trials that it lacks."""

import datetime as dt
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass

from benchdb._core.errors import InputError
from benchdb._core.reading.json_values import (
    JsonObject,
    as_number,
    as_object,
    as_objects,
    as_text,
    as_time,
)
from benchdb._core.records import Problem, Record, ReportedFigure
from benchdb._formats.discovery import Unit
from benchdb._formats.harbor.layout import JobContext
from benchdb._formats.harbor.result import (
    BatchRow,
    batch_row_of,
    load_result,
    recorded_rewards,
    score_key,
)
from benchdb._formats.names import Numbering


@dataclass(frozen=True, slots=True)
class _Trial:
    row: BatchRow
    started_at: dt.datetime | None
    reward_names: list[str]


def read_job(unit: Unit) -> Iterator[Record]:
    path, job = unit.files[0], JobContext.of(unit)
    evals = as_object(as_object(load_result(path).get("stats")).get("evals"))
    entries = {key: as_object(entry) for key, entry in evals.items()}
    trials = dict(_trials(unit, job))

    listed = {key: _listed_trials(entry) for key, entry in entries.items()}
    present = {os.path.basename(os.path.dirname(file)) for file in unit.files[1:]} | set(trials)
    absent = set(job.unfinished).union(*listed.values()) - present
    if absent:
        message = (
            f"has no result.json for {len(absent)} of its trials, such as {min(absent)}, so they "
            "are left out. Resume the job, or restore their folders."
        )
        yield Problem.warning(path, message)

    # An entry's key joins agent, model and dataset ambiguously, and wrappers rename models later.
    members = {
        key: [trials[name] for name in sorted(names) if name in trials]
        if len(entries) > 1
        else list(trials.values())
        for key, names in listed.items()
    }
    rows = {key: {trial.row: None for trial in members[key]} for key in entries}
    entries_of = Counter(row for each in rows.values() for row in each)
    for key, entry in entries.items():
        starts = [trial.started_at for trial in members[key] if trial.started_at]
        figures = list(_figures(entry, members[key]))
        for row in rows[key]:
            # A figure that covers more trials than this row, or fewer, is not the row's figure.
            is_own = entries_of[row] == 1 and len(rows[key]) == 1
            for name, value, reward, is_headline in figures if row.batch else ():
                yield ReportedFigure(
                    **asdict(row),
                    started_at=min(starts, key=dt.datetime.isoformat, default=None),
                    name=name if is_own else f"{key}/{name}",
                    value=value,
                    score=100 * value if value is not None and name.startswith("pass@") else None,
                    metric=reward,
                    is_headline=is_headline and is_own,
                )


def _trials(unit: Unit, job: JobContext) -> Iterator[tuple[str, _Trial]]:
    for path in unit.files[1:]:
        # A trial that cannot be read is reported by its own unit.
        with suppress(InputError):
            result = load_result(path)
            trial = _Trial(
                batch_row_of(result, path, unit.scope, job.project),
                as_time(result.get("started_at")),
                list(recorded_rewards(result)),
            )
            yield as_text(result.get("trial_name")) or path, trial


def _listed_trials(entry: JsonObject) -> set[str]:
    rewards = as_object(entry.get("reward_stats")).values()
    groups = [*rewards, entry.get("exception_stats")]
    lists = [names for group in groups for names in as_object(group).values()]
    return {name for names in lists if isinstance(names, list) for name in names if as_text(name)}


def _figures(
    entry: JsonObject, trials: list[_Trial]
) -> Iterator[tuple[str, float | None, str | None, bool]]:
    """Each figure's name and value, the reward in whose unit it is, and whether it leads."""
    rewards = sorted({name for trial in trials for name in trial.reward_names})
    main = score_key(rewards)
    # With one reward, a figure is named for its metric; with several, for its reward.
    metrics = as_objects(entry.get("metrics"))
    names = [name for metric in metrics for name in metric]
    usual = [name for name in (main, "mean") if name in names]
    headline = next(iter(usual or (names if len(rewards) == 1 else ())), None)
    seen = Numbering()
    for metric in metrics:
        for name, raw in metric.items():
            reward = name if name in rewards else main if name in ("mean", "min", "max") else None
            label = seen.unique(name)
            yield label, as_number(raw), reward if label == name else None, label == headline
    for k, raw in as_object(entry.get("pass_at_k")).items():
        yield f"pass@{k}", as_number(raw), None, False
    for name in ("n_trials", "n_errors"):
        if name not in seen:
            yield name, as_number(entry.get(name)), None, False
