"""Puts the probe's requests to one profile. None is sent twice: a flaky server is a finding."""

import datetime as dt
import time
from contextlib import suppress
from statistics import median

from benchdb._core.errors import BenchdbError
from benchdb._execute.probe.health import Health, Latency
from benchdb._execute.probe.roles import EMBEDDING_TEXT, LATENCY_QUESTION, LATENCY_TOKENS, ROLES
from benchdb._execute.record.replies import without_thinking
from benchdb._execute.run.answers import EndpointError, Fault, Reply, served_model
from benchdb._execute.run.endpoints import Endpoint, listed_name
from benchdb._execute.run.profiles import Profile

_TIMED_REQUESTS = 3
_ROLE_TOKENS = 1024
_REMEDIES: dict[Fault, str] = {
    "connection": "Start the server, or correct `base_url`.",
    "timeout": "Restart the server, or raise `request_timeout_seconds` if it is only slow.",
    "unauthorized": "Give a valid key, in the variable that `api_key_env` names.",
    "not_found": "Load the model, or correct `model` and `base_url` (often it ends in /v1).",
    "rate_limited": "Wait, or raise the key's quota.",
    "rejected": "Check `base_url`, `provider` and the profile's request settings.",
    "filtered": "Check the settings of the server's content filter.",
    "server_error": "Read the server's log.",
    "garbage": "Check that `base_url` and `provider` name a model server, and not another service.",
    "cut_short": "Read the server's log: it may have crashed or run out of memory.",
}


async def reach(profile: Profile) -> Health:
    """Asks for the list of models. A server may have none and still answer."""
    health = Health(profile=profile, started_at=dt.datetime.now(dt.UTC))
    try:
        health.models = await Endpoint(profile, profile.key()).models()
    except BenchdbError as error:
        health.was_probed = False
        cause, _, remedy = str(error).partition(". ")
        health.fail("key", cause, remedy)
        return health
    except EndpointError as error:
        if error.fault in ("connection", "timeout"):
            _fail(health, "reachable", error)
            return health
    health.is_reachable = True
    return health


async def examine(health: Health) -> None:
    """Stops at the first timeout, so that a hung profile costs just one."""
    profile = health.profile
    endpoint = Endpoint(profile, profile.key())
    try:
        health.latency = await _measure(health, endpoint)
    except EndpointError as error:
        _fail(health, "answers", error)
        return
    health.answers = True
    for role in profile.roles:
        try:
            await _try_role(health, endpoint, role)
        except EndpointError as error:
            health.roles[role] = False
            _fail(health, role, error)
            if error.fault == "timeout":
                return
    health.stack = {**health.stack, **await endpoint.versions()}
    if endpoint.key:
        with suppress(EndpointError):
            await _short_request(Endpoint(profile, None))
            remedy = "Make the server require the key, or drop the key from the profile."
            health.warn("authentication", "the server also answers without the key", remedy)


async def _measure(health: Health, endpoint: Endpoint) -> Latency:
    # The first request loads the model, and is not counted.
    _, *samples = [await _short_request(endpoint) for _ in range(1 + _TIMED_REQUESTS)]
    replies = [reply for _, reply in samples if reply]
    first_tokens = [r.first_token_seconds for r in replies if r.first_token_seconds is not None]
    # A model that thinks in private can spend so few tokens before it says anything.
    if not first_tokens and not all(reply.is_truncated for reply in replies):
        raise EndpointError("garbage", "HTTP 200, but every reply is empty")
    if replies:
        question = {"role": "user", "content": LATENCY_QUESTION}
        health.messages += [question, replies[-1].message()]
        health.stack = served_model(replies)
    seconds = [round(one, 4) for one, _ in samples]
    return Latency(
        round_trip_s=median(seconds),
        first_token_s=round(median(first_tokens), 4) if first_tokens else None,
        samples_s=seconds,
    )


async def _short_request(endpoint: Endpoint) -> tuple[float, Reply | None]:
    profile = endpoint.profile
    if list(profile.roles) == ["embedding"]:
        started = time.monotonic()
        await endpoint.embed(EMBEDDING_TEXT)
        return time.monotonic() - started, None
    question = {"role": "user", "content": LATENCY_QUESTION}
    reply = await endpoint.chat([question], max_tokens=LATENCY_TOKENS)
    return reply.seconds, reply


async def _try_role(health: Health, endpoint: Endpoint, role: str) -> None:
    profile = health.profile
    if role == "embedding":
        vector = await endpoint.embed(EMBEDDING_TEXT)
        found = f"a vector of {len(vector)} numbers"
        health.messages.append({"role": "user", "content": EMBEDDING_TEXT})
        health.messages.append({"role": "assistant", "content": f"[{found}]"})
        is_sized = profile.embedding_dims in (None, len(vector))
        health.roles[role] = is_sized and any(vector)
        if not is_sized:
            remedy = "Correct `embedding_dims`, or serve the model that it was set for."
            health.fail(role, f"{found}, not {profile.embedding_dims}", remedy)
        elif not any(vector):
            health.fail(role, f"{found}, all 0", "Serve a model that makes embeddings.")
    elif role in ROLES:
        question = {"role": "user", "content": ROLES[role].question}
        reply = await endpoint.chat([question], max_tokens=profile.max_tokens or _ROLE_TOKENS)
        health.messages += [question, reply.message()]
        text = without_thinking(reply.text)
        health.roles[role] = ROLES[role].accepts(text)
        if not health.roles[role]:
            cause = f"the reply is not {ROLES[role].wanted}: {' '.join(text.split())[:80]!r}"
            remedy = "Check the model's chat template, or route the role to a stronger model."
            health.fail(role, cause, "Raise `max_tokens`." if reply.is_truncated else remedy)
    else:
        remedy = f"Only these roles are probed: {', '.join(ROLES)}, embedding."
        health.warn(role, "the role has no quality probe", remedy)


def _fail(health: Health, check: str, error: EndpointError) -> None:
    cause = str(error)
    is_unlisted = health.models is not None and not listed_name(health.profile.model, health.models)
    if check == "answers" and is_unlisted:
        cause = f"{health.profile.model} is not listed, and does not answer ({cause})"
    health.fail(check, cause, _REMEDIES[error.fault])
    health.messages.append({"role": "error", "content": cause})
