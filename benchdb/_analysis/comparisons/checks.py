"""What fails a gate besides a fall: what was not tested, or a broken card."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchdb._analysis.comparisons.deciding import Tested
from benchdb._analysis.comparisons.pairing import Pairing, on_both_sides
from benchdb._analysis.comparisons.results import Options
from benchdb._analysis.comparisons.sides import Side, SideRun, line_of, system_of
from benchdb._core.metrics import RESOURCES
from benchdb._core.wording import count, some
from benchdb._stats.paired import TIE
from benchdb._stats.permutation import Flags

FEWEST_TESTED = 0.9
# Of each system in each suite and variant. Those may be small, and a stray error is no fault.
_FEWEST_IN_A_PLACE = 0.5


class Coverage(NamedTuple):
    """Of the base's pairs of system and card, or between two systems of its cards."""

    wanted: int
    tested: int
    # The cells of the others.
    is_lost: Flags
    # The places that were mostly untested, however small a part of the whole they are.
    neglected: list[int]

    @property
    def share(self) -> float:
        return self.tested / self.wanted if self.wanted else 1.0

    @property
    def is_enough(self) -> bool:
        return self.share >= FEWEST_TESTED - TIE and not self.neglected


def coverage(pairing: Pairing, has_value: Flags, options: Options) -> Coverage:
    """has_value is as `Pairing.cells_with` gives it."""
    line, places = pairing.task if pairing.are_rivals else pairing.line, len(pairing.places)

    def anywhere(is_so: Flags) -> Flags:
        return np.isin(line, line[is_so])

    is_wanted, is_tested = has_value[:, 0], anywhere(on_both_sides(has_value))
    if options.accepts_edits and pairing.head.has_scores:
        is_retired = ~np.isin(pairing.layout.card, pairing.layout.card[pairing.ran[:, 1]])
        is_retired |= ~np.isin(pairing.place, pairing.place[pairing.ran[:, 1]])
        is_edited = anywhere(has_value[:, 1] & ~pairing.ran[:, 0])
        is_wanted = is_wanted & (is_tested | ~(is_retired | is_edited))
    wanted, tested = (
        np.bincount(pairing.place[one][np.unique(line[one], return_index=True)[1]], None, places)
        for one in (is_wanted, is_wanted & is_tested)
    )
    neglected = np.flatnonzero((tested < _FEWEST_IN_A_PLACE * wanted) & (not pairing.are_rivals))
    return Coverage(
        int(wanted.sum()), int(tested.sum()), is_wanted & ~is_tested, neglected.tolist()
    )


def untested(
    pairing: Pairing, tested: Sequence[Tested], found: Coverage, options: Options
) -> Iterator[str]:
    base, head = pairing.base, pairing.head
    if not base.has_scores and not base.is_yet_to_come:
        yield f"{base.label} has no scores, so nothing was tested."
    if not head.runs or pairing.are_same_runs:
        yield (
            f"{head.label} holds no runs but those of {base.label}. Run the evaluation. If it "
            "gives the very same results, have it record when it ran."
        )
    elif base.is_of_format_1 and _ways(base, head) - _ways(head, base):
        yield (
            f"{base.label} was saved by an earlier release, which named variants and setups "
            "otherwise. Save it again from the same results, with `benchdb baseline save`."
        )
    elif not found.is_enough:
        yield _too_little(pairing, found, options)
    elif found.tested and not any(one.is_in_verdict and one.paired for one in tested):
        yield "The sides share no quality metric. Name one to compare with --metric."
    for name in set(RESOURCES).intersection(options.fail_on) if found.tested else ():
        if not any(one.paired for one in tested if one.metric.metric.startswith(name)):
            yield f"No pair recorded its {name} on both sides, so that was not checked."
    if batches := unfinished_batches(head):
        yield f"The head's evaluation did not finish (batch {some(batches)}). Run it again."
    if base.runs and all(run.is_batch_unfinished for run in base.runs):
        yield "The base's evaluation did not finish, so it may lack cards. Choose a whole one."
    if oracles := _failed_oracles(head):
        yield f"The oracle failed on {count(len(oracles), 'card')}: {some(oracles)}."


