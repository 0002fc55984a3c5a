"""Who is best, and how sure that is, in the sentences that the terminal and the site share.

Each function takes rows of `overall` or `metric_summary` for one suite and variant, in the view's
order. A metric of None stands for a score. Users' names are not escaped.
"""

import datetime as dt
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from benchdb._analysis.spoken import spoken
from benchdb._core.metrics import RESOURCES, SuiteMetric, format_value
from benchdb._core.wording import count, dollars, short_names, some
from benchdb._stats.eligibility import RETIRED
from benchdb._stats.intervals import NORMAL_QUANTILE, student_quantile

Row = Mapping[str, Any]

# For each word of `card_health.health`: what it means, and what to do about such a card.
CARD_HEALTH = {
    "ok": ("It gives steady results, or orders systems as the other cards do.", ""),
    "saturated": ("Every system passes it.", "Keep it to catch regressions, or make it harder."),
    "unsolved": ("It is never passed.", "Check its expected answer and its judge."),
    "inverted": ("Weaker systems do better on it.", "Check its expected answer and its judge."),
    "flaky": (
        "Its repeats disagree, much like tosses of a coin.",
        "Make its prompt or its check less ambiguous, or give it more repeats.",
    ),
    "noisy": (
        "Its results have little to do with how good a system is.",
        "Repeat it to see whether it is a toss of a coin, and read a few of its runs.",
    ),
    "unknown": ("There are too few runs to tell.", "Run it more often."),
}
# A system has not run for long when the others have run this much later.
_LONG = dt.timedelta(days=30)
_MIXED = {"judges": "judges scored these runs", "stacks": "software or prompt versions"}
VERY_UNCERTAIN = "very uncertain"
_FEWEST_CARDS = 6
# Beyond so many times the cards that there are, the gap is too small to be worth settling.
_MOST_GROWTH = 20


class Verdict(NamedTuple):
    # One sentence.
    answer: str
    reason: str = ""


def by_importance(metrics: Iterable[SuiteMetric]) -> list[SuiteMetric]:
    """The main one, the other quality metrics, then cost and the like. Rates lead mere counts."""

    def importance(one: SuiteMetric) -> tuple[bool, ...]:
        known = one.better is not None, one.maximum is not None
        return one.is_main, one.is_quality, one.metric in RESOURCES, *known

    return sorted(metrics, key=importance, reverse=True)


def says_nothing(row: Row, metric: SuiteMetric | None) -> bool:
    """Whether an interval with no scale to hold it spans from nothing to over twice the mean."""
    return bool(metric and metric.maximum is None and row["ci_low"] == 0 < row["ci_high"])


def unit_of_overall(metrics: Sequence[SuiteMetric]) -> SuiteMetric | None:
    """The metric to give with rows of `overall`: the main one, unless they hold a score."""
    return next((one for one in metrics if one.is_main and not one.is_score), None)


def verdict(rows: Sequence[Row], metric: SuiteMetric | None = None) -> Verdict:
    rows = _renamed(rows)
    scored = [row for row in rows if row["mean"] is not None]
    ranked = [row for row in rows if row["rank"]]
    if not scored:
        unscored = sum(row["missing"] for row in rows)
        reason = f"Errors, or still to be scored: {count(unscored, 'run')}." if unscored else ""
        return Verdict(
            f"No run that counts has a {spoken(metric.metric) if metric else 'score'}.", reason
        )
    if metric and metric.question:
        return Verdict(f"The scale of {metric.metric} is in question.", _capital(metric.question))
    if len(scored) == 1:
        return _alone(scored[0], rows, metric)
    if metric and not metric.better:
        low, *_, high = sorted(scored, key=lambda row: row["mean"])
        ends = " to ".join(f"{_mean(row, metric)} for {row['system']}" for row in (low, high))
        return Verdict(
            f"Nothing says whether higher or lower {metric.metric} is better, so nobody is ahead.",
            f"It runs from {ends}. In benchdb.yml, put "
            f"`metrics: {{{metric.metric}: {{better: lower}}}}`, or `higher`.",
        )
    if not ranked:
        return Verdict(
            "These systems have not run enough of the same cards to be compared.",
            "`benchdb plan` lists the runs that are missing.",
        )
    answer, reason = _lead(ranked, metric)
    if last_run := long_ago(ranked[0], rows):
        reason += f" {ranked[0]['system']} last ran on {last_run}."
    return Verdict(answer, reason + _retired(rows))


def _retired(rows: Sequence[Row]) -> str:
    days = {row["system"]: row["last_date"] for row in rows if row["unranked"] == RETIRED}
    if not days:
        return ""
    who = f"{next(iter(days))}, which last ran on"
    if len(days) > 1:
        who = f"{len(days)} systems that have not run since"
    return f" That leaves out {who} {max(days.values())}."


