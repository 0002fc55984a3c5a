"""Tests each metric of two paired sides, with one budget of false alarms for all."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np

from benchdb._analysis.comparisons.pairing import Pairing, coded
from benchdb._analysis.comparisons.parts import Name, Parts, Slices
from benchdb._analysis.comparisons.results import Options, Part
from benchdb._analysis.comparisons.scales import Scale, Unit, scales_of
from benchdb._analysis.comparisons.sides import SideRun
from benchdb._stats.batch_effects import FEWEST_BATCHES, History
from benchdb._stats.decision import CardPart, Decision, Rules, decide
from benchdb._stats.intervals import Interval, mean_over_cards, trials_of_run
from benchdb._stats.multiplicity import shares
from benchdb._stats.paired import Paired
from benchdb._stats.permutation import Codes, Floats
from benchdb._stats.power import detectable_drop
from benchdb._stats.scan import numbered

# Every batch has a commit of its own, so that one alone does not make a new version.
_COMMIT = re.compile(r"commit|revision|\bsha\b|_sha\b", re.IGNORECASE)
_precision = attrgetter("samples", "standard_error")


class Tested:
    """One metric's values in a pairing, and the decision on them."""

    def __init__(self, scale: Scale, pairing: Pairing, slices: Slices, options: Options) -> None:
        self.scale, self.metric, self.pairing, self.slices = scale, scale.metric, pairing, slices
        trials = self._trials if pairing.are_rivals else None
        self.paired = Paired(
            pairing.layout, scale.points, is_bounded=scale.is_bounded, trials=trials
        )
        is_chosen = options.metric is not None
        # Cost and time have no part in the verdict, and only warn, unless they were asked for.
        self.is_in_verdict = self.metric.is_quality or self.metric.is_main or is_chosen
        self.is_asked_for = is_chosen or self.metric.metric.lower() in map(
            str.lower, options.fail_on
        )
        self.can_fail = self.is_in_verdict or self.is_asked_for
        # Among many cards and tags some are always slower, so those are not tested.
        self._has_parts = self.metric.is_quality or self.metric.is_main
        tolerance = scale.tolerance(self.paired.means[0]) if self.paired else 0
        self.rules = Rules(tolerance=tolerance, across_cards=pairing.across_cards)

    @cached_property
    def _trials(self) -> Floats | None:
        """What each run is worth, if some are themselves means."""
        if not (self.scale.is_bounded and self.metric.is_quality and self.pairing.has_means):
            return None
        samples, errors = zip(*map(_precision, self.pairing.runs), strict=True)
        return trials_of_run(self.scale.points, samples, errors if self.metric.is_main else np.nan)

    @cached_property
    def groups(self) -> dict[Hashable, Paired]:
        return self._taken(self.slices.groups)

    @cached_property
    def tags(self) -> dict[Hashable, Paired]:
        return self._taken(self.slices.tags)

    @cached_property
    def tested_tags(self) -> dict[Hashable, Paired]:
        """That each of two systems has its strong subjects does not say which is better."""
        is_tested = self._has_parts and not self.pairing.are_rivals
        return self._taken(self.slices.tested_tags) if is_tested else {}

    def _taken(self, named: dict[Name, Codes]) -> dict[Hashable, Paired]:
        return {name: own for name, rows in named.items() if (own := self.paired.take(rows))}

    @cached_property
    def cuts(self) -> list[Codes]:
        keys = self.paired.keys
        return [np.unique(cut.codes[keys], return_inverse=True)[1] for cut in self.slices.cuts]

    @cached_property
    def _firsts(self) -> list[Codes]:
        return [np.unique(cut, return_index=True)[1] for cut in self.cuts]

    @cached_property
    def decision(self) -> Decision:
        """It must have pairs."""
        cuts = self.cuts if self._has_parts else ()
        return decide(self.paired, self.groups, self.tested_tags, cuts, self.rules)

    @cached_property
    def detectable(self) -> float | None:
        """The drop, in points, that these runs would probably have caught."""
        effect, rules = self.decision.batch_effect, self.rules
        variance = effect.variance(self.paired) if effect else 0
        return detectable_drop(
            self.paired,
            self.decision.limit,
            rules.tolerance,
            variance,
            across_cards=rules.across_cards,
        )

    @cached_property
    def card_deltas(self) -> Floats:
        """For each card version and variant."""
        sums = np.bincount(self.cuts[0], self.paired.deltas)
        return np.asarray(np.round(sums / np.bincount(self.cuts[0]), 9))

    @cached_property
    def cards(self) -> list[CardPart]:
        """Falls, then rises, each with the largest first."""
        deltas = self.card_deltas
        codes = zip(repeat(0), np.lexsort((-abs(deltas), deltas >= 0)).tolist())
        return list(map(tuple.__new__, repeat(CardPart), codes))

    def of(self, key: Any) -> Paired:
        """The runs of a card, a group or a tag."""
        if isinstance(key, CardPart):
            # Cells are in order of card, so only those of one card need a look.
            layout, cell = self.pairing.layout, self._first_cell(key)
            cells = np.searchsorted(self.paired.card, layout.card[cell] + np.arange(2))
            span = slice(*np.searchsorted(self.paired.cell, cells))
            is_own = self.cuts[key.cut][self.paired.cell[span]] == key.code
            return self.paired.take(self.paired.rows[span][is_own])
        return self.groups.get(key) or self.tested_tags.get(key) or self.tags[key]

    def name(self, key: Any) -> Name:
        if isinstance(key, CardPart):
            return self.slices.card_name(self._first_cell(key), key.cut)
        return Name(*key)

    def _first_cell(self, key: CardPart) -> int:
        return int(self.paired.keys[self._firsts[key.cut][key.code]])

    def interval_of_mean(self, *, is_head: bool) -> Interval | None:
        """As the standings give it."""
        paired, side, card = self.paired, int(is_head), numbered(self.paired.card)
        cells, runs = paired.keys[np.flatnonzero(np.diff(card, prepend=-1))], paired.sizes[:, side]
        variances, trials = paired.squares[:, side] / np.maximum(runs - 1, 1), 1.0 * runs
        if self._trials is not None:
            trials = paired.cell_trials(self._trials)[:, side]
        return mean_over_cards(
            np.bincount(card, paired.cell_means[:, side]) / np.bincount(card),
            units=paired.layout.cluster[cells],
            groups=paired.layout.group[cells],
            runs=np.bincount(card, runs),
            variances=np.bincount(card, variances) / np.bincount(card),
            trials=np.bincount(card, trials),
            bounds=(0, 100) if paired.is_bounded else None,
        )[1]

    def telling_runs(self, own: Paired) -> tuple[SideRun, SideRun]:
        """A run of each side that show its move best: for a fall, the best and the worst."""
        sign = 1 if own.delta > 0 else -1
        rows = own.rows[own.cell == (sign * own.deltas).argmax()].tolist()
        runs, is_head = self.pairing.runs, own.layout.is_head
        rows.sort(key=lambda row: (sign * own.points[row], runs[row].run))
        base = next(row for row in rows if not is_head[row])
        return runs[base], runs[next(row for row in reversed(rows) if is_head[row])]

    def card_parts(self, unit: Unit) -> Parts:
        """With those of other cuts that are significant by themselves."""
        moved = self.decision.moved
        others = [key for key in moved if isinstance(key, CardPart) and key.cut]
        worse = [key for key in others if moved[key][0] < 0]
        fallen = int((self.card_deltas < 0).sum())
        keys = [
            *self.cards[:fallen],
            *worse,
            *(k for k in others if k not in worse),
            *self.cards[fallen:],
        ]
        return self._parts(keys, fallen + len(worse), unit)

    def parts_among(self, named: dict[Hashable, Paired], unit: Unit) -> Parts:
        keys = sorted(named, key=lambda name: (named[name].delta >= 0, -abs(named[name].delta)))
        return self._parts(keys, sum(own.delta < 0 for own in named.values()), unit)

    def _parts(self, keys: Sequence[Any], worse: int, unit: Unit) -> Parts:
        return Parts(keys, lambda key: self._part(key, unit), worse if self.metric.better else 0)

    def _part(self, key: Any, unit: Unit) -> Part:
        own, name, effect = self.of(key), self.name(key), self.decision.batch_effect
        interval = own.interval(
            across_cards=self.rules.across_cards and not isinstance(key, CardPart),
            batch_variance=effect.variance(own) if effect else 0,
        )
        low, high = unit.moves(None if interval == (-100, 100) else interval)
        base_runs, head_runs = own.sizes.sum(axis=0).tolist()
        base_run, head_run = self.telling_runs(own)
        moved = self.decision.moved.get(key)
        return Part(
            label=name.label,
            **dict(name.values),
            base=unit.level(own.means[0]),
            head=unit.level(own.means[1]),
            delta=unit.move(own.delta),
            ci_low=low,
            ci_high=high,
            is_worse=own.delta < 0 and self.metric.better is not None,
            base_runs=base_runs,
            head_runs=head_runs,
            base_run=base_run.run,
            head_run=head_run.run,
            is_significant=moved is not None,
            p=moved[1] if moved else None,
            key=name.key,
        )


