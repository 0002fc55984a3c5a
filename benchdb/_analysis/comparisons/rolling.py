"""A baseline of the last few batches, from which a comparison can learn how much they vary."""

from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from benchdb._analysis.comparisons.alignment import with_common_names
from benchdb._analysis.comparisons.as_ranked import in_last_batch
from benchdb._analysis.comparisons.deciding import decide_metrics
from benchdb._analysis.comparisons.pairing import Pairing
from benchdb._analysis.comparisons.records import SavedRecords
from benchdb._analysis.comparisons.results import Options
from benchdb._analysis.comparisons.scales import with_common_metrics
from benchdb._analysis.comparisons.sides import SYSTEM_FIELDS, Side, SideRun, line_of
from benchdb._core.wording import count

# Far below the gate's limit: starting afresh at every good or bad day would never learn of those.
_SURELY_MOVED = 0.005
_MOVED = "of earlier batches, since the results have moved"
_cell = attrgetter("suite", "card", "version", "variant", *SYSTEM_FIELDS)


def rolled(saved: Side, new: Side, batches: int) -> Side:
    """The new runs, and the saved ones that still show the same thing: their newest batches."""
    if not new.has_scores:
        return new
    old, aligned = with_common_names(saved, new)
    cells = {_cell(run) for run in aligned.runs if not run.is_oracle}
    new_batches = {run.batch for run in new.runs}
    older = [run for run in old.runs if _cell(run) in cells and run.batch not in new_batches]
    outdated = _outdated(*with_common_metrics(replace(old, runs=older), aligned))
    kept = {run.run for run in older} - outdated

    # The runs stay as they were read, with all that they say about their card versions.
    runs, records = [], SavedRecords()
    for side, common in ((new, aligned), (saved, old)):
        assert isinstance(side.records, SavedRecords)
        for run, twin in zip(side.runs, common.runs, strict=True):
            if side is new or run.run in kept:
                # Fresh checkouts of one day give their runs the same names.
                name = f"{run.run}@{run.batch}" if run.run in records.saved else run.run
                is_old = run.is_superseded or side is saved
                runs.append(twin._replace(version=run.version, run=name, is_superseded=is_old))
                records.saved[name] = side.records.saved[run.run]
    note = f"Dropped {count(len(outdated), 'saved run')}, as their scores have since moved."
    return replace(
        aligned,
        runs=_newest(runs, batches),
        records=records,
        notes=(*new.notes, *[note] * bool(outdated)),
    )


def without_outdated(side: Side) -> Side:
    """By the same rule, a tree's earlier batches count only while they agree with its last."""
    last = in_last_batch(side).runs
    older = [run for run, own in zip(side.runs, last, strict=True) if own.left_out != run.left_out]
    if not older:
        return side
    outdated = _outdated(replace(side, runs=older), replace(side, runs=last).counted())
    runs = [run._replace(left_out=_MOVED) if run.run in outdated else run for run in side.runs]
    return replace(side, runs=runs)


def _outdated(old: Side, new: Side) -> set[str]:
    """After a real change, earlier runs would blame it on every later pull request."""
    pairing, rows = Pairing(old, new), []
    for one in decide_metrics(pairing, Options(), fewest_batches=1):
        if one.is_in_verdict and one.paired:
            decision = one.decision
            if one.metric.question or (decision.is_significant and decision.p <= _SURELY_MOVED):
                return {run.run for run in old.runs}
            parts = [*map(one.of, decision.moved), *filter(None, [decision.broken])]
            rows += [part.rows for part in parts]
    return {run.run for own in rows for run in pairing.runs_at(own, is_head=False)}


def _newest(runs: list[SideRun], batches: int) -> list[SideRun]:
    """Counted for each system and card, since some tools make a batch of every model and task."""
    starts: dict[object, dict[str | None, str]] = defaultdict(dict)
    for run in runs:
        own, moment = starts[line_of(run), run.is_oracle], run.moment or ""
        own[run.batch] = min(own.get(run.batch, moment), moment)
    newest = {key: sorted(own, key=own.__getitem__)[-batches:] for key, own in starts.items()}
    return [run for run in runs if run.batch in newest[line_of(run), run.is_oracle]]