def _mean(row: Row, metric: SuiteMetric | None) -> str:
    return "an estimated " * bool(row["cards_estimated"]) + format_value(row["mean"], metric)


def _alone(row: Row, rows: Sequence[Row], metric: SuiteMetric | None) -> Verdict:
    mean = format_value(row["mean"], metric)
    whose = f" of {row['system']}" if row["model"] or row["harness"] or row["setup"] else ""
    reason = f"That is from {count(row['runs'], 'run')} of {count(row['cards'], 'card')}"
    reason += f", and {row['missing']:,} more without one." if row["missing"] else "."
    if others := [one["system"] for one in rows if one is not row]:
        reason += f" There is nothing to compare from {some(others)}."
    return Verdict(f"The mean {_noun(metric)}{whose} is {mean}.", reason)


def _lead(ranked: Sequence[Row], metric: SuiteMetric | None) -> Verdict:
    leader, second = ranked[:2]
    name, cards = leader["system"], leader["cards"] + leader["cards_estimated"]
    best, next_best = _mean(leader, metric), _mean(second, metric)
    on = f" on {_noun(metric)}" if metric else ""
    figures = (
        f"It has {best} against {next_best} for {second['system']}, on {count(cards, 'card')}."
    )
    doubts = f" Also, {leader['lead_doubts']}." if leader["lead_doubts"] else ""
    if second["rank"] == 1:
        tied = [row["system"] for row in ranked if row["rank"] == 1]
        reason = f"That is on {count(cards, 'card')}.{doubts}"
        return Verdict(f"{_joined(tied)} are level{on}, at {best}.", reason)
    if leader["ci_low"] is None:
        reason = f"It has {best} against {next_best} for {second['system']}.{doubts}"
        return Verdict(
            f"{name} is ahead{on}, but with one figure each, that could be chance.", reason
        )
    if leader["lead"] == "clear":
        if any(row["vs_leader_in_general"] == "unknown" for row in ranked):
            figures += " That holds for these cards, and may not for other tasks like them."
        return Verdict(f"{name} has a clear lead{on}.", figures)
    if leader["lead"] == "qualified":
        return Verdict(f"{name} is probably best{on}, but {leader['lead_doubts']}.", figures)
    if leader["lead"] == "close":
        return Verdict(f"{name} is ahead{on}, but {_about_as_good(ranked)}.", figures + doubts)
    rivals = [row for row in ranked if row["vs_leader"] in ("unknown", "close")] or [second]
    if len(rivals) > 1 or rivals[0] is not second:
        undecided = [row["system"] for row in rivals if row["vs_leader"] != "close"]
        but = f"{_joined(undecided)} may be as good"
        if len(undecided) < len(rivals):
            but = f"{_about_as_good(ranked)}, and {_joined(undecided)} may be too"
        return Verdict(f"{name} is ahead{on}, but {but}.", figures + doubts)
    ahead = f"{name} is ahead of {second['system']}{on}"
    if leader["lead_doubts"]:
        return Verdict(f"{ahead}, but {leader['lead_doubts']}.", f"{figures} That could be chance.")
    needed = _cards_needed(second, cards)
    if needed is None:
        return Verdict(f"{ahead}, but that could be chance.", figures)
    too_few = f"{count(cards, 'card')} {'is' if cards == 1 else 'are'} too few to be sure"
    return Verdict(f"{ahead}, but {too_few}.", f"{figures} About {needed:,} might settle it.")


def _about_as_good(ranked: Sequence[Row]) -> str:
    close = [row["system"] for row in ranked if row["vs_leader"] == "close"]
    return f"{_joined(close)} {'is' if len(close) == 1 else 'are'} about as good"


def _cards_needed(rival: Row, cards: int) -> int | None:
    """So many would shrink the gap's interval to two thirds of the gap, if that stayed the same."""
    if not rival["gap"] or rival["gap_high"] is None or cards < 2:
        return None
    reach = max(rival["gap_high"] - rival["gap"], rival["gap"] - rival["gap_low"])
    # Few cards also widen the interval through Student's quantile, which more would undo.
    reach *= NORMAL_QUANTILE / student_quantile(cards - 1)
    growth = max((1.5 * reach / rival["gap"]) ** 2, 2)
    if growth > _MOST_GROWTH:
        return None
    needed = max(math.ceil(cards * growth), _FEWEST_CARDS)
    return round(needed, 2 - len(str(needed)))


