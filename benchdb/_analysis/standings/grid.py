"""Ranks the systems of one variant on some of its runs, and gives the rows of `overall`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from benchdb._analysis.cautions.outages import outages
from benchdb._analysis.counting import DURING_AN_INCIDENT
from benchdb._analysis.standings.columns import Columns, taken
from benchdb._analysis.standings.measure import Measure, distinct
from benchdb._analysis.standings.retirement import retired
from benchdb._core.wording import short_names, some
from benchdb._stats.cells import Indexes, Mask, Numbers, ratio
from benchdb._stats.eligibility import NO_SCORES
from benchdb._stats.leads import Lead
from benchdb._stats.ranking import rank

_DOUBTS_NAMED = 2


class Grid:
    """`positions` are eligible runs of one variant, in or out of their windows.

    The cells add up those that are in. Their systems are numbered as `entrants` lists them.
    """

    def __init__(self, measure: Measure, positions: Indexes) -> None:
        self.measure, self.positions = measure, positions
        self.entrants, self._system = distinct(measure.runs.entrant[positions])
        is_in = measure.is_up_to_date[positions]
        self.inside, self.system = positions[is_in], self._system[is_in]
        self.cells, self.cell = measure.cells(self.inside, self.system)
        systems, cards = len(self.entrants), len(measure.runs.catalogue.cards)
        self.is_retired = retired(measure, positions, self._system, systems)
        self.ranking = rank(
            self.cells, systems, cards, measure.scale, measure.withheld, self.is_retired
        )
        self.names = taken(measure.runs.entrants, self.entrants)
        self.variant: str = self.names["variant"][0] if len(positions) else ""

    @classmethod
    def of_variants(cls, measure: Measure, positions: Indexes) -> Iterator["Grid"]:
        variant = measure.runs.entrants["variant"]
        number = np.cumsum(np.append(False, variant[1:] != variant[:-1]))
        starts = np.flatnonzero(np.diff(number[measure.runs.entrant[positions]])) + 1
        return (cls(measure, own) for own in np.split(positions, starts) if len(own))

    @cached_property
    def counted(self) -> Indexes:
        """The positions of the runs behind the rows."""
        return self.inside[self.ranking.is_counted[self.cell]]

    @cached_property
    def short_names(self) -> list[str]:
        parts = (self.names[name] for name in ("model", "harness", "setup"))
        return short_names(zip(*parts, strict=True))

    @cached_property
    def columns(self) -> Columns:
        measure, ranking, systems = self.measure, self.ranking, len(self.entrants)
        cells, is_counted = self.cells.take(ranking.is_counted), ranking.is_counted[self.cell]

        def total(counts: Indexes | Mask) -> Indexes:
            return np.bincount(cells.system, counts, systems).astype(np.int64)

        is_broken = measure.runs.catalogue.is_broken[cells.version] & (cells.runs > 0)
        columns = {
            "suite": measure.runs.suite,
            **self.names,
            "rank": [place or None for place in ranking.rank.tolist()],
            "unranked": [
                self._why_none(system) if reason == NO_SCORES else reason
                for system, reason in enumerate(ranking.unranked)
            ],
            "since": measure.since(self.entrants),
            "cards": ranking.cards,
            "cards_estimated": ranking.cards_estimated,
            **{name: total(getattr(cells, name)) for name in ("runs", "missing", "errors")},
            **measure.shown(
                mean=ranking.mean,
                ci_low=ranking.ci_low,
                ci_high=ranking.ci_high,
                own_mean=ranking.own_mean,
                mean_with_errors=ranking.mean_with_errors,
            ),
            **measure.runs.totals(self.counted, self.system[is_counted], systems),
            "last_date": measure.runs.date.last(self.positions, self._system, systems),
            "cost_per_run_usd": self._cost_per_run(is_counted),
            "broken_cards": total(is_broken),
        }
        return columns | self._against_leader(columns)

    def _cost_per_run(self, is_counted: Mask) -> Numbers:
        """Errors often cost nothing, and would make a system look cheap, so they stay out.

        It is unknown unless every card has a cost: leaving dear cards out would flatter too.
        """
        measure, systems = self.measure, len(self.entrants)
        cost = measure.runs.cost_usd[self.inside]
        is_known = is_counted & ~np.isnan(cost) & ~np.isnan(measure.values[self.inside])
        if not is_known.any():
            return np.full(systems, np.nan)
        cell, size = self.cell[is_known], len(self.cells.runs)
        each = ratio(np.bincount(cell, cost[is_known], size), np.bincount(cell, minlength=size))
        cells = replace(self.cells, mean=each).take(self.ranking.is_counted & (self.cells.runs > 0))
        mean = np.bincount(cells.system, cells.mean * cells.weights(systems), systems)
        return np.where(self.ranking.cards > 0, mean.round(12), np.nan)

    def _against_leader(self, columns: Columns) -> Columns:
        lead, ranked = self.ranking.lead, np.flatnonzero(self.ranking.rank)
        names = ("vs_leader", "vs_leader_in_general", "rank_best", "rank_worst")
        found = {
            name: np.full(len(self.entrants), None)
            for name in (*names, "gap", "gap_low", "gap_high", "lead", "lead_reason", "lead_doubts")
        }
        if lead is None:
            return found
        least, most = self.measure.scale.bounds
        span = np.inf if least is None or most is None else most - least
        is_known = ~np.isnan(self.ranking.ci_low[ranked])
        reach = np.where(is_known & is_known[lead.leader], lead.reach, np.nan)
        low, high = np.maximum(lead.gap - reach, -span), np.minimum(lead.gap + reach, span)
        figures = self.measure.shown(gap=lead.gap, gap_low=low, gap_high=high)
        for name, values in ({name: getattr(lead, name) for name in names} | figures).items():
            found[name][ranked] = values
        doubts = list(self._doubts(lead, columns))
        rivals = self._rivals(lead, ranked)
        is_first = self.ranking.rank == 1
        found["lead"][is_first] = "qualified" if doubts and not rivals else lead.word
        found["lead_reason"][is_first] = "; ".join([*rivals, *doubts]) or None
        found["lead_doubts"][is_first] = "; ".join(doubts) or None
        return found

    def _rivals(self, lead: Lead, ranked: Indexes) -> list[str]:
        is_undecided = lead.is_undecided.any()
        rivals = ranked[lead.is_undecided if is_undecided else lead.is_close]
        names = [self.short_names[one] for one in sorted(rivals, key=self.ranking.rank.__getitem__)]
        verb = "is" if len(names) == 1 else "are"
        state = "could be as good" if is_undecided else f"{verb} about as good"
        return [f"{some(names)} {state}"] if names else []

    def _doubts(self, lead: Lead, columns: Columns) -> Iterator[str]:
        names, measure = self.short_names, self.measure
        for one in lead.doubtful[:_DOUBTS_NAMED]:
            missing, runs = columns["missing"][one], columns["runs"][one]
            noun = measure.metric.metric if measure.metric and not measure.is_score else "score"
            yield f"{names[one]} has no {noun} on {missing:,} of its {missing + runs:,} runs"
        if lead.rests_on_estimates:
            yield "the lead rests on estimated scores"
        if lead.outscoring:
            yield f"{names[lead.outscoring[0]]} is unranked, but does better on their shared cards"
        leader = np.flatnonzero(self.ranking.rank)[lead.leader]
        # Recent errors can be few among a long history's runs, and still be all that it now gives.
        if since := measure.windows.erring_since(self.variant, self.names["system"][leader]):
            yield f"its errors rose on {since}"
        if not lead.is_undecided.any() and (down := self._in_outages(leader)):
            yield f"{some(down)} may have failed only through an outage"

    def _in_outages(self, leader: int) -> list[str]:
        runs = self.measure.runs
        streaks = outages(runs.connection, runs.suite).get(runs.suite, ())
        moments = {(model, run.moment) for model, streak in streaks for run in streak}
        if not moments:
            return []
        models = runs.entrants["model"][runs.entrant[self.counted]]
        counted = zip(models, runs.moment.names[runs.moment.codes[self.counted]], strict=True)
        return sorted({model for model, _ in moments & {*counted}} - {self.names["model"][leader]})

    def _why_none(self, system: int) -> str:
        """Why none of a system's scores counts, going by the last that it has."""
        measure, moment = self.measure, self.measure.runs.moment
        own = self.positions[self._system == system]
        scored = own[~np.isnan(measure.values[own])]
        if not len(scored):
            return NO_SCORES
        last = scored[moment.codes[scored].argmax()]
        when, (number, windows) = moment.names[moment.codes[last]], measure.window_of
        window = windows[number[last]]
        if window.why_left_out(when) == DURING_AN_INCIDENT:
            start = max(start for start, _ in window.incidents if start <= (when or ""))
            return f"ran only during the incident of {start[:10]}"
        of_all = measure.windows.of(self.variant, None, None).since
        if of_all and (moment.names[moment.codes[own].max()] or "") < of_all:
            return f"not run since the suite-wide change of {of_all[:10]}"
        since = max(window.since or "", measure.since(self.entrants)[system] or "")
        return f"{NO_SCORES} since the change of {since[:10]}"
