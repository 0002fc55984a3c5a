"""Full-text search over transcripts, evidence and notes. No character of a query is syntax."""

import re
import sqlite3
from dataclasses import dataclass
from itertools import islice

_TERM = re.compile(r'"([^"]+)"|(\S+)')
_WORD = re.compile(r"[^\W_]+")
_CONTEXT = 90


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


def search(
    connection: sqlite3.Connection,
    query: str,
    *,
    suite: str | None = None,
    kinds: tuple[str, ...] = ("transcript", "evidence", "notes"),
    limit: int = 50,
    offset: int = 0,
) -> list[Hit]:
    """Texts that hold every term, last ingested first. Double quotes make a phrase one term."""
    terms = [
        phrase.strip() or word.strip('"') or word
        for phrase, word in _TERM.findall(query.replace("\0", " "))
    ]
    terms = [term for term in terms if term]
    if not terms:
        return []
    # The index knows words only, so it finds "C" for "C++". Terms with more are checked as typed.
    literal = [_pattern(term) for term in terms if not _WORD.fullmatch(term)]
    first = literal[0] if literal else _pattern(terms[0])
    phrases = " ".join(f'"{" ".join(words)}"' for words in map(_WORD.findall, terms) if words)
    candidates = connection.execute(
        f"""
        select runs.run, suite, card, model, date, score, texts.kind, texts.text
        from {"_texts_fts(:phrases)" if phrases else "_texts"} as found
        cross join _texts as texts on texts.id = found.rowid
        cross join runs on runs.run = texts.run
        cross join card_versions on card_versions.id = runs.card_version_id
        cross join cards on cards.id = card_versions.card_id
        where (:suite is null or suite = :suite) and instr(:kinds, texts.kind)
        order by found.rowid desc
        """,
        {"phrases": phrases, "suite": suite, "kinds": " ".join(kinds)},
    )
    found = (row for row in candidates if all(term.search(row[-1]) for term in literal))
    hits = [
        Hit(*row[:-1], *_snippet(row[-1], first))  # type: ignore[call-arg]
        for row in islice(found, offset, offset + limit)
    ]
    candidates.close()
    return hits


def _pattern(term: str) -> re.Pattern[str]:
    body = r"\s+".join(map(re.escape, term.split()))
    start = r"(?<![^\W_])" if term[0].isalnum() else ""
    end = r"(?![^\W_])" if term[-1].isalnum() else ""
    return re.compile(start + body + end, re.IGNORECASE)


def _snippet(text: str, term: re.Pattern[str]) -> tuple[str, str, str]:
    # The index ignores accents, so a plain word can be found there and not here.
    start, end = found.span() if (found := term.search(text)) else (0, 0)
    before = ("…" if start > _CONTEXT else "") + text[max(0, start - _CONTEXT) : start]
    after = text[end : end + _CONTEXT] + ("…" if len(text) > end + _CONTEXT else "")
    before, match, after = (re.sub(r"\s+", " ", part) for part in (before, text[start:end], after))
    return before, match, after