def scorecard_verdict(rows: Sequence[Row], metrics: Sequence[SuiteMetric]) -> Verdict:
    """For several systems and no main metric. One leads only if no metric puts it behind."""
    by_name = {one.metric: one for one in by_importance(metrics) if one.is_quality}
    by_metric = {name: [row for row in rows if row["metric"] == name] for name in by_name}
    ranked = {name: own for name, own in by_metric.items() if own and own[0]["rank"]}
    notes = [_capital(one.question) for one in by_name.values() if one.question][:1]
    undirected = [
        name
        for name, own in by_metric.items()
        if not by_name[name].better and sum(row["mean"] is not None for row in own) > 1
    ]
    if not ranked:
        name = next(iter([*undirected, *by_name]), "")
        return verdict(by_metric.get(name, rows), by_name.get(name))
    if undirected:
        notes.append(f"Nothing says whether higher or lower is better for {_joined(undirected)}.")
    if len(ranked) == 1:
        ((name, own),) = ranked.items()
        answer, reason = verdict(own, by_name[name])
        return Verdict(answer, " ".join([reason, *notes]))
    ranked = {name: _renamed(own) for name, own in ranked.items()}
    firsts = {name: [r for r in own if r["rank"] == 1] for name, own in ranked.items()}
    leads = Counter(row["system"] for own in firsts.values() for row in own)
    unbeaten = [system for system, times in leads.items() if times == len(ranked)]
    doubts = [*dict.fromkeys(filter(None, (own[0]["lead_doubts"] for own in firsts.values())))]
    notes += [f"Also, {doubt}." for doubt in doubts[:1]]
    if len(unbeaten) > 1:
        return Verdict(f"{_joined(unbeaten)} are level on {_joined([*ranked])}.", " ".join(notes))
    alone = {name: own[0]["system"] for name, own in firsts.items() if len(own) == 1}
    if not unbeaten:
        most = Counter(alone.values()).most_common(3)
        shares = [
            f"{system} is ahead on {_joined([name for name in alone if alone[name] == system])}"
            for system, _ in most
        ]
        answer = "No system is best on every metric."
        if most and 2 * most[0][1] > len(ranked):
            answer = (
                f"{most[0][0]} is ahead on {most[0][1]} of {len(ranked)} metrics, but not on all."
            )
        return Verdict(answer, " ".join([*[f"{'; '.join(shares)}."] * bool(shares), *notes]))
    clear = [name for name, own in firsts.items() if own[0]["lead"] == "clear"]
    scope = _joined([*ranked]) if len(ranked) < len(by_name) else "every metric"
    answer = f"{unbeaten[0]} is ahead{' or level' * (len(alone) < len(ranked))} on {scope}"
    if clear:
        return Verdict(f"{answer}.", " ".join([f"The lead is clear on {_joined(clear)}.", *notes]))
    name = next(iter(alone or ranked))
    first, second = (_mean(row, by_name[name]) for row in ranked[name][:2])
    figures = f"On {name} it has {first} against {second} for {ranked[name][1]['system']}."
    return Verdict(f"{answer}, but that could be chance.", " ".join([figures, *notes]))


def means_verdict(
    row: Row,
    summary: Sequence[Row],
    metrics: Sequence[SuiteMetric],
    unit: SuiteMetric | None = None,
) -> Verdict:
    """For one system that has no earlier batch to be compared with."""
    means = {one["metric"]: one["mean"] for one in summary if one["mean"] is not None}
    shown = [one for one in metrics if one.is_quality and one.metric in means]
    if len(shown) < 2 or any(one.is_main for one in metrics):
        answer, reason = verdict([row], unit or unit_of_overall(metrics))
        if row["mean"] is not None or not shown:
            return Verdict(answer, reason)
    figures = [f"{one.metric} {format_value(means[one.metric], one)}" for one in shown]
    questions = [_capital(one.question) for one in shown if one.question]
    reason = " ".join(
        [f"That is from {count(row['runs'], 'run')} of {count(row['cards'], 'card')}.", *questions]
    )
    if len(shown) > 3 and len({(one.better, one.maximum) for one in shown}) == 1:
        low = min(shown, key=lambda one: means[one.metric])
        high = max(shown, key=lambda one: means[one.metric])
        ends = [format_value(means[one.metric], one) for one in (low, high)]
        if ends[0] != ends[1]:
            answer = f"{low.metric} is the lowest of {len(shown)} metrics, at {ends[0]}."
            return Verdict(answer, f"The highest mean is {ends[1]}. {reason}")
    return Verdict(f"The means are {_joined(figures)}.", reason)


