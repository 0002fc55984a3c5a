"""A baseline of the last few batches, from which a comparison can learn their luck."""

from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from benchdb._analysis.comparisons.alignment import with_common_names
from benchdb._analysis.comparisons.comparison import decision_on
from benchdb._analysis.comparisons.matching import match_sides
from benchdb._analysis.comparisons.records import SavedRecords
from benchdb._analysis.comparisons.sides import Side, SideRun
from benchdb._core.wording import count

# Far below the gate's limit: starting afresh at every lucky batch would never learn any luck.
_SURELY_MOVED = 0.005
_setup = attrgetter("suite", "card", "version", "variant", "model", "harness")


def rolled(saved: Side, new: Side, batches: int) -> Side:
    """The new runs, and the saved ones that still show the same thing: their newest batches."""
    if not any(run.score is not None and not run.is_oracle for run in new.runs):
        return new
    old, aligned = with_common_names(saved, new)
    setups = {_setup(run) for run in aligned.runs if not run.is_oracle}
    new_batches = {run.batch for run in new.runs}
    older = [run for run in old.runs if _setup(run) in setups and run.batch not in new_batches]
    outdated = _outdated(replace(old, runs=older), aligned)
    kept = {run.run for run in older} - outdated

    # The runs stay as they were read, with all that they say about their card versions.
    runs, records, taken = [], SavedRecords(), set[str]()
    for side, common in ((new, aligned), (saved, old)):
        names = [run.run for run in side.runs]
        awards, tools = side.records.awards(names), side.records.tools(names)
        for run, twin in zip(side.runs, common.runs, strict=True):
            if side is new or run.run in kept:
                # Fresh checkouts of one day give their runs the same names.
                name = f"{run.run}@{run.batch}" if run.run in taken else run.run
                taken.add(name)
                runs.append(run._replace(suite=twin.suite, run=name))
                records.saved_awards[name] = awards.get(run.run, {})
                records.saved_tools[name] = tools.get(run.run, {})
    note = f"Dropped {count(len(outdated), 'saved run')}, as their scores have since moved."
    return replace(
        aligned,
        runs=sorted(_newest(runs, batches), key=attrgetter("run")),
        records=records,
        notes=(*new.notes, *[note] * bool(outdated)),
    )


def _outdated(old: Side, new: Side) -> set[str]:
    """After a real change, earlier runs would blame it on every later pull request."""
    match = match_sides(old, new)
    if not match.pairing.pairs:
        return set()
    decision = decision_on(match, fewest_batches=1)
    if decision.is_significant and decision.p <= _SURELY_MOVED:
        return {run.run for run in old.runs}
    return {run.run for part in decision.moved for pair in part.pairs for run in pair.base}


def _newest(runs: list[SideRun], batches: int) -> list[SideRun]:
    """Counted for each setup, since some tools make a batch of every model and task."""
    starts: dict[object, dict[str | None, str]] = defaultdict(dict)
    line = attrgetter("suite", "card", "variant", "model", "harness", "is_oracle")
    for run in runs:
        own, moment = starts[line(run)], run.moment or ""
        own[run.batch] = min(own.get(run.batch, moment), moment)
    newest = {key: sorted(own, key=own.__getitem__)[-batches:] for key, own in starts.items()}
    return [run for run in runs if run.batch in newest[line(run)]]
