"""A job's own figures, and the warnings that concern all of its trials."""

import datetime as dt
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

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
from benchdb._formats import scales
from benchdb._formats.discovery import Unit
from benchdb._formats.harbor.layout import Surroundings
from benchdb._formats.harbor.result import (
    BatchRow,
    competitor_of,
    load_result,
    recorded_rewards,
    score_key,
)
from benchdb._formats.harbor.trial import scoring_warning


@dataclass(frozen=True, slots=True)
class _Trial:
    competitor: BatchRow
    started_at: dt.datetime | None
    reward_names: list[str]
    warning: str | None


def read_job(unit: Unit) -> Iterator[Record]:
    path, surroundings = unit.files[0], Surroundings.of(unit)
    evals = as_object(as_object(load_result(path).get("stats")).get("evals"))
    entries = {key: as_object(entry) for key, entry in evals.items()}
    trials = dict(_trials(unit, surroundings))

    listed = {key: _listed_trials(entry) for key, entry in entries.items()}
    present = {os.path.basename(os.path.dirname(file)) for file in unit.files[1:]} | set(trials)
    absent = set(surroundings.unfinished).union(*listed.values()) - present
    warnings = {trial.warning for trial in trials.values() if trial.warning}
    if absent:
        warnings.add(
            f"has no result.json for {len(absent)} of its trials, such as {min(absent)}, so they "
            "are left out. Resume the job, or restore their folders."
        )
    for message in sorted(warnings):
        yield Problem(path=path, severity="warning", message=message)

    # An entry's key joins agent, model and dataset ambiguously, and wrappers rename models later.
    members = {
        key: [trials[name] for name in sorted(names) if name in trials]
        if len(entries) > 1
        else list(trials.values())
        for key, names in listed.items()
    }
    competitors = {key: {trial.competitor: None for trial in members[key]} for key in entries}
    entries_of = Counter(competitor for each in competitors.values() for competitor in each)
    for key, entry in entries.items():
        starts = [trial.started_at for trial in members[key] if trial.started_at]
        figures = list(_figures(entry, members[key], unit, surroundings))
        for competitor in competitors[key]:
            # A figure that covers more trials than this row, or fewer, is not the row's figure.
            is_own = entries_of[competitor] == 1 and len(competitors[key]) == 1
            for name, value, score, is_headline in figures if competitor.batch else ():
                yield ReportedFigure(
                    suite=competitor.suite,
                    batch=competitor.batch or "",
                    variant=competitor.variant,
                    model=competitor.model,
                    harness=competitor.harness,
                    started_at=min(starts, key=dt.datetime.isoformat, default=None),
                    name=name if is_own else f"{key}/{name}",
                    value=value,
                    score=score,
                    is_headline=is_headline and is_own,
                )


def _trials(unit: Unit, surroundings: Surroundings) -> Iterator[tuple[str, _Trial]]:
    for path in unit.files[1:]:
        # A trial that cannot be read is reported by its own unit.
        with suppress(InputError):
            result = load_result(path)
            trial = _Trial(
                competitor_of(result, path, unit.scope, surroundings.project),
                as_time(result.get("started_at")),
                list(recorded_rewards(result)),
                scoring_warning(result, unit, surroundings),
            )
            yield as_text(result.get("trial_name")) or path, trial


def _listed_trials(entry: JsonObject) -> set[str]:
    rewards = as_object(entry.get("reward_stats")).values()
    groups = [*rewards, entry.get("exception_stats")]
    lists = [names for group in groups for names in as_object(group).values()]
    return {name for names in lists if isinstance(names, list) for name in names if as_text(name)}


def _figures(
    entry: JsonObject, trials: list[_Trial], unit: Unit, surroundings: Surroundings
) -> Iterator[tuple[str, float | None, float | None, bool]]:
    """Each figure's name, value and score, and whether it is the headline."""
    rewards = sorted({name for trial in trials for name in trial.reward_names})
    main = score_key(rewards)
    # With one reward, a figure is named for its metric; with several, for its reward.
    metrics = as_objects(entry.get("metrics"))
    names = [name for metric in metrics for name in metric]
    usual = [name for name in (main, "mean") if name in names]
    headline = next(iter(usual or (names if len(rewards) == 1 else ())), None)
    seen: Counter[str] = Counter()
    for metric in metrics:
        for name, raw in metric.items():
            seen[name] += 1
            value, score = as_number(raw), None
            reward = name if name in rewards else main if name in ("mean", "min", "max") else None
            if value is not None and seen[name] == 1 and (reward or value == 0):
                values = [value, *surroundings.extremes.get(reward or "", ())]
                scale = scales.scale_of(reward or main or "", values, unit.scope.settings)
                score = scale.score(value) if reward or not scale.is_lower_better else None
            label = name if seen[name] == 1 else f"{name} ({seen[name]})"
            yield label, value, score, label == headline
    for k, raw in as_object(entry.get("pass_at_k")).items():
        value = as_number(raw)
        yield f"pass@{k}", value, value and scales.Scale(1).score(value), False
    for name in ("n_trials", "n_errors"):
        if name not in seen:
            yield name, as_number(entry.get(name)), None, False
