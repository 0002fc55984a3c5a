"""The columns of the report's tables: each one's heading, and how a row fills it."""

from collections.abc import Callable, Mapping
from operator import itemgetter

from benchdb._analysis.report.gathering import Row
from benchdb._core.wording import dollars

Columns = Mapping[str, Callable[[Row], object]]

_ESTIMATED = "≈"
_HASH_SHOWN = 12
_LONGEST_OUTCOME = 120


def version_name(row: Row) -> str:
    """With the start of its hash, because one label can stand for several texts."""
    label, short_hash = row["card_version"], (row["card_hash"] or "")[:_HASH_SHOWN]
    if label and short_hash and label != short_hash:
        return f"{label} ({short_hash})"
    return label or short_hash or "unknown"


def _score(value: float | None) -> str | None:
    """One decimal, except that only all is shown as 100 and only nothing as 0."""
    if value is None:
        return None
    return f"{min(max(value, 0.1), 99.9) if 0 < value < 100 else value:.1f}".removesuffix(".0")


def _mean(row: Row, prefix: str = "") -> str | None:
    mean, low, high = (_score(row[prefix + name]) for name in ("mean", "ci_low", "ci_high"))
    mark = _ESTIMATED if row.get("cards_estimated") else ""
    return mean and f"{mark}{mean} ({low} to {high})"


def _possible_ranks(row: Row) -> str | None:
    best, worst = row["rank_best"], row["rank_worst"]
    return best and (str(best) if best == worst else f"{best} to {worst}")


def _cards(row: Row) -> str:
    estimated = row["cards_estimated"]
    return f"{row['cards']} + {estimated} estimated" if estimated else str(row["cards"])


def _dollars(row: Row) -> str | None:
    cost = row["cost_usd"]
    mark = _ESTIMATED if row["is_cost_estimated"] else ""
    return None if cost is None else mark + dollars(cost).removeprefix("$")


def _total_dollars(row: Row) -> str | None:
    """A sum that leaves out runs of unknown cost says so."""
    known, runs = row["runs_with_cost"], row["runs"] + row["errors"]
    return f"{_dollars(row)} for {known} of {runs} runs" if 0 < known < runs else _dollars(row)


def _ranked_on(row: Row) -> str | None:
    if not row["current_runs"] or not (row["since"] or row["current_runs"] < row["runs"]):
        return None
    when = f"since {row['since']}" if row["since"] else "outside incidents"
    return f"{_mean(row, 'current_')} in {row['current_runs']} {when}"


def _notes(row: Row) -> str | None:
    notes = [f"unranked: {row['unranked']}"] if row["unranked"] else []
    if row.get("lead"):
        notes.append(f"no clear lead: {row['lead_reason']}" if row["lead_reason"] else "clear lead")
    notes += [f"mixes {row[name]} {name}" for name in ("judges", "stacks") if (row[name] or 0) > 1]
    if row.get("broken_cards"):
        notes.append(f"cards that their oracle fails: {row['broken_cards']}")
    return "; ".join(notes)


def _outcome(row: Row) -> str | None:
    text: str | None = row["outcome"]
    return f"{text[:_LONGEST_OUTCOME]}…" if text and len(text) > _LONGEST_OUTCOME else text


_CONTENDER: Columns = {
    "Rank": itemgetter("rank"),
    "Model": itemgetter("model"),
    "Harness": itemgetter("harness"),
}
_MEANS: Columns = {
    "Runs": itemgetter("runs"),
    "Errors": itemgetter("errors"),
    "Mean (95% interval)": _mean,
    "With errors as 0": lambda row: _score(row["mean_with_errors"]) if row["errors"] else None,
}
_RUN: Columns = {
    "Date": itemgetter("date"),
    "Version": version_name,
    "Variant": itemgetter("variant"),
    "Model": lambda row: f"{row['model']} (oracle)" if row["is_oracle"] else row["model"],
    "Harness": itemgetter("harness"),
}

OVERALL: Columns = {
    **_CONTENDER,
    "Cards": _cards,
    **_MEANS,
    "Own mean": lambda row: _score(row["own_mean"]) if row["cards_estimated"] else None,
    "Possible ranks": _possible_ranks,
    "Against the leader": itemgetter("vs_leader"),
    "Since": itemgetter("since"),
    "Total USD": _total_dollars,
    "Notes": _notes,
}
LEADERBOARD: Columns = {
    **_CONTENDER,
    "Ranked on": _ranked_on,
    **_MEANS,
    "Median": lambda row: _score(row["median"]),
    "Best": lambda row: _score(row["best"]),
    "Worst": lambda row: _score(row["worst"]),
    "Latest": lambda row: _score(row["latest"]),
    "Notes": _notes,
}
RUNS: Columns = {
    **_RUN,
    "Score": lambda row: _score(row["score"]),
    "Judge": itemgetter("judge"),
    "USD": _dollars,
    "Seconds": lambda row: None if row["duration_s"] is None else f"{row['duration_s']:.1f}",
    "Outcome": _outcome,
    "Run": itemgetter("run"),
}
EXCLUDED: Columns = {
    **_RUN,
    "Status": itemgetter("status"),
    "Score": lambda row: _score(row["score"]),
    "Reason": itemgetter("excluded"),
    "Run": itemgetter("run"),
}
UNSCORED: Columns = {
    **_RUN,
    "Status": itemgetter("status"),
    "Reason": _outcome,
    "Run": itemgetter("run"),
}
