"""What a comparison says besides its verdict: suspects, warnings, and what it left out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from operator import attrgetter

import numpy as np

from benchdb._analysis.changes.suspects import differences
from benchdb._analysis.comparisons.deciding import Tested
from benchdb._analysis.comparisons.pairing import Pairing
from benchdb._analysis.comparisons.records import Records
from benchdb._analysis.comparisons.results import Measure, StackDifference
from benchdb._analysis.comparisons.verdicts import Conclusion
from benchdb._core.records import PANEL_JOINT
from benchdb._core.wording import count, some
from benchdb._stats.decision import COLLAPSE, fall_in_one_part
from benchdb._stats.paired import TIE

_NAMES_SHOWN = 5
# In points.
_NOTABLE_EFFECT = 0.5


def stack_differences(one: Tested) -> list[StackDifference]:
    """Versions and token limits are in the stack, unless they tell two setups apart."""
    own = attrgetter("stack", "setup", "harness", "judge", "hardware")
    sides = (set(map(own, one.pairing.runs_at(one.paired.rows, is_head=h))) for h in (False, True))
    base, head = (
        {
            ((*stack, ("setup", setup)), harness, judge, hardware)
            for stack, setup, harness, judge, hardware in side
        }
        for side in sides
    )
    return [
        StackDifference(name=name, base=tuple(sorted(old)), head=tuple(sorted(new)))
        for name, old, new in differences(base, head)
    ]


def measures(conclusions: Mapping[Tested, Conclusion]) -> Iterator[Measure]:
    """Cost and duration over all pairs, and then for each group in which they clearly rose."""
    for one, found in conclusions.items():
        if one.paired and (name := one.metric.metric) in ("cost_usd", "duration_s"):
            risen = [key for key, (move, _) in one.decision.moved.items() if move < 0]
            for key in (None, *risen):
                own = one.paired if key is None else one.of(key)
                old, new = map(one.scale.unit.level, own.means)
                runs = map(one.pairing.runs.__getitem__, own.rows.tolist())
                yield Measure(
                    name=name,
                    part=None if key is None else one.name(key).label,
                    base=old,
                    head=new,
                    change_percent=round(100 * (new / old - 1), 6) if old else None,
                    is_flagged=key is not None
                    or (found.is_alarm and own.delta <= TIE - one.rules.tolerance),
                    is_estimated=name == "cost_usd" and any(run.is_cost_estimated for run in runs),
                )


def fall_in_one_tag(one: Tested) -> str | None:
    if one.metric.better is None or one.metric.question:
        return None
    tags = {one.name(name).label: own for name, own in one.tags.items()}
    if not (found := fall_in_one_part(one.paired, tags, one.decision.batch_effect, one.rules)):
        return None
    (label, elsewhere), pairing = found, one.pairing
    what = f"{pairing.name(pairing.base)}'s lead" if pairing.are_rivals else "The fall"
    return (
        f"{what} lies in {label}: {one.scale.arrow(tags[label])} on its "
        f"{count(tags[label].cards, 'card')}, while the rest moved by "
        f"{one.scale.size(abs(elsewhere))}."
    )


def unconfirmed_falls(one: Tested) -> str | None:
    if one.decision.verdict == "regression" or one.rules.across_cards or not one.metric.better:
        return None
    cards = int((one.card_deltas <= -COLLAPSE).sum())
    keys = [*(n for n, own in one.groups.items() if own.delta <= -COLLAPSE), *one.cards[:cards]]
    named = some(
        "{} ({} to {})".format(one.name(key).label, *map(one.scale.text, one.of(key).means))
        for key in keys[:_NAMES_SHOWN]
    )
    more = f" and {len(keys) - _NAMES_SHOWN:,} more" if len(keys) > _NAMES_SHOWN else ""
    return f"Fell sharply, but on too few runs to be sure: {named}{more}." if keys else None


def untested_in_part(pairing: Pairing) -> Iterator[str]:
    """However little of it there is."""
    yield from pairing.head.staleness
    if pairing.is_pair.any() and not pairing.are_rivals and pairing.only_in(0):
        yield f"Not run in the head: {some(pairing.only_in(0))}."
    lost = [card for card in pairing.unpaired if card.base_runs]
    whose = pairing.name(pairing.base) if pairing.are_rivals else "the base"
    if cards := sorted({card.card for card in lost if card.status != "re-versioned"}):
        yield f"Missing or unscored: {count(len(cards), 'card')} of {whose} ({some(cards)})."
    if cards := sorted({card.card for card in lost if card.status == "re-versioned"}):
        yield (
            f"Edited, and so not compared: {count(len(cards), 'card')} ({some(cards)}). Another "
            "prompt, expected answer or rubric makes a new version of a card."
        )


def circumstances(
    pairing: Pairing, shown: Tested | None, stack: Sequence[StackDifference]
) -> Iterator[str]:
    if pairing.are_same_runs:
        yield "The paired runs are the same on both sides: nothing new was tested."
    if pending := int((pairing.layout.is_head & (pairing.status == "pending")).sum()):
        yield f"The head has {count(pending, 'run')} not yet scored."
    yield from (_on_judges(shown, one) for one in stack if shown and one.name == "judge")
    for side in (pairing.base, pairing.head):
        yield from side.warnings
        yield from (f"Left out of {side.label} as unreadable: {one}" for one in side.unreadable)


def _on_judges(shown: Tested, judges: StackDifference) -> str:
    biases = [
        (abs(bias), *((new, old) if bias > 0 else (old, new)))
        for old, new in product(judges.base, judges.head)
        for side in (shown.pairing.base, shown.pairing.head)
        if old != new and (bias := _bias(side.records, old, new)) is not None
    ]
    if not biases:
        return (
            "The sides had different judges, which can move scores by itself. "
            "Let both judge some of the same runs to see by how much."
        )
    bias, kinder, stricter = max(biases)
    measured = f"{kinder} gives {bias:.1f} points more than {stricter} on the same runs"
    if shown.metric.is_score and abs(shown.paired.delta) <= bias + TIE:
        return f"The difference is no larger than the bias between the sides' judges: {measured}."
    return f"The sides had different judges: {measured}."


def _bias(records: Records, judge: str, other: str) -> float | None:
    """A run that several judged has their mean, so a panel's bias is the mean of its members'."""
    if (bias := records.judge_bias(judge, other)) is not None:
        return bias
    pairs = list(product(judge.split(PANEL_JOINT), other.split(PANEL_JOINT)))
    biases = [0 if a == b else records.judge_bias(a, b) for a, b in pairs]
    return None if None in biases else sum(filter(None, biases)) / len(biases)


def notes(pairing: Pairing, shown: Tested | None) -> Iterator[str]:
    base, head, is_pair = pairing.base, pairing.head, pairing.is_pair
    yield from (*base.notes, *head.notes)
    for field in pairing.compared:
        if not {field, "system", "field"} & {base.kind, head.kind}:
            old, new = (some(n or "none" for n in sorted(s.names(field))) for s in (base, head))
            yield f"The sides share no {field}, so this compares {old} with {new}."
    alone = pairing.only_in(0) * pairing.are_rivals + pairing.only_in(1)
    if alone and is_pair.any():
        word = "Left out" if pairing.are_rivals else "NEW"
        yield f"{word}, with nothing to compare with: {some(alone)}."

    is_left = ~is_pair & ~pairing.is_listed & pairing.is_of_shared_system
    has_pair = np.isin(pairing.line, pairing.line[is_pair])
    scored = np.bincount(pairing.layout.cell, pairing.is_scored)
    if runs := int(scored[is_left & ~has_pair].sum()):
        yield f"Left out: {count(runs, 'run')} of systems that only one side ran on that card."
    if runs := int(scored[is_left & has_pair].sum()):
        yield f"Left out: {count(runs, 'run')} of card versions that only one side ran."
    if shown and (effect := shown.decision.batch_effect) and effect.deviation >= _NOTABLE_EFFECT:
        yield (
            f"The test allows for good and bad days of about {shown.scale.size(effect.deviation)}, "
            f"learnt from {effect.batches:,} batches."
        )
