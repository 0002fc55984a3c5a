"""A model on a server: from benchdb.yml, or from an application's own config."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import httpx

from benchdb._cards.hashes import fingerprint
from benchdb._core.errors import BenchdbError
from benchdb._core.prices import PRICE_KEYS, Price, read_price
from benchdb._core.reading.fields import Fields, fold_key
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.settings import Settings
from benchdb._execute.record.prompts import system_prompts

PROVIDERS = {fold_key(name): name for name in ("openai_compatible", "openai_responses", "ollama")}
# What the vendors' own clients allow, as a reasoning model may think for minutes.
_DEFAULT_TIMEOUT_SECONDS = 600
_KEYS = (
    "provider",
    "base_url",
    "model",
    "api_key_env",
    "system",
    "temperature",
    "max_tokens",
    "max_completion_tokens",
    "extra_body",
    "request_timeout_seconds",
    "retries",
    *PRICE_KEYS,
    "roles",
    "embedding_model",
    "embedding_dims",
    "fallback_profiles",
    "cooldown_seconds",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    name: str
    provider: str
    # With no final slash, and no query.
    base_url: str
    # Azure's addresses carry one.
    api_version: str | None = None
    model: str
    api_key_env: str | None = None
    # Only an application's own config may hold one.
    api_key: str | None = field(default=None, repr=False)
    # System prompts, by the names of their setups.
    systems: Mapping[str, str] = field(default_factory=dict)
    temperature: float | None = None
    max_tokens: int | None = None
    # What the server calls max_tokens.
    limit_name: str = "max_tokens"
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    timeout_seconds: float = _DEFAULT_TIMEOUT_SECONDS
    retries: int = 3
    price: Price | None = None
    roles: Sequence[str] = ()
    embedding_model: str | None = None
    embedding_dims: int | None = None
    fallbacks: Sequence[str] = ()

    @property
    def harness(self) -> str:
        return self.provider.replace("_", "-")

    def key(self) -> str | None:
        key = os.environ.get(self.api_key_env, "").strip() if self.api_key_env else self.api_key
        if self.api_key_env and not key:
            raise BenchdbError(f"{self.api_key_env} is not set. Export the key for {self.name}.")
        if key and not (key.isascii() and key.isprintable()):
            raise BenchdbError(f"The key for {self.name} is not one line of ASCII. Copy it again.")
        return key

    def with_model(self, model: str) -> "Profile":
        """The price is that of the profile's own model."""
        return self if model == self.model else replace(self, model=model, price=None)

    def request_settings(self) -> dict[str, str]:
        """Stack entries, so that a row which mixes them says so."""
        settings = {"temperature": self.temperature, "max_tokens": self.max_tokens}
        stack = {name: f"{value:g}" for name, value in settings.items() if value is not None}
        if self.extra_body:
            stack["extra_body"] = fingerprint(json.dumps(self.extra_body, sort_keys=True))
        return stack

    def cost_usd(
        self, tokens_in: int | None, tokens_out: int | None, tokens_cached: int | None = None
    ) -> float | None:
        if self.price is None or tokens_in is None or tokens_out is None:
            return None
        return self.price.cost_usd(tokens_in, tokens_cached, tokens_out)


def find_profile(settings: Settings, name: str) -> Profile:
    section = settings.fields.section("profiles")
    for typed in sorted(section, key=lambda typed: typed != name):
        if fold_key(typed) == fold_key(name):
            return load_own_profile(typed, section.section(typed))
    remedy = f"Choose one of: {', '.join(section)}." if section else "Add it to benchdb.yml."
    raise BenchdbError(f"There is no profile called {name} under `profiles`. {remedy}")


def load_own_profile(name: str, fields: Fields) -> Profile:
    """A profile of benchdb.yml, which is committed and so holds no key."""
    if "api_key" in fields:
        message = "a key does not belong in a file. Name its variable as `api_key_env` instead."
        raise fields.error("api_key", message)
    refuse_unknown_keys(fields, _KEYS)
    return replace(load_profile(name, fields), systems=system_prompts(fields))


def load_profile(name: str, fields: Fields) -> Profile:
    provider = fields.text("provider") or "openai_compatible"
    if fold_key(provider) not in PROVIDERS:
        message = (
            f"`provider: {provider}` is unknown. Choose from: {', '.join(PROVIDERS.values())}."
        )
        raise fields.error("provider", message)
    variable = fields.text("api_key_env")
    if variable and not (variable.isidentifier() and variable.isupper()):
        message = "`api_key_env` must name a variable in capitals, such as OPENAI_API_KEY."
        raise fields.error("api_key_env", message)
    limit_name = "max_completion_tokens" if "max_completion_tokens" in fields else "max_tokens"
    retries = fields.integer("retries")
    if retries is not None and not 0 <= retries <= 10:
        raise fields.error("retries", "`retries` must be from 0 to 10. Correct it.")
    for key in (limit_name, "embedding_dims"):
        fields.positive(key, 1)
    model = fields.required_text("model", "embedding_model")
    base_url, api_version = _address(fields)
    return Profile(
        name=name,
        provider=PROVIDERS[fold_key(provider)],
        base_url=base_url,
        api_version=api_version,
        model=model,
        api_key_env=variable,
        api_key=fields.text("api_key"),
        temperature=fields.number("temperature"),
        max_tokens=fields.integer(limit_name),
        limit_name=limit_name,
        extra_body=fields.section("extra_body").to_data(as_typed=False),
        timeout_seconds=fields.positive("request_timeout_seconds", _DEFAULT_TIMEOUT_SECONDS),
        retries=3 if retries is None else retries,
        price=_price(fields, model),
        roles=fields.names("roles"),
        embedding_model=fields.text("embedding_model"),
        embedding_dims=fields.integer("embedding_dims"),
        fallbacks=fields.names("fallback_profiles") or fields.names("fallback_profile"),
    )


def _address(fields: Fields) -> tuple[str, str | None]:
    typed = fields.required_text("base_url").rstrip("/")
    try:
        url = httpx.URL(typed)
        is_valid = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        is_valid = False
    if not is_valid:
        message = "`base_url` is no web address. Write one such as http://localhost:8080/v1."
        raise fields.error("base_url", message)
    if url.userinfo or url.fragment or set(url.params) - {"api-version"}:
        message = (
            "`base_url` may hold no password, and no query but api-version. "
            "Give a key through `api_key_env`."
        )
        raise fields.error("base_url", message)
    # Azure's portal shows the address of the request itself, and people paste that.
    base = typed.partition("?")[0].rstrip("/").removesuffix("/chat/completions")
    if fold_key(fields.text("provider") or "") == fold_key("openai_responses"):
        base = base.removesuffix("/responses")
    return base, url.params.get("api-version")


def _price(fields: Fields, model: str) -> Price | None:
    if all(fields.dollars(key) is None for key in PRICE_KEYS):
        return None
    return read_price(fields, model, "Set `input_usd_per_million` and `output_usd_per_million`.")
