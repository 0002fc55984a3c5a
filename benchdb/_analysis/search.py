"""Full-text search over all that runs record. No character of a query is syntax."""

import re
import sqlite3
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

from benchdb._store.transcripts import step_at, without_colour

_TERM = re.compile(r'"([^"]+)"|(\S+)')
_WORD = re.compile(r"[^\W_]+")
_CONTEXT = 90
_MOST_SPANS = 100
# Counting stops here. Where each text must be read to check it, it stops sooner.
_MOST_COUNTED, _MOST_READ = 10_000, 1000
_CANDIDATES = """
    select texts.id, texts.run, iif(:is_checked, texts.text, '')
    from {index} as found
    cross join _texts as texts on texts.id = found.rowid
    where (:kinds is null or instr(:kinds, texts.kind)) and (:suite is null or :suite = (
        select suite
        from runs
        cross join card_versions on card_versions.id = runs.card_version_id
        cross join cards on cards.id = card_versions.card_id
        where runs.run = texts.run
    ))
    order by found.rowid desc
"""
_HIT = """
    select run, suite, card, model, system, date, score, kind, steps, text
    from _texts cross join run_details using (run)
    where _texts.id = ?
"""


@dataclass(frozen=True, slots=True)
class Hit:
    run: str
    suite: str
    card: str
    model: str
    system: str
    date: str | None
    score: float | None
    kind: str
    # The snippet, in three parts so that a page can escape each and mark the middle one.
    before: str
    match: str
    after: str
    # The number of the transcript's step that holds the match.
    step: int | None = None

    @property
    def place(self) -> str:
        return f"{self.kind}, step {self.step}" if self.step else self.kind


class Query:
    """What was typed. Double quotes make a phrase one term."""

    def __init__(self, text: str) -> None:
        terms = (
            phrase.strip() or word.strip('"') or word
            for phrase, word in _TERM.findall(text.replace("\0", " "))
        )
        self.terms = [term for term in terms if term]
        self.phrase = _pattern(" ".join(self.terms)) if self.terms else None
        # The most telling first: one with punctuation, then the longest.
        telling = sorted(self.terms, key=lambda term: (bool(_WORD.fullmatch(term)), -len(term)))
        self._patterns = [_pattern(term) for term in telling]

    def spans(self, text: str, most: int = _MOST_SPANS) -> list[tuple[int, int]]:
        """Where the whole phrase stands, else where the terms do. The best place comes first."""
        for patterns in ([self.phrase] if self.phrase else [], self._patterns):
            found = (match.span() for pattern in patterns for match in pattern.finditer(text))
            if spans := list(islice(found, most)):
                return spans
        return []


@dataclass(frozen=True, slots=True)
class Matches:
    # Each text's id, and its run's.
    texts: list[tuple[int, str]]
    has_more: bool

    @property
    def total(self) -> str:
        number = len(self.texts)
        return f"{'more than ' * self.has_more}{number:,} match{'es' * (number != 1)}"


def search(
    connection: sqlite3.Connection,
    query: str,
    suite: str | None = None,
    kinds: str | None = None,
    at_least: int = 0,
) -> Matches:
    """Texts that hold every term: those with the exact phrase first, then the last ingested."""
    terms = Query(query).terms
    most = max(at_least, _MOST_READ if _literal([" ".join(terms)]) else _MOST_COUNTED)
    with closing(_matches(connection, terms, {"suite": suite, "kinds": kinds})) as matches:
        found = list(islice(matches, most + 1))
    return Matches(found[:most], len(found) > most)


def hits(connection: sqlite3.Connection, query: str, texts: Iterable[tuple[int, str]]) -> list[Hit]:
    asked = Query(query)
    return [_hit(connection.execute(_HIT, (text,)).fetchone(), asked) for text, _ in texts]


def _matches(
    connection: sqlite3.Connection, words: list[str], narrowing: dict[str, str | None]
) -> Generator[tuple[int, str], None, None]:
    seen = set()
    as_phrase = [[" ".join(words)]] if len(words) > 1 else []
    for terms in [*as_phrase, words] if words else ():
        literal = _literal(terms)
        phrases = " ".join(f'"{" ".join(parts)}"' for parts in map(_WORD.findall, terms) if parts)
        sql = _CANDIDATES.format(index="_texts_fts(:phrases)" if phrases else "_texts")
        given = {"phrases": phrases, "is_checked": bool(literal), **narrowing}
        with closing(connection.execute(sql, given)) as candidates:
            for text_id, run, text in candidates:
                if text_id not in seen and all(term.search(text) for term in literal):
                    seen.add(text_id)
                    yield text_id, run


def _literal(terms: list[str]) -> list[re.Pattern[str]]:
    """The index knows words only, so it finds "C" for "C++". Other terms are checked as typed."""
    return [_pattern(term) for term in terms if term and not _WORD.fullmatch(term)]


def _pattern(term: str) -> re.Pattern[str]:
    body = r"\s+".join(map(re.escape, term.split()))
    start = r"(?<![^\W_])" if term[0].isalnum() else ""
    end = r"(?![^\W_])" if term[-1].isalnum() else ""
    return re.compile(start + body + end, re.IGNORECASE)


def _hit(row: Any, query: Query) -> Hit:
    *about, steps, text = row
    # The index ignores accents, so a plain word can be found there and not here.
    ((start, end),) = query.spans(text, 1) or [(0, 0)]
    before = ("…" if start > _CONTEXT else "") + text[max(0, start - _CONTEXT) : start]
    after = text[end : end + _CONTEXT] + ("…" if len(text) > end + _CONTEXT else "")
    snippet = (re.sub(r"\s+", " ", without_colour(p)) for p in (before, text[start:end], after))
    return Hit(*about, *snippet, step=step_at(steps, start) if steps and end else None)  # type: ignore[misc]
