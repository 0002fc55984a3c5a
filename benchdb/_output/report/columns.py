"""The columns of the report's tables. A metric of None stands for a score."""

from collections.abc import Sequence
from operator import itemgetter

from benchdb._analysis.standings.columns import Row
from benchdb._core.metrics import SuiteMetric, format_value
from benchdb._core.wording import dollars
from benchdb._output.report.page import Layout
from benchdb._output.standings import VERY_UNCERTAIN, caveats, long_ago, says_nothing

ESTIMATED = "≈"
_HASH_SHOWN = 12
_LONGEST_TEXT = 120
_AGAINST_LEADER = {"close": "about as good", "unknown": "could be as good"}


def version_name(row: Row) -> str:
    """With the start of its hash, because one label can stand for several texts."""
    label, short_hash = row["card_version"], (row["card_hash"] or "")[:_HASH_SHOWN]
    if label and short_hash and label != short_hash:
        return f"{label} ({short_hash})"
    return label or short_hash or "unknown"


def figure(value: float | None, metric: SuiteMetric | None) -> str | None:
    """Of scores, only all is shown as 100 and only nothing as 0."""
    if value is None or metric:
        return None if value is None else format_value(value, metric)
    return f"{min(max(value, 0.1), 99.9) if 0 < value < 100 else value:.1f}".removesuffix(".0")


def mean(row: Row, metric: SuiteMetric | None, prefix: str = "") -> str | None:
    own, low, high = (figure(row[prefix + name], metric) for name in ("mean", "ci_low", "ci_high"))
    mark = ESTIMATED if row.get("cards_estimated") else ""
    span = VERY_UNCERTAIN if not prefix and says_nothing(row, metric) else f"{low} to {high}"
    return own and f"{mark}{own}" + (f" ({span})" if low else "")


def shortened(text: str | None, longest: int = _LONGEST_TEXT) -> str | None:
    return f"{text[:longest]}…" if text and len(text) > longest else text


def no_value(row: Row) -> str | None:
    """The runs that stand beside a mean, by kind."""
    errors, pending = row["errors"], row["pending"]
    kinds = {"erred": errors, "pending": pending, "blank": row["missing"] - errors - pending}
    return ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number) or None


def overall(metric: SuiteMetric | None, rows: Sequence[Row], *, is_brief: bool) -> Layout:
    has_days = len({row["last_date"] for row in rows}) > 1

    def last_run(row: Row) -> str | None:
        return (
            f"{row['last_date'] or '-'}{' !' if long_ago(row, rows) else ''}" if has_days else None
        )

    layout: Layout = {
        **_SYSTEM,
        f"{metric.metric if metric else 'Mean'} (95% interval)": lambda row: mean(row, metric),
        "Cards": _cards,
        "Runs": itemgetter("runs"),
        "Unscored": no_value,
        "Against the leader": lambda row: _AGAINST_LEADER.get(row["vs_leader"], row["vs_leader"]),
        "USD a run": lambda row: _dollars(row, "cost_per_run_usd"),
        "Last run": last_run,
        "Since": itemgetter("since"),
    }
    if is_brief:
        return {**layout, "Notes": itemgetter("unranked")}
    return {
        **layout,
        "With errors as worst": lambda row: _with_errors(row, metric),
        "Own mean": lambda row: figure(row["own_mean"], metric) if row["cards_estimated"] else None,
        "Possible ranks": _possible_ranks,
        "Total USD": _total_dollars,
        "Notes": _notes,
    }


def leaderboard(metric: SuiteMetric | None, *, is_alone: bool) -> Layout:
    def counted(row: Row) -> str | None:
        if not row["current_runs"] or not (row["since"] or row["current_runs"] < row["runs"]):
            return None
        when = f"since {row['since']}" if row["since"] else "outside incidents"
        return f"{mean(row, metric, 'current_')} in {row['current_runs']} {when}"

    def spread(name: str) -> Layout:
        return {name.title(): lambda row: figure(row[name], metric)}

    return {
        **_SYSTEM,
        "Now": counted,
        "Runs": itemgetter("runs"),
        "Unscored": no_value,
        "Mean (95% interval)": lambda row: mean(row, metric),
        "With errors as worst": lambda row: _with_errors(row, metric),
        **{**spread("median"), **spread("best"), **spread("worst"), **spread("latest")},
        "Notes": lambda row: "; ".join(caveats(row)) if is_alone else _notes(row),
    }


def runs(metric: SuiteMetric | None) -> Layout:
    return {
        "Date": itemgetter("date"),
        "Version": version_name,
        "Variant": itemgetter("variant"),
        "System": lambda row: f"{row['system']} (oracle)" if row["is_oracle"] else row["system"],
        "Status": lambda row: None if row["status"] == "scored" else row["status"],
        metric.metric if metric else "Score": lambda row: figure(row["main_value"], metric),
        "Judge": itemgetter("judge"),
        "USD": _dollars,
        "Seconds": lambda row: None if row["duration_s"] is None else f"{row['duration_s']:.1f}",
        "Outcome": lambda row: shortened(row["outcome"]),
        "Excluded because": itemgetter("excluded"),
        "Run": itemgetter("run"),
    }


_SYSTEM: Layout = {"Rank": itemgetter("rank"), "System": itemgetter("system")}


def _with_errors(row: Row, metric: SuiteMetric | None) -> str | None:
    return figure(row["mean_with_errors"], metric) if row["errors"] else None


def _possible_ranks(row: Row) -> str | None:
    best, worst = row["rank_best"], row["rank_worst"]
    return best and (str(best) if best == worst else f"{best} to {worst}")


def _cards(row: Row) -> str:
    estimated = row["cards_estimated"]
    return f"{row['cards']} of {row['cards'] + estimated}" if estimated else str(row["cards"])


def _dollars(row: Row, name: str = "cost_usd") -> str | None:
    mark = ESTIMATED if row["is_cost_estimated"] else ""
    return None if row[name] is None else mark + dollars(row[name]).removeprefix("$")


def _total_dollars(row: Row) -> str | None:
    """A sum that leaves out runs of unknown cost says so."""
    known, runs = row["runs_with_cost"], row["runs"] + row["missing"]
    return f"{_dollars(row)} for {known} of {runs} runs" if 0 < known < runs else _dollars(row)


def _notes(row: Row) -> str:
    return "; ".join(
        [*([f"unranked: {row['unranked']}"] if row["unranked"] else []), *caveats(row)]
    )
