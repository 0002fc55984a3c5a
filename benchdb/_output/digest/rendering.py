"""The digest as text, Markdown or JSON."""

import json
from collections.abc import Callable, Iterator
from itertools import groupby

from benchdb._core import text_tables
from benchdb._core.wording import count, dollars, some
from benchdb._output.digest.gathering import Row

_CHANGES_SHOWN = 8


def render_digest(digest: Row, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(digest, indent=2)
    is_markdown = output_format == "markdown"
    escape = text_tables.escaper(output_format)
    blocks = []
    for suite in digest["suites"]:
        title = escape(f"{suite['suite']} since {digest['since']}")
        lines = [
            *_changes(suite),
            *_leads(suite),
            *_metrics(suite),
            *_activity(suite),
            *_next(suite),
        ]
        blocks.append(f"## {title}" if is_markdown else title)
        blocks.append("\n".join(_item(line, escape, is_markdown) for line in dict.fromkeys(lines)))
    return "\n\n".join(blocks) or "No runs yet."


def _item(line: str | tuple[str, ...], escape: Callable[[str], str], is_markdown: bool) -> str:
    first, *details = map(escape, [line] if isinstance(line, str) else line)
    return ("\n  - " if is_markdown else "\n  ").join([f"- {first}", *details])


def _changes(suite: Row) -> Iterator[str | tuple[str, ...]]:
    changes = suite["changes"]
    for change in changes[:_CHANGES_SHOWN]:
        text = f"Standing: {change['text']}" if change["is_standing"] else change["text"]
        yield text, *change["details"]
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
    told = {line.partition(": ")[2] for change in changes for line in change["details"]}
    yield from (move["text"] for move in suite["causes"] if move["cause"] not in told)


def _leads(suite: Row) -> Iterator[str]:
    default = " in the default variant" if len(suite["leaders"]) > 1 else ""
    for one in suite["leaders"]:
        where = f" in variant {one['variant']}" if one["variant"] else default
        if one["is_ranking"]:
            yield _lead(one["now"], one["before"], where)


def _metrics(suite: Row) -> Iterator[str]:
    for (variant, batch), rows in groupby(suite["latest"], lambda r: (r["variant"], r["batch"])):
        values = (
            f"{row['metric']} {row['shown']}"
            + f" ({row['missing']:,} missing)" * bool(row["missing"])
            for row in rows
        )
        yield f"Latest{f' in variant {variant}' * bool(variant)} ({batch}): {', '.join(values)}."
    for (variant, metric), rows in groupby(suite["best"], lambda r: (r["variant"], r["metric"])):
        best = list(rows)
        doubt = "" if best[0]["lead"] == "clear" else ", with no clear lead"
        where = f" in variant {variant}" * bool(variant)
        yield f"Best on {metric}{where}: {_names(best)}, at {best[0]['shown']}{doubt}."


def _lead(now: list[Row], before: list[Row], where: str) -> str:
    if not now:
        return f"Nobody is ranked{where}." + (f" {_names(before)} led before." if before else "")
    first = now[0]
    estimate = " (partly estimated)" if first["cards_estimated"] else ""
    verb = "leads" if len(now) == 1 else "share the lead"
    text = f"{_names(now)} {verb}{where} with {first['shown']}{estimate}"
    old, new = ({row["system"] for row in rows} for rows in (before, now))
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
    return some(row["system"] for row in rows)


def _activity(suite: Row) -> Iterator[str]:
    for noun in ("model", "card"):
        if names := suite[f"new_{noun}s"]:
            yield f"{count(len(names), f'new {noun}')}: {some(names)}."
    if suite["runs"]:
        others = [f"{suite[name]:,} {name}" for name in ("pending", "excluded") if suite[name]]
        counts = ", ".join([count(suite["runs"], "run"), count(suite["errors"], "error"), *others])
        yield f"{counts}. {_spend(suite)}"
    for error in suite["commonest_errors"]:
        yield f"{count(error['runs'], 'error')} of {error['system']}: {error['reason']}"


def _spend(suite: Row) -> str:
    if suite["cost_usd"] is None:
        return "Their cost is unknown."
    text = f"Spent {dollars(suite['cost_usd'])}"
    if suite["runs_with_cost"] < suite["runs"]:
        text += f" on the {count(suite['runs_with_cost'], 'run')} with a known cost"
    return f"{text}, with estimates from prices." if suite["is_cost_estimated"] else f"{text}."


def _next(suite: Row) -> Iterator[str]:
    plan = suite["plan"]
    if not any(one["is_ranking"] for one in suite["leaders"]):
        return
    if plan["settled"]:
        yield "Nothing more is needed to settle who leads."
    elif plan["runs"]:
        runs = some(
            f"{run.get('system') or run['model']} on {run['card']}"
            + (f" ({run['variant']})" if run["variant"] else "")
            for run in plan["runs"]
        )
        yield f"Run next: {runs}. See benchdb plan."
    else:
        yield from (one["reason"] for one in plan["rankings"] if not one["settled"])