def decide_metrics(
    pairing: Pairing, options: Options, fewest_batches: int = FEWEST_BATCHES
) -> list[Tested]:
    """The main metric first. Those of the verdict share one budget, and the others another."""
    slices = Slices(pairing, options.by)
    found = [Tested(scale, pairing, slices, options) for scale in scales_of(pairing, options)]
    past = None if pairing.across_cards else _Past.of(pairing, fewest_batches)
    for is_in_verdict in (True, False):
        family = [one for one in found if one.is_in_verdict == is_in_verdict and one.paired]
        two_sided = [one.metric.better is None for one in family]
        for one, share in zip(family, shares([o.paired for o in family], two_sided), strict=True):
            history = past.history(one.scale) if past else None
            one.rules = replace(
                one.rules, share=share, history=history, fewest_batches=fewest_batches
            )
    return found


class _Past:
    """The base's runs, and those of earlier batches in the same cells."""

    def __init__(self, pairing: Pairing, earlier: Sequence[SideRun]) -> None:
        self._rows = np.flatnonzero(~pairing.layout.is_head)
        runs = pairing.runs_at(self._rows, is_head=False)
        cells = pairing.layout.cell[self._rows].tolist()
        key = attrgetter("suite", "card", "version", "variant", "model", "harness", "setup")
        cell_of = dict(zip(map(key, runs), cells, strict=True)) if earlier else {}
        self._earlier = [run for run in earlier if key(run) in cell_of]
        self._cell = np.array(cells + [cell_of[key(run)] for run in self._earlier], np.int64)
        runs += self._earlier
        batch, names = coded(map(attrgetter("batch"), runs))
        firsts = np.unique(batch, return_index=True)[1].tolist()
        starts = [
            (runs[first].moment or "", name or "")
            for first, name in zip(firsts, names, strict=True)
        ]
        self._batch = coded(starts, is_sorted=True)[0][batch]
        stack, stacks = coded(map(attrgetter("stack"), runs))
        versions = (tuple(pair for pair in one if not _COMMIT.search(pair[0])) for one in stacks)
        self._stack = coded(versions)[0][stack]

    @classmethod
    def of(cls, pairing: Pairing, fewest_batches: int) -> "_Past | None":
        own, later = (set(map(attrgetter("batch"), s.runs)) for s in (pairing.base, pairing.head))
        runs = (*pairing.base.earlier, *pairing.head.earlier)
        taken = own | later
        earlier = [run for run in runs if run.batch not in taken and not run.left_out]
        has_enough = len(own | {run.batch for run in earlier}) >= fewest_batches
        return cls(pairing, earlier) if has_enough else None

    def history(self, scale: Scale) -> History:
        points = np.concatenate((scale.points[self._rows], scale.points_of(self._earlier)))
        return History(cell=self._cell, batch=self._batch, stack=self._stack, points=points)