def untested_metric(one: Tested, options: Options) -> Iterator[str]:
    pairing, name = one.pairing, one.metric.metric
    found = coverage(pairing, pairing.cells_with(~np.isnan(one.scale.points)), options)
    if not found.is_enough:
        is_retired = not any(name in run.metrics for run in pairing.head.runs)
        ages = {run.is_superseded for run in pairing.base.runs if name in run.metrics}
        was_retired = ages == {True}
        if is_retired and (options.accepts_edits or was_retired) and not one.is_asked_for:
            return
        advice = f" If it was retired, {_accepting(pairing, options)}"
        advice *= is_retired and one.metric.is_quality
        yield (
            f"The head has {name} for only {found.tested:,} of the base's "
            f"{_pairs(pairing, found)}. It lacks {some(_cards(pairing, found.is_lost))}."
            f"{_neglect(pairing, found.neglected)}{advice}"
        )


def unfinished_batches(side: Side) -> list[str]:
    """Those that no later batch of the same system has replaced."""
    if not any(run.is_batch_unfinished for run in side.runs):
        return []
    in_order = sorted(side.runs, key=lambda run: run.moment or "")
    last = {(run.suite, run.variant, *system_of(run)): run.batch for run in in_order}
    # Several processes may write one batch, and one that was killed may be run again.
    by_card = {
        line_of(run): run
        for run in in_order
        if run.batch == last[run.suite, run.variant, *system_of(run)]
    }
    return sorted({run.batch or "unnamed" for run in by_card.values() if run.is_batch_unfinished})


def _ways(side: Side, other: Side) -> set[tuple[str, ...]]:
    """Its variants and setups, of the models that both sides ran."""
    models = other.names("model")
    return {(model, *rest[1:3]) for model, *rest in side.statuses if model in models}


def _too_little(pairing: Pairing, found: Coverage, options: Options) -> str:
    shared = set(pairing.place[pairing.is_of_shared_system].tolist())
    words = [
        f"Only {found.tested:,} of the base's {_pairs(pairing, found)} could be tested."
        + _neglect(pairing, [place for place in found.neglected if place in shared])
    ]
    if systems := [] if pairing.are_rivals else pairing.only_in(0):
        words.append(f"Not run: {some(systems)}.")
    lost = found.is_lost & (pairing.is_of_shared_system | pairing.are_rivals)
    is_edited, has_run = (
        np.isin(pairing.line, pairing.line[own[:, 1]]) for own in (pairing.scored, pairing.ran)
    )
    for is_so, word in (
        (~has_run, "Missing"),
        (has_run & ~is_edited, "Unscored"),
        (is_edited, "Edited"),
    ):
        if cards := _cards(pairing, lost & is_so):
            words.append(f"{word}: {some(cards)}.")
    subset = ", or name the subset with --suite, --system, --card, --tag or --where"
    words.append(f"Run them{subset * (not options.is_in_pytest)}.")
    is_deliberate = (found.is_lost & (is_edited | ~has_run)).any() and pairing.head.has_scores
    if is_deliberate and not options.accepts_edits:
        words.append(f"If they were edited or retired on purpose, {_accepting(pairing, options)}")
    return " ".join(words)


def _neglect(pairing: Pairing, places: Sequence[int]) -> str:
    names = [pairing.place_name(place) for place in places if len(pairing.places) > 1]
    return f" Mostly or wholly untested: {some(names)}." if names else ""


def _accepting(pairing: Pairing, options: Options) -> str:
    flag = "--benchdb-accept-edits" if options.is_in_pytest else "--accept-edits"
    saving = " Then save the baseline again, from this evaluation's file or batch."
    return f"add {flag}.{saving * (pairing.base.kind == 'baseline')}"


def _pairs(pairing: Pairing, found: Coverage) -> str:
    if len(pairing.places) == 1 or pairing.are_rivals:
        return count(found.wanted, "card")
    return f"{count(found.wanted, 'pair')} of system and card"


def _cards(pairing: Pairing, is_chosen: Flags) -> list[str]:
    return [pairing.cards[card][1] for card in np.unique(pairing.layout.card[is_chosen]).tolist()]


def _failed_oracles(head: Side) -> list[str]:
    """The cards whose reference solution, in its last batch, did not get full marks."""
    by_version: dict[object, list[SideRun]] = defaultdict(list)
    for run in head.runs:
        if run.is_oracle and run.status != "pending":
            by_version[run.suite, run.card, run.version, run.variant].append(run)
    failed = set()
    for runs in by_version.values():
        last = max(runs, key=lambda run: run.moment or "")
        scores = [run.score for run in runs if run.batch == last.batch and run.score is not None]
        if min(scores, default=0) < 100:
            failed.add(last.card)
    return sorted(failed)
