"""How figures and users' text appear on a page."""

import dataclasses
import datetime as dt
import json
import re
import shlex
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup, escape

from benchdb._analysis.spoken import spoken
from benchdb._core import wording
from benchdb._core.systems import UNNAMED_SYSTEM
from benchdb._output.failures import move_sentence
from benchdb._store.transcripts import as_lines, without_colour

UNKNOWN = "–"
_OPENING_WORDS = ("a", "from", "it", "its", "more", "no", "on", "only", "the", "to", "too")
# Raw HTML stays text. Images are off because they would make the reader's browser call out.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
_MARKDOWN.disable("image")
_MARKDOWN.validateLink = lambda url: url.lower().startswith(("https://", "http://"))  # type: ignore[method-assign]


def _plain_underscore(state: StateInline, silent: bool) -> bool:
    """Underscores are part of names such as __init__.py far more often than they are emphasis."""
    if state.src[state.pos] != "_":
        return False
    if not silent:
        state.pending += "_"
    state.pos += 1
    return True


_MARKDOWN.inline.ruler.before("emphasis", "plain_underscore", _plain_underscore)


def score(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.1f}"


def mean(row: Any, column: str = "mean") -> str:
    """≈ marks an estimate, here and in `cost`."""
    return ("≈" if row.get("cards_estimated") else "") + score(row[column])


def cost(row: Any, column: str = "cost_per_run_usd") -> str:
    is_estimate = row.get("is_cost_estimated") and row[column] is not None
    return ("≈" if is_estimate else "") + dollars(row[column])


def whole_score(value: float) -> str:
    """Rounded, but 0 and 100 are kept for scores that really are."""
    return str(round(value) if value in (0, 100) else min(max(round(value), 1), 99))


def signed(value: float | None) -> str:
    return UNKNOWN if value is None else wording.signed(value).replace("-", "−")


def interval(low: float | None, high: float | None) -> str:
    return UNKNOWN if low is None or high is None else f"{low:.0f}–{high:.0f}"


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.4f}".rstrip("0").rstrip(".")


def dollars(value: float | None) -> str:
    return UNKNOWN if value is None else wording.dollars(value)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms"
    if seconds < 60:
        return f"{seconds:.3g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def p_value(value: float | None) -> str:
    return UNKNOWN if value is None else wording.p_text(value)


def day(value: str | None) -> str:
    """A stored date or moment as "9 Mar 2026"."""
    if not value:
        return "no date"
    date = dt.date.fromisoformat(value[:10])
    return f"{date.day} {date:%b %Y}"


def sentence(phrase: str | None) -> str:
    """With a full stop, and a capital unless it may start with a name, such as gpt-4o."""
    first = (phrase or "").partition(" ")[0].lower()
    text = (phrase or "").rstrip(".")
    return f"{text[:1].upper() + text[1:] if first in _OPENING_WORDS else text}." if text else ""


def short_hashes(text: str) -> str:
    return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{32,56}\b", r"\1", text)


def variant(name: str) -> str:
    return name or "default"


def is_named(row: Any) -> bool:
    """False for a team's one app, whose runs name no model, harness or setup."""
    return bool(row["system"] != UNNAMED_SYSTEM)


def title_of(run: Any) -> str:
    return f"{run['system']} on {run['card']}" if is_named(run) else str(run["card"])


def from_json(text: str) -> Any:
    return json.loads(text)


def version(row: Any) -> str:
    """A card version's label, as it reads in a sentence."""
    label = row["card_version"]
    if not label:
        return "unversioned"
    is_hash = len(label) >= 7 and (row["card_hash"] or "").startswith(label)
    return f"v{label}" if label[0].isdigit() and not is_hash else str(label)


def version_key(row: Any) -> str:
    """Names one version of a card in an address. A label alone can stand for several."""
    values = row if isinstance(row, dict) else dataclasses.asdict(row)
    label, card_hash = values["card_version"] or "none", values["card_hash"]
    # Alone, "current" names the current version, whatever its label.
    return f"{label}@{(card_hash or '')[:8]}" if card_hash or label == "current" else label


def with_code(text: str) -> Markup:
    """A sentence of ours, in which backticks hold what to type. Nothing else in it is markup."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def is_code(text: str) -> bool:
    """Whether text has indentation outside fences and lists, which Markdown would swallow."""
    return "```" not in text and bool(re.search(r"^(  |\t)\s*[^\s\d*+-]", text, re.MULTILINE))


def prose(text: str) -> Markup:
    """Markdown from a run, with nothing in it that acts or loads."""
    return Markup(_MARKDOWN.render(text))


def phrase(text: str) -> Markup:
    """As `prose`, within one line."""
    return Markup(_MARKDOWN.renderInline(text))


FILTERS = {
    function.__name__: function
    for function in (
        wording.count,
        wording.some,
        move_sentence,
        cost,
        day,
        dollars,
        duration,
        as_lines,
        from_json,
        is_named,
        title_of,
        interval,
        is_code,
        mean,
        number,
        p_value,
        phrase,
        prose,
        score,
        sentence,
        shlex.quote,
        short_hashes,
        signed,
        spoken,
        variant,
        version,
        version_key,
        whole_score,
        with_code,
        without_colour,
    )
}
