"""Tells a provider's or a network's failure from the system's own.

The first kind makes a run an error, which stays out of the mean. So a text counts only where it
names the fault: a bare number, a timeout, a long prompt or a filtered reply may be the system's.
"""

import re
from functools import lru_cache

# 400, 404, 413 and 422 mostly follow from what was asked.
_STATUS = r"(?:40[1238]|429|50[0234]|52\d)(?!\w|\.\d)"
_START, _END = r"^\W{0,4}", r"\W{0,4}$"
# For lower-case text, which is searched twice as fast as with IGNORECASE.
_FAULT = re.compile(
    rf"""
      (?: {_START} (?:error\W{{0,4}})? | \b(?:client|server)[ ]error\W{{1,3}} | "code"\W{{1,3}}
        | \b(?:http(?:/[\d.]+)?|status|api|error.?code) (?:[ _]?(?:error|status|code))* \W{{0,4}} )
      {_STATUS} (?! [ ]*(?:[=!<>]|(?:of|tests?|tokens|ms|characters|items|rows)\b) )
    | \b{_STATUS} \W{{1,3}} (?:server|client)[ ]error
    | rate.?limit(?:ed|.?error|.?exceeded|.?reached|s?{_END})
    | (?:exceeded|hit|reached).{{0,30}}rate.limit
    | too.many.requests | throttlingexception | resource.?(?:has.been.)?exhausted
    | quota.?(?:exceeded|exhausted) | (?:exceeded|insufficient).{{0,20}}quota
    | insufficient.(?:credits|balance|system.resource) | credit.balance.is.too.low
    | (?:{_START}|(?:api|model|server|engine|service).{{0,15}})overloaded | overloaded.?error
    | internal.?server.?error | bad.gateway | service.?(?:is.|temporarily.)?unavailable
    | gateway.time.?out | server.had.an.error | upstream.connect.error | {_START}api.error{_END}
    | api(?:connection|timeout)error | \bconnect(?:ion)?.?(?:error|timeout|failed|timed.out)
    | connection.?(?:was.)?(?:refused|reset|aborted|closed) | (?:failed|unable).to.connect
    | could.not.(?:connect|resolve.host) | no.connection | network.?(?:error|is.unreachable)
    | (?:request|\bread(?:.operation)?).?(?:timed.out|timeout)
    | remote.?disconnected | server.disconnected
    | socket.hang.up | fetch.failed | max.retries.exceeded.with.url | getaddrinfo
    | name.or.service.not.known | failure.in.name.resolution | certificate.verify.failed
    | \b(?:econnre(?:fused|set)|etimedout|enotfound|eai_again)\b
    | authentication.?(?:error|failed) | (?:invalid|incorrect|missing|expired|no).(?:x.)?api.?key
    | api.?key.{{0,30}}(?:not.(?:valid|set|found)|invalid|missing|expired|must.be.set)
    | {_START}unauthori[sz]ed
    | unable.to.access.model | (?:\b|_)model.?not.?found | not.a.valid.model.id | no.endpoints.found
    | \bmodel[ ][`'"][\w./:@-]+[`'"][ ](?:not.found|does.not.exist|has.been.decommissioned)
    | \bmodels/[\w.-]+[ ]is.not.found
    """,
    re.VERBOSE | re.MULTILINE,
)
# A failed check may quote anything, as in "expected status 200, got status 500".
_FAILED_CHECK = re.compile(
    r"^(?:E +)?\W{0,4}(?:assert|expected\b|(?:wrong|incorrect) (?:answer|output|result))"
    r"|AssertionError|: expected \W|\bexpected .{1,200}\b(?:got|received)\b"
    r"|no such (?:table|column)",
    re.IGNORECASE | re.MULTILINE,
)
# A message names its fault first, and a traceback last.
_END_CHARACTERS = 1000


def is_provider_error(text: str | None) -> bool:
    """Whether a text tells of a rate limit, an outage, or a bad connection, key or model."""
    if text and len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]} {text[-_END_CHARACTERS:]}"
    return _names_fault(text or "")


@lru_cache(maxsize=1024)
def _names_fault(text: str) -> bool:
    return not _FAILED_CHECK.search(text) and bool(_FAULT.search(text.lower()))
