"""A plan as text, Markdown or JSON."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Any

from benchdb._analysis.plans.plan import Outlook, Plan
from benchdb._core import text_tables
from benchdb._core.wording import count, dollars
from benchdb._stats.decision import SMALLEST_CHANGE

_HEADER = ("Suite", "Variant", "Card", "System", "Runs", "Likely cost", "Why")


def plan_values(plan: Plan) -> dict[str, Any]:
    summary = {"settled": plan.settled, "leader": plan.leader, "cost_usd": plan.cost_usd}
    return {"format_version": 1, **summary, **asdict(plan)}


def plan_text(plan: Plan, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(plan_values(plan), indent=2)
    if not plan.rankings:
        return "Nothing has run yet. Start with `benchdb run`, for two systems or more."
    escape = text_tables.escaper(output_format)
    blocks = [
        escape(f"{scope_name(one.suite, one.variant)}: {one.reason}")
        + (f"\n{_repeats(one, plan.drop)}" if one.has_points else "")
        for one in plan.rankings
    ]
    if plan.settled:
        blocks.append("Nothing more is needed to settle who leads.")
    elif plan.runs:
        cost = "" if plan.cost_usd is None else f", for about {dollars(plan.cost_usd)}"
        blocks += [
            escape(f"The next {count(len(plan.runs), 'run')}{cost}:"),
            _table(plan, output_format),
        ]
    elif any(one.leader is not None for one in plan.rankings) or plan.runs_without_cost:
        blocks.append("This is not settled, and no run fits the plan.")
    if plan.runs_without_cost:
        blocks.append(f"Left out for want of a price: {count(plan.runs_without_cost, 'run')}.")
    return "\n\n".join(blocks)


def scope_name(suite: str, variant: str) -> str:
    return f"{suite}, variant {variant}" if variant else suite


def _table(plan: Plan, output_format: str) -> str:
    rows = [
        (
            *(run.suite, run.variant, run.card, run.system, times),
            None if run.cost_usd is None else dollars(times * run.cost_usd),
            run.reason,
        )
        for run, times in Counter(plan.runs).items()
    ]
    unneeded = {
        "Suite": len({one.suite for one in plan.rankings}) == 1,
        "Variant": not any(run.variant for run in plan.runs),
        "Likely cost": all(run.cost_usd is None for run in plan.runs),
    }
    shown = [index for index, name in enumerate(_HEADER) if not unneeded.get(name)]
    kept = [[row[index] for index in shown] for row in rows]
    return text_tables.table([_HEADER[index] for index in shown], kept, output_format)


def _repeats(outlook: Outlook, drop: float) -> str:
    subject = f"a drop of {drop:g} points"
    if drop <= SMALLEST_CHANGE:
        return f"The gate is not meant to catch {subject}. Ask about more than {SMALLEST_CHANGE:g}."
    if outlook.repeats_needed is None:
        return f"With these cards and scores, no sensible number of repeats would catch {subject}."
    times = count(outlook.repeats_needed, "time")
    text = f"To catch {subject} four times in five, run each card {times} a side."
    return (
        f"{text} With no repeats yet, that assumes the worst noise."
        if outlook.is_noise_assumed
        else text
    )
