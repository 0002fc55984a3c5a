"""Tells a credential by its shape, by where it stands, or by the name of its field."""

import json
import re
import string
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

REDACTED = "[redacted]"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ALWAYS_SECRET = frozenset(
    {"apikey", "credential", "credentials", "passphrase", "passwd", "password", "secret", "secrets"}
)
_SECRET_AS_LAST_WORD = frozenset(
    {"auth", "authorization", "bearer", "cookie", "cookies", "headers", "key", "keys", "pat"}
    | {"pwd", "token"}
)
# These make a key or token the name of a field, or a piece of text.
_HARMLESS_BEFORE = frozenset(
    {"answer", "bos", "eos", "input", "label", "output", "pad", "prompt", "question", "reward"}
    | {"score", "sort", "stop", "target", "text"}
)

# What follows one of these words is a credential, whatever its shape. The patterns see lower-case
# text, and each starts with a literal, which keeps megabytes of text quick.
_SET_TO = rb"""\\?["']?[ \t]?(?:=>?|:)[ \t]?\\?["']?"""
_LONG = rb"((?=[\w.~+/=%-]{0,80}\d)(?![\d.]+\b|[./~])[\w.~+/=%-]{16,})"
_ANY = rb"""=\\?["']?([\w.~+/%-]{8,}+=*+)(?![(\[])"""
_BY_PLACE = [
    re.compile(pattern)
    for pattern in (
        rb"""://([^\s/@:"]*+:[^\s/"]{1,200}|[\w-]{20,}+)@""",
        rb"bearer ([\w.~+/=-]{16,})",
        rb"authorization%s(?:basic|token|key) ([\w.~+/=-]{8,})" % _SET_TO,
        rb"key(?:(?<=apikey)|(?<=api[ _-]key))[a-z ]{0,20}(?:%s| )%s" % (_SET_TO, _LONG),
        rb"key(?:(?<=access.key)|(?<=secret.key)|(?<=accountkey)|(?<=tion.key))" + _SET_TO + _LONG,
        rb"key(?:(?<=[?&]key)|(?<=api[_-]key))" + _ANY,
        rb"token" + _SET_TO + _LONG,
        rb"token(?:(?<=[?&]token)|(?<=ss_token)|(?<=th_token))" + _ANY,
        rb"secret" + _SET_TO + _LONG,
        rb"sig(?:(?<=[?&]sig)|(?<=-sig)nature)" + _ANY,
        # Not a variable, a call or a placeholder, and after a colon not a word of a sentence.
        rb"""passw(?:or)?d(?:\\?["']? ?[=:] ?\\?["']|=|: ?(?=[^\s"']{0,40}\d))"""
        rb"""(?![a-z_.]{0,30}pass[a-z_]{0,30}\b|none\b|null\b|true\b|false\b|[$<{*%])"""
        rb"""([^\s"'\\&,;()\[\]]{4,}+)(?![(\[])""",
        rb"""--(?:password|passwd|token|secret) ["']?(?![$<{*%-])([^\s"'\\]{4,}+)""",
        rb"""curl [^\n]{0,200}?(?<= )(?:-u|--user) ?["']?([^\s:"']{1,80}+:(?!\$)[^\s"'\\]+)""",
        rb"cookie%s([\w.-]+=[^\s\"'\\;]{8,}(?:; ?[\w.-]+=[^\s\"'\\;]*)*)" % _SET_TO,
        rb"private key-----((?:[\s\w+/=:,]|\\[nr]|-(?!-)){40,})",
    )
]
_VARIABLE = re.compile(
    rb"=(?:(?<=KEY=)|(?<=TOKEN=)|(?<=SECRET=)|(?<=PASSWORD=))([\"']?[\w.~+/=%-]{8,}[\"']?)"
)
# The rule set knows each issuer's exact length and checksum. A key that was cut short, or is of a
# newer length, is still told by these prefixes.
_BY_PREFIX = re.compile(
    rb"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:"
    rb"(?:sk-|[sr]k_(?:live_|test_)?|gh[pousr]_|github_pat_|glpat-|hf_|gsk_|xai-|pplx-|r8_|nvapi-"
    rb"|lsv2_|tgp_|npm_|pypi-|xox[a-z]-|xapp-|AIza|ya29\.|SG\.[\w-]{16,80}\.)"
    rb"(?=[\w-]{0,80}?(?:[A-Za-z0-9]{16}|[a-z][A-Z]\d|\d[A-Z][a-z]))[\w-]{20,}"
    rb"|A[KS]IA[A-Z0-9]{16}\b|(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*"
    rb"|hooks\.slack\.com/services/[\w/]{20,})"
)
_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_MASK = bytes(ord("a" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_LONG_WORD = re.compile(b"a" * 20 + b"+")
# Letters mixed with digits, other than a bare hash.
_RANDOM = re.compile(
    rb"(?<![A-Za-z0-9])(?=[A-Za-z]*+\d)(?![0-9a-f]++\b)[A-Za-z0-9]{20}|[_-][0-9a-f]{32}"
)
_HASH = re.compile(r"[0-9a-fA-F-]+")
# How far around a long word the rest of a key, or its issuer's name, may stand.
_REACH = 60


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The lower-case words of api_key, apiKey or X-Api-Key."""
    return tuple(word.lower() for word in _WORD.findall(name))


def is_credential(name: str, value: Any) -> bool:
    words = name_words(name)
    if not words or value is None or isinstance(value, bool) or value in ("", [], {}):
        return False
    if _ALWAYS_SECRET.intersection(words):
        return True
    is_harmless = isinstance(value, int | float) or _HARMLESS_BEFORE.intersection(words[-2:-1])
    return words[-1] in _SECRET_AS_LAST_WORD and not is_harmless


def holds_credential(text: str) -> bool:
    return next(_spans(text), None) is not None


def without_credentials(text: str) -> str:
    parts: list[str] = []
    kept_from = 0
    for start, end in sorted(_spans(text)):
        if start >= kept_from:
            parts += (text[kept_from:start], REDACTED)
        kept_from = max(kept_from, end)
    return "".join(parts) + text[kept_from:]


def secret_spellings(secrets: Collection[str]) -> list[str]:
    """As they are and as JSON escapes them. Longest first, since one may hold another."""
    spellings = set(secrets)
    for is_ascii in (True, False):
        spellings |= {json.dumps(secret, ensure_ascii=is_ascii)[1:-1] for secret in secrets}
    return sorted(spellings, key=lambda secret: (-len(secret), secret))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    # One byte for each character, so that positions carry over.
    flat = text.encode("ascii", "replace")
    if b"=" in flat or b":" in flat or b" " in flat:
        lowered = flat.lower()
        for pattern in _BY_PLACE:
            if pattern.search(lowered):
                yield from (found.span(1) for found in pattern.finditer(lowered))
        yield from (found.span(1) for found in _VARIABLE.finditer(flat))
    for word in _LONG_WORD.finditer(flat.translate(_MASK)):
        start, end = word.span()
        if _is_plain(flat[start:end]):
            continue
        offset = max(0, start - _REACH)
        around = flat[offset : end + _REACH]
        known = [found.span() for found in _BY_PREFIX.finditer(around)]
        yield from ((offset + first, offset + last) for first, last in known)
        is_known = any(first <= start - offset < last for first, last in known)
        if not is_known and _RANDOM.search(flat, start, end):
            for finding in _rule_set().scan(around):
                if finding.visible and not _HASH.fullmatch(finding.secret):
                    place = finding.location
                    yield offset + place["start_offset"], offset + place["end_offset"]


@lru_cache(maxsize=4096)
def _is_plain(word: bytes) -> bool:
    """Short lower-case parts, as in a model's or a test's name, or a hash."""
    parts = word.replace(b"_", b"-").split(b"-")
    return not word.translate(None, b"0123456789abcdef") or (
        word.islower() and max(map(len, parts)) < 16
    )


@cache
def _rule_set() -> "Scanner":
    """Kingfisher's, offline. It takes longer to load than a small ingest, so it waits for need."""
    from kingfisher_sdk import Scanner

    return Scanner(base64=False)
