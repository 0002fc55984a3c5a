"""What ingest says of the files that it read, for a person to check at a glance."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from benchdb._analysis.intake import SuiteIntake
from benchdb._core.metrics import format_value
from benchdb._core.questions import Reading
from benchdb._core.text_tables import table
from benchdb._core.wording import count, some

MOST_SUITES = 3
_MOST_LINES = 8
_MOST_SYSTEMS = 4
_MOST_METRICS = 12
_MOST_FILES = 5


def reading_lines(
    readings: Mapping[str, Sequence[Reading]], suites: Sequence[SuiteIntake]
) -> Iterator[str]:
    """readings are by the path of their file. Disagreements are problems, and come before these."""
    for suite in suites:
        yield _heading(suite)
        if suite.means and suite.is_of_last_batch:
            yield f"  In the last batch{' of each' * (len(suite.systems) > 1)}:"
        if suite.means:
            yield from (f"  {line}" for line in _means(suite).splitlines())
    unknown = (one.metric for suite in suites for one, _ in suite.means if one.better is None)
    if name := next(unknown, None):
        flag = shlex.quote(f"{name}:lower")
        yield f"To say which way is better, add --metric {flag} (or :higher)."
    every = [(path, one) for path, own in readings.items() for one in own]
    yield from _first([line for _, one in every for line in one.lines], _MOST_LINES)
    named = "{path}: {line}" if len(readings) > 1 else "{line}"
    agreements = [
        named.format(path=path, line=line) for path, one in every for line in one.agreements
    ]
    yield from _first(agreements, _MOST_FILES)


def history_lines(changes: Mapping[str, tuple[Sequence[str], int]]) -> Iterator[str]:
    """changes give, by path, how each new version differed, and the number of evaluations now."""
    lines = []
    for path, (kinds, evaluations) in changes.items():
        seen = Counter(kinds)
        if seen["moved"] or seen["rerun"]:
            earlier = (
                "evaluation stays as a batch" if evaluations == 2 else "evaluations stay as batches"
            )
            number = "" if evaluations == 2 else f"{evaluations - 1:,} "
            lines.append(f"{path} was overwritten. Its {number}earlier {earlier}.")
        elif seen["corrected"]:
            lines.append(f"{path} was corrected, which makes no new batch.")
        elif seen["appended"]:
            lines.append(f"{path} was appended to, which makes no new batch.")
    return _first(lines, _MOST_FILES)


def undated_line(paths: Sequence[str], *, is_in_git: bool) -> str:
    subject = f"{paths[0]} has" if len(paths) == 1 else f"{count(len(paths), 'file')} have"
    commit = "commit each evaluation" + (" and fetch every commit" if is_in_git else " to git")
    return (
        f"{subject} no date. For a history, {commit}, start each file's name with its date, "
        "or overwrite one file and ingest it each time."
    )


def _heading(suite: SuiteIntake) -> str:
    systems = [system for system in suite.systems if system]
    parts = [f"{count(suite.runs, 'run')} of {count(suite.cards, 'card')}"]
    if len(suite.systems) > 1:
        parts.append(f"comparing {len(suite.systems):,} systems ({some(systems)})")
    elif systems:
        parts[0] += f" by {systems[0]}"
    if suite.batches > 1:
        parts.append(f"in {suite.batches:,} batches")
    if suite.unscored:
        parts.append(f"{suite.unscored:,} with an error or no result")
    return f"Suite {suite.suite}{', in the files just read' * suite.is_part}: {', '.join(parts)}."


def _means(suite: SuiteIntake) -> str:
    columns = list(dict.fromkeys(key for _, means in suite.means for key in means))
    is_by_system = 1 < len(columns) <= _MOST_SYSTEMS
    names = (
        [", ".join(filter(None, key)) for key in columns]
        if is_by_system
        else ["mean" if len(columns) == 1 else "means"]
    )
    rows = []
    for metric, means in suite.means[:_MOST_METRICS]:
        ends = [min(means.values()), max(means.values())]
        cells = (
            [format_value(means.get(key), metric) for key in columns]
            if is_by_system
            else [" to ".join(dict.fromkeys(format_value(end, metric) for end in ends))]
        )
        rows.append(
            [metric.metric + " (main)" * metric.is_main, metric.better or "unknown", *cells]
        )
    more = "\n... and more, which the table `metrics` lists." * (len(suite.means) > _MOST_METRICS)
    return table(["metric", "better", *names], rows, "text") + more


def _first(lines: Sequence[str], most: int) -> Iterator[str]:
    distinct = list(dict.fromkeys(lines))
    yield from distinct[:most]
    if len(distinct) > most:
        yield f"... and {len(distinct) - most:,} more."