def unordered_verdict(rows: Sequence[Row], metrics: Sequence[SuiteMetric]) -> Verdict:
    """For `Progress.unordered`. It names the metric on which the batches differ most."""

    def ends(metric: SuiteMetric) -> list[Row]:
        own = sorted((r for r in rows if r["metric"] == metric.metric), key=lambda r: -r["mean"])
        return own[:1] + own[-1:]

    def spread(metric: SuiteMetric) -> tuple[bool, float]:
        high, low = (row["mean"] for row in ends(metric))
        return metric.is_quality, (high - low) / (metric.smallest_move(high) or math.inf)

    metric = max(filter(ends, metrics), key=spread)
    figures = [f"{format_value(row['mean'], metric)} in {row['slice']}" for row in ends(metric)]
    return Verdict(
        f"{metric.metric} is {' and '.join(figures)}.",
        "No time tells which batch is the later. `benchdb compare batch:NAME batch:NAME` tests "
        "the difference, and a date in each file's name gives them an order.",
    )


def suite_verdict(
    overall: Sequence[Row],
    summary: Sequence[Row],
    metrics: Sequence[SuiteMetric],
    unit: SuiteMetric | None = None,
) -> Verdict:
    """By the main metric, naming any other that disagrees, or else by all of them.

    `unit` is the main metric, where the first rows are in its own unit although it has a score.
    """
    main = next((one for one in metrics if one.is_main), None)
    if main is None and any(row["mean"] is not None for row in summary):
        return scorecard_verdict(summary, metrics)
    answer, reason = verdict(overall, unit or unit_of_overall(metrics))
    leaders = {row["system"] for row in overall if row["rank"] == 1}
    lost = [
        row["metric"]
        for row in summary
        if row["is_quality"] and row["system"] in leaders and row["vs_leader"] == "behind"
    ]
    if lost and len(leaders) == 1:
        reason += f" But {_renamed(overall)[0]['system']} is behind on {_joined(lost)}."
    return Verdict(answer, reason)


def cheapest_choice(rows: Sequence[Row]) -> str:
    """The cheapest system that is good enough, or why there is none to name."""
    from benchdb._analysis.standings.scopes import cheapest_close

    ranked = [dict(row) for row in _renamed(rows) if row["rank"]]
    if not ranked:
        return "Costs cannot be weighed against scores until systems are ranked."
    leader, price = ranked[0]["system"], ranked[0]["cost_per_run_usd"]
    if price is None:
        return (
            f"The cost of {leader} is not known on every card, so no cheaper choice can be named."
        )
    if close := cheapest_close(ranked):
        prices = f"{dollars(close['cost_per_run_usd'])} a run against {dollars(price)}"
        return f"{close['system']} is about as good as {leader}, at {prices}."
    priced = [row for row in ranked if row["cost_per_run_usd"] is not None]
    cheaper = [row for row in priced if row["cost_per_run_usd"] < price]
    known = "" if len(priced) == len(ranked) else " with a known cost"
    if not cheaper:
        return f"No system{known} is cheaper than {leader}, at {dollars(price)} a run."
    if row := next((one for one in cheaper if one["vs_leader"] != "behind"), None):
        return (
            f"{row['system']} costs {dollars(row['cost_per_run_usd'])} a run against "
            f"{dollars(price)} for {leader}, but is not shown to be as good."
        )
    return (
        f"Every system{known} that is cheaper than {leader}, at {dollars(price)} a run, is worse."
    )


def long_ago(row: Row, rows: Sequence[Row]) -> str | None:
    """The system's last day, if the others have run for a month since."""
    own: str | None = row["last_date"]
    latest = max(one["last_date"] or "" for one in rows)
    is_old = own and dt.date.fromisoformat(latest) - dt.date.fromisoformat(own) > _LONG
    return own if is_old else None


def caveats(row: Row) -> list[str]:
    """What a reader of one row's mean should know, each as a clause."""
    notes = [f"{row[name]} {words}" for name, words in _MIXED.items() if (row.get(name) or 0) > 1]
    if row.get("broken_cards"):
        notes.append(f"the reference solution fails on {count(row['broken_cards'], 'card')}")
    return notes


def _noun(metric: SuiteMetric | None) -> str:
    if metric is None:
        return "score"
    return (
        "pass rate"
        if metric.is_main and metric.is_verdict and metric.better == "higher"
        else spoken(metric.metric)
    )


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _renamed(rows: Sequence[Row]) -> list[Row]:
    names = short_names((row["model"], row["harness"], row["setup"]) for row in rows)
    return [{**row, "system": name} for row, name in zip(rows, names, strict=True)]


def _joined(names: Sequence[str]) -> str:
    if not 1 < len(names) <= 3:
        return (
            some(names) if len(names) == 1 else f"{', '.join(names[:2])} and {len(names) - 2} more"
        )
    return f"{', '.join(names[:-1])} and {names[-1]}"
