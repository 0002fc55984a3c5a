"""The digest as text, Markdown or JSON."""

import json
from collections.abc import Iterator

from benchdb._core import text_tables
from benchdb._core.wording import count, dollars, some
from benchdb._output.digest.gathering import Row

_CHANGES_SHOWN = 8


def render_digest(digest: Row, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(digest, indent=2)
    is_markdown = output_format == "markdown"
    escape = text_tables.markdown if is_markdown else text_tables.plain
    blocks = []
    for suite in digest["suites"]:
        title = escape(f"{suite['suite']} since {digest['since']}")
        lines = [*_changes(suite), *_leads(suite), *_activity(suite), *_next(suite)]
        blocks.append(f"## {title}" if is_markdown else title)
        blocks.append("\n".join(f"- {escape(line)}" for line in dict.fromkeys(lines)))
    return "\n\n".join(blocks) or "No runs yet."


def _changes(suite: Row) -> Iterator[str]:
    changes = suite["changes"]
    for change in changes[:_CHANGES_SHOWN]:
        text = f"Standing: {change['text']}" if change["is_standing"] else change["text"]
        if change["suspects"]:
            text += f" Suspects: {change['suspects']}."
        yield f"{text} Acknowledged: {change['note']}" if change["review"] else text
    if len(changes) > _CHANGES_SHOWN:
        yield f"And {len(changes) - _CHANGES_SHOWN:,} more: see benchdb changes."
    if not suite["runs"]:
        last = f" The last was on {suite['last_run']}." if suite["last_run"] else ""
        yield f"No runs in this period, so nothing was tested.{last}"
    elif untested := suite["untested"]:
        is_all = len(untested) == len(suite["leaders"])
        where = "" if is_all else f" in {some(one['variant'] or 'the default' for one in untested)}"
        yield f"Not tested for changes{where}. {untested[0]['reason']}"
    elif not suite["is_any_repeated"]:
        yield "Not tested for changes. No score of this period has an earlier one to compare with."
    elif not changes and suite["leaders"]:
        yield "No change was detected."


def _leads(suite: Row) -> Iterator[str]:
    default = " in the default variant" if len(suite["leaders"]) > 1 else ""
    for one in suite["leaders"]:
        where = f" in variant {one['variant']}" if one["variant"] else default
        yield _lead(one["now"], one["before"], where)


def _lead(now: list[Row], before: list[Row], where: str) -> str:
    if not now:
        return f"Nobody is ranked{where}." + (f" {_names(before)} led before." if before else "")
    first = now[0]
    estimate = " (partly estimated)" if first["cards_estimated"] else ""
    verb = "leads" if len(now) == 1 else "share the lead"
    text = f"{_names(now)} {verb}{where} with {first['mean']:.1f}{estimate}"
    old, new = ({(row["model"], row["harness"]) for row in rows} for rows in (before, now))
    if old == new:
        text += ", as before"
    elif old:
        text += (
            f"; {_names(before)} led before"
            if old & new
            else f", taking over from {_names(before)}"
        )
    doubt = first["lead_reason"]
    return f"{text}. The lead is not clear: {doubt}." if doubt else f"{text}. The lead is clear."


def _names(rows: list[Row]) -> str:
    """An unknown harness would read as a doubt about the model."""
    return some(f"{row['model']} ({row['harness']})".removesuffix(" (unknown)") for row in rows)


def _activity(suite: Row) -> Iterator[str]:
    for noun in ("model", "card"):
        if names := suite[f"new_{noun}s"]:
            yield f"{count(len(names), f'new {noun}')}: {some(names)}."
    if suite["runs"]:
        others = [f"{suite[name]:,} {name}" for name in ("pending", "excluded") if suite[name]]
        counts = ", ".join([count(suite["runs"], "run"), count(suite["errors"], "error"), *others])
        yield f"{counts}. {_spend(suite)}"
    for error in suite["commonest_errors"]:
        reason = error["reason"] or "no reason recorded"
        yield f"{count(error['runs'], 'error')} of {error['model']}: {reason}"


def _spend(suite: Row) -> str:
    if suite["cost_usd"] is None:
        return "Their cost is unknown."
    text = f"Spent {dollars(suite['cost_usd'])}"
    if suite["runs_with_cost"] < suite["runs"]:
        text += f" on the {count(suite['runs_with_cost'], 'run')} with a known cost"
    return f"{text}, with estimates from prices." if suite["is_cost_estimated"] else f"{text}."


def _next(suite: Row) -> Iterator[str]:
    plan = suite["plan"]
    if plan["settled"]:
        yield "Nothing more is needed to settle who leads."
    elif plan["runs"]:
        runs = some(
            f"{run['model']} on {run['card']}" + (f" ({run['variant']})" if run["variant"] else "")
            for run in plan["runs"]
        )
        yield f"Run next: {runs}. See benchdb plan."
    else:
        yield from (one["reason"] for one in plan["rankings"] if not one["settled"])
