"""Why a run failed, with what is particular to that run masked, so that like failures share one.

Template miners such as Drain learn their masks from the lines seen so far. A cause would then
change with the order of ingest, and `undefined variable: show` would merge with `... print`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from benchdb._core.records import Run

WRONG_ANSWER = "wrong answer"
UNEXPLAINED_ERROR = "error with no message"
MASK = "…"
_LONGEST_CAUSE = 120
_LONGEST_LINE = 600
# Further into an outcome, a limit is only mentioned.
_OPENING = 50
# A fault is reported near the start or the end of an output.
_ENDS_READ = 4000
_PLACE = "\0"

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")
_EXCEPTION = re.compile(r"(?:E {2,})?(?:\w+\.)*([A-Z]\w*(?:Error|Exception|Interrupt|Exit)\b.*)")
_NO_MESSAGE = re.compile(
    r'at |File "|Traceback |warning|\W*$|exit code:? \d+$|\S+[$#] ', re.IGNORECASE
)
_NAMES_A_FAULT = re.compile(
    r"error\b|exception\b|\b(?:fatal|panic|assert|fail(?:ed|ure)\b|denied|not found|no such|"
    r"cannot|undefined|invalid|unable to|timed out|timeout|expected )"
)
# A judge's prose differs on every run, so only what a program wrote counts as a message.
_OPENS_A_MESSAGE = re.compile(
    r"^(?:\A\W*(?:assert|expect(?:ed\b|\()|fail(?:ed|ure)\b)|"
    r"(?:\S{1,200} +)?[\w.]{0,80}(?:error|exception|panic|fatal)(?:[:\[]|$)|E {2,}\w|FAILED )",
    re.IGNORECASE | re.MULTILINE,
)
# Every branch starts with a letter, so that the search skips all other places.
_LIMITS = re.compile(
    r"time[ds]?[ _-]?out|time[ _]limit|deadline exceeded|length(?<=^length)$|"
    r"max[ _](?:output[ _])?tokens|token[ _]limit|context[ _](?:length|window)"
)
_BARE_VERDICT = re.compile(
    r"(?:fail|pass|(?:un|not )?resolv|logic error|wrong|incorrect|false|partial|error|no)\w*\W*$",
    re.IGNORECASE,
)
# A harness may put its own complaint where the answer would be.
_ERROR_AS_ANSWER = re.compile(r"(?:[A-Z]{5,12}|\w{0,40}(?:Error|Exception)): ")
_REFUSAL = re.compile(
    r"\W*(?:(?:I.m |I am )?sorry|I apologi[sz]e|unfortunately|as an AI[\w ]*)?[,.!]? ?(?:but )?"
    r"I(?: can.?t| cannot| won.t| will not|(?:.m| am) (?:not able|unable) to) "
    r"(?:help|assist|provide|comply|answer|do that|fulfil)",
    re.IGNORECASE,
)

_QUOTED = re.compile(r"""(['"`“‘])(?<!\w.)(.*?)(?:\1|[”’])(?!\w)|\{.*\}""")
# A quoted name after one of these is the fault itself, as in "No module named 'yaml'".
_BEFORE_A_NAME = re.compile(
    r"(?:named?|attribute|variable|module|function|method|argument|command|property|field|"
    r"identifier|symbol|type|KeyError:?) $"
)
_ADDRESS = re.compile(r"""([(\[<]*)(?:\S*[/\\]\S*?[\w*]|\S+?\.[a-z]{1,4}(?::\d+)+)(\W*)$""")
_NUMBERED = re.compile(r"(\W*)(.*?)(\W*)$")
# Such as TS2304, E0425, float64, utf-8 and sha256.
_CODE = re.compile(r"[A-Z]{1,2}\d{3,4}|[A-Za-z][a-z]{2,}-?\d{1,3}[A-Za-z]*|UTF-\d+|\w*Error")
_STATUSES = frozenset(
    map(str, (*range(400, 405), 408, 409, 413, 422, 429, 500, 502, 503, 504, 529))
)
_THREE_DIGITS = re.compile(r"\d\d\d")
_OTHER_NUMBER = re.compile(
    r"((?:status|code|http|error)\W{1,3}\d{3}\b|^\d{3} (?=[a-z]))|\b\d{3}\b", re.IGNORECASE
)
_SECOND_DIAGNOSTIC = re.compile(r" [A-Z_]{6,} at \0.*")
_WRAPPER = re.compile(r"^(?:(\w+(?:Error|Exception): )?.*(?:\0|\(\w+ …|^…| …(?=:))[)\]]*: +\[?)?")
_TRAILING_PLACE = re.compile(r"(?: (?:at|in|on) \0\W*| \((?:\0|[\w ]*line …)\W*| at line …)+$")
_GENERIC_LABEL = re.compile(r"^(?:(?:error|fatal|failed|exception)\s*:\s*)+", re.IGNORECASE)
_RUN_OF_MASKS = re.compile(r"…(?:[ ,]+…)+")


def fault_of(run: Run) -> str | None:
    """The best evidence of what went wrong. The store decides whether the run failed at all."""
    if run.status == "pending" or (run.points is not None and run.points == run.max_points):
        return None
    stated = _stated_fault(run.outcome, run.reason, is_error=run.status == "error")
    return stated or next(filter(None, _evidence(run)), None)


def _evidence(run: Run) -> Iterator[str | None]:
    yield from (cause_in(step.text) for step in reversed(run.steps) if step.kind == "error")
    replies = (step.text for step in reversed(run.steps) if step.kind == "assistant")
    yield _fault_of_answer(next(replies, None) if run.answer is None else run.answer)
    missed = [
        row
        for row in run.criteria
        if row.points is not None and row.max_points and row.points < row.max_points
    ]
    yield from (_message(row.evidence) for row in missed if row.kind != "judged")
    rubric = [row for row in missed if row.kind in ("machine", "judged")]
    if rubric and len(run.criteria) > 1:
        worst = max(rubric, key=lambda row: (row.max_points or 0) - (row.points or 0))
        yield _shortened(f"missed criterion: {worst.description or worst.name}")
    for step in run.steps:
        if step.kind == "tool_result" and step.is_error:
            yield _shortened(f"{step.tool or 'a tool'} failed: {cause_in(step.text) or MASK}")
    yield _named_outcome(run.outcome)


def _stated_fault(outcome: str | None, reason: str | None, *, is_error: bool) -> str | None:
    opening = "" if is_error else (outcome or "")[:_OPENING].lower()
    if opening and (limit := _LIMITS.search(opening)) and "assert" not in opening:
        return (
            "timed out" if limit[0].startswith(("time", "deadline")) else "reached the token limit"
        )
    if outcome and (is_error or " " in outcome) and not _BARE_VERDICT.match(outcome):
        return cause_in(outcome)
    return cause_in(reason) if reason and is_error else _message(reason)


def _message(text: str | None) -> str | None:
    is_message = text and _OPENS_A_MESSAGE.search(
        f"{text[:_ENDS_READ]}\n{text[_ENDS_READ:][-_ENDS_READ:]}"
    )
    return cause_in(text) if text and is_message else None


def _named_outcome(outcome: str | None) -> str | None:
    """A tool's own category, such as compile_error, unless it only repeats the verdict."""
    words = (outcome or "").replace("_", " ")
    return None if _BARE_VERDICT.match(words) else cause_in(words)


def _fault_of_answer(answer: str | None) -> str | None:
    if answer is None:
        return None
    if not answer or answer.isspace():
        return "empty answer"
    if _ERROR_AS_ANSWER.match(answer) and _NAMES_A_FAULT.search(answer[:_LONGEST_CAUSE].lower()):
        return cause_in(answer)
    return "refused to answer" if _REFUSAL.match(answer) else None


def cause_in(output: str) -> str | None:
    """The line of a program's output that says what went wrong, masked."""
    line = output if output.isprintable() else _telling_line(output)
    line = line[:_LONGEST_LINE]
    if "'" in line or '"' in line or "`" in line or "{" in line or not line.isascii():
        line = _QUOTED.sub(_masked_quote, line)
    return _sentence(" ".join([w if w.isalpha() else _masked_word(w) for w in line.split()]))


def _telling_line(output: str) -> str:
    """A traceback ends with its cause, and a compiler starts with it."""
    if len(output) > 2 * _ENDS_READ:
        output = f"{output[:_ENDS_READ]}\n{output[-_ENDS_READ:]}"
    lines = output.splitlines()
    for line in reversed(lines):
        if exception := _EXCEPTION.match(line if line.isprintable() else _COLOUR.sub("", line)):
            return exception[1]
    lines = [_COLOUR.sub("", line).strip() for line in lines]
    lines = [line for line in lines if not _NO_MESSAGE.match(line)]
    faults = (line for line in lines if _NAMES_A_FAULT.search(line.lower()))
    return next(faults, lines[0] if lines else "")


def _masked_quote(quote: re.Match[str]) -> str:
    before = quote.string[max(quote.start() - 12, 0) : quote.start()]
    is_name = quote[2] and quote[2].replace(".", "_").isidentifier()
    return quote[0] if is_name and _BEFORE_A_NAME.search(before) else MASK


@lru_cache(maxsize=4096)
def _masked_word(word: str) -> str:
    if word.isdigit():
        return word if word in _STATUSES else MASK
    if address := _ADDRESS.match(word):
        return f"{address[1]}{_PLACE}{address[2]}"
    parts = _NUMBERED.match(word)
    assert parts
    before, core, after = parts.groups()
    if not any(map(str.isdigit, core)) or core in _STATUSES or _CODE.fullmatch(core):
        return word
    return f"{before.rstrip('-+$#')}{MASK}{after.lstrip('%')}"


@lru_cache(maxsize=4096)
def _sentence(text: str) -> str | None:
    """Of a chain such as "loading X: parsing Y: bad token", what follows the last place."""
    if _THREE_DIGITS.search(text):
        text = _OTHER_NUMBER.sub(lambda number: number[1] or MASK, text)
    if _PLACE in text or "line" in text:
        text = _TRAILING_PLACE.sub("", _SECOND_DIAGNOSTIC.sub("", text))
    if ":" in text:
        inner = _WRAPPER.sub(lambda wrapper: wrapper[1] or "", text, count=1)
        text = _GENERIC_LABEL.sub("", inner if len(inner.split()) > 1 else text)
    text = _RUN_OF_MASKS.sub(MASK, text.replace(_PLACE, MASK)).lstrip(" .:-")
    if text.endswith((".", ":")) and text[-2] != " ":
        text = text[:-1]
    return _shortened(text) if any(map(str.isalpha, text)) else None


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    if len(text) <= _LONGEST_CAUSE:
        return text
    return f"{text[:_LONGEST_CAUSE].rsplit(' ', 1)[0]} {MASK}"
