"""Full-text search over transcripts, evidence and notes. No character of a query is syntax."""

import re
import sqlite3
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

from benchdb._store.transcripts import step_at

_TERM = re.compile(r'"([^"]+)"|(\S+)')
_WORD = re.compile(r"[^\W_]+")
_CONTEXT = 90
_MOST_SPANS = 100
_CANDIDATES = """
    select texts.id, runs.run, suite, card, model, date, score, texts.kind, texts.steps, texts.text
    from {index} as found
    cross join _texts as texts on texts.id = found.rowid
    cross join runs on runs.run = texts.run
    cross join card_versions on card_versions.id = runs.card_version_id
    cross join cards on cards.id = card_versions.card_id
    where (:suite is null or suite = :suite) and instr(:kinds, texts.kind)
    order by found.rowid desc
"""


@dataclass(frozen=True, slots=True)
class Hit:
    run: str
    suite: str
    card: str
    model: str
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


def search(
    connection: sqlite3.Connection,
    query: str,
    *,
    suite: str | None = None,
    kinds: tuple[str, ...] = ("transcript", "evidence", "notes"),
    limit: int = 50,
    offset: int = 0,
) -> list[Hit]:
    """Texts that hold every term: those with the exact phrase first, then the last ingested."""
    asked = Query(query)
    narrowing = {"suite": suite, "kinds": " ".join(kinds)}
    with closing(_matches(connection, asked, narrowing)) as matches:
        return [_hit(row, asked) for row in islice(matches, offset, offset + limit)]


def _matches(
    connection: sqlite3.Connection, query: Query, narrowing: dict[str, str | None]
) -> Generator[Any, None, None]:
    seen = set()
    as_phrase = [[" ".join(query.terms)]] if len(query.terms) > 1 else []
    for terms in [*as_phrase, query.terms] if query.terms else ():
        # The index knows words only, so it finds "C" for "C++". Other terms are checked as typed.
        literal = [_pattern(term) for term in terms if not _WORD.fullmatch(term)]
        phrases = " ".join(f'"{" ".join(words)}"' for words in map(_WORD.findall, terms) if words)
        sql = _CANDIDATES.format(index="_texts_fts(:phrases)" if phrases else "_texts")
        with closing(connection.execute(sql, {"phrases": phrases, **narrowing})) as candidates:
            for text_id, *row in candidates:
                if text_id not in seen and all(term.search(row[-1]) for term in literal):
                    seen.add(text_id)
                    yield row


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
    snippet = (re.sub(r"\s+", " ", part) for part in (before, text[start:end], after))
    return Hit(*about, *snippet, step=step_at(steps, start) if steps and end else None)  # type: ignore[misc]
