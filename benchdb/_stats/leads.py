"""Where each ranked model stands against the leader, and how far the lead can be trusted."""

from dataclasses import dataclass, replace

import numpy as np

from benchdb._stats.cells import Cells, Mask, Numbers
from benchdb._stats.contests import CLOSE_POINTS, Against, Contests, trails
from benchdb._stats.estimates import Estimates
from benchdb._stats.intervals import Interval

_TIE = 1e-6
# Errors are seldom random, so with this share of them a mean may flatter, whatever its margin.
MANY_ERRORS = 0.2


@dataclass(frozen=True, slots=True, kw_only=True)
class LeadVerdict:
    """All None for an unranked model."""

    rank_best: int | None = None
    rank_worst: int | None = None
    # "leader", "close", "behind" or "unknown": on these cards, and on tasks like them.
    vs_leader: str | None = None
    vs_leader_in_general: str | None = None
    # Its mean minus the leader's.
    gap: float | None = None
    gap_interval: Interval | None = None
    # For a leader only: "clear", "qualified", "close" or "unknown", and why it is not clear.
    lead: str | None = None
    lead_reason: str | None = None


def verdicts(
    contests: Contests,
    estimates: Estimates,
    seen: Cells,
    with_errors: Numbers,
    error_share: Numbers,
    unranked: Numbers,
) -> list[LeadVerdict]:
    """One for each row of the estimates. `seen` holds the scores that are no estimates.

    `unranked` has the other models' scores on the same cards, with NaN for what they did not run.
    """
    means = contests.means
    is_seen = np.zeros(estimates.scores.shape, bool)
    is_seen[seen.model, seen.card] = True
    is_leader = means >= means.max() - _TIE
    leader = int(np.argmax(is_leader * (1 + is_seen.sum(axis=1))))
    found = contests.against(leader)

    loss = means[leader] - with_errors[leader]
    needs_errors = (loss > _TIE) & (found.gap + loss + found.reach >= 0)
    is_shared = is_seen & is_seen[leader]
    gap_where_seen = ((estimates.scores - estimates.scores[leader]) * is_shared).sum(axis=1)
    needs_estimates = is_shared.any(axis=1) & (gap_where_seen > -_TIE)
    is_safe = ~needs_errors & ~needs_estimates
    here = _words(is_leader, found.is_close, found.is_behind & is_safe)
    in_general = _words(is_leader, found.is_close_in_general, found.is_behind_in_general & is_safe)

    ahead, behind = contests.rank_ranges()
    is_beaten = found.is_behind & is_safe
    behind[leader] = is_beaten.sum()
    # A model's own tests are corrected apart from the leader's, and must not contradict those.
    ahead = np.where(is_beaten, np.maximum(ahead, 1), np.where(ahead > 1, ahead, 0))
    results = [
        LeadVerdict(
            rank_best=1 + int(ahead[row]),
            rank_worst=len(means) - int(behind[row]),
            vs_leader=here[row],
            vs_leader_in_general=in_general[row],
            gap=float(gap),
            gap_interval=None
            if row == leader
            else Interval(max(float(gap - reach), -100), min(float(gap + reach), 100)),
        )
        for row, (gap, reach) in enumerate(zip(found.gap, found.reach, strict=True))
    ]

    is_rival = np.arange(len(means)) != leader
    doubts = []
    if (needs_errors & found.is_behind).any():
        doubts.append("it does not hold if the leader's errors count as 0")
    elif error_share[leader] >= MANY_ERRORS:
        doubts.append(f"{error_share[leader]:.0%} of the leader's runs were errors")
    has_gaps = (~is_seen).sum(axis=1) > 0
    without_gaps = (estimates.scores[leader] * is_seen[leader]).mean()
    if (is_rival & needs_estimates & (has_gaps | has_gaps[leader])).any() or (
        has_gaps[leader] and without_gaps <= means[is_rival].max()
    ):
        doubts.append("it rests on estimated scores")
    if trails(unranked - np.where(is_seen[leader], estimates.scores[leader], np.nan)).any():
        doubts.append("an unranked model scores higher on the cards that both ran")
    lead, reason = _lead(found, is_rival, doubts)
    return [
        replace(one, lead=lead, lead_reason=reason) if leads else one
        for one, leads in zip(results, is_leader, strict=True)
    ]


def _words(is_leader: Mask, is_close: Mask, is_behind: Mask) -> list[str]:
    words = np.select([is_leader, is_close, is_behind], ["leader", "close", "behind"], "unknown")
    return list(map(str, words))


def _lead(found: Against, is_rival: Mask, doubts: list[str]) -> tuple[str, str | None]:
    undecided = int((is_rival & ~found.is_behind & ~found.is_close).sum())
    close = int((is_rival & found.is_close).sum())
    if undecided:
        also = f", and {close:,} more {'is' if close == 1 else 'are'} close" if close else ""
        lead, doubts = "unknown", [f"{_models(undecided)} not shown to be behind{also}", *doubts]
    elif close:
        lead, doubts = "close", [f"{_models(close)} within {CLOSE_POINTS:g} points", *doubts]
    else:
        lead = "qualified" if doubts else "clear"
    return lead, "; ".join(doubts) or None


def _models(count: int) -> str:
    return "1 model is" if count == 1 else f"{count} models are"
