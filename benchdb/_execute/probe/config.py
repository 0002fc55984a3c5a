"""The profiles to probe, from benchdb.yml or from an aura.config.json as it stands."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields, fold_key, load_json, load_yaml
from benchdb._execute.probe.roles import ROLES
from benchdb._execute.run.profiles import Profile, load_own_profile, load_profile

# A probe's questions are short, so it need not wait as long as a run does.
_DEFAULT_TIMEOUT_SECONDS = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Config:
    profiles: Mapping[str, Profile]
    # Profiles that are a command and have no endpoint. A probe never runs them.
    commands: Sequence[str]
    # Each role that is routed to a name that no profile has.
    dangling_routes: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Cooldown:
    profile: str
    reason: str | None
    seconds_left: float


def load_config(path: Path) -> Config:
    fields = _load(path)
    is_own = "local_model_profiles" not in fields
    section = fields.section("profiles" if is_own else "local_model_profiles")
    if not section:
        message = "has no profiles. List them under `local_model_profiles` or `profiles`."
        raise InputError(path, message)
    routing = fields.section("local_model_routing")
    routes = {role: name for role in routing if (name := routing.text(role))}
    profiles, commands = {}, []
    for name in section:
        settings = section.section(name)
        if settings.text("provider") == "command":
            commands.append(name)
            continue
        try:
            profile = (load_own_profile if is_own else load_profile)(name, settings)
        except InputError as error:
            raise InputError(path, f"in {name}, {error.message}", error.line) from error
        if settings.number("request_timeout_seconds") is None:
            profile = replace(profile, timeout_seconds=_DEFAULT_TIMEOUT_SECONDS)
        roles = [*profile.roles, *(role for role in routes if routes[role] == name)]
        if profile.embedding_dims or settings.text("model") is None:
            roles.append("embedding")
        profiles[name] = replace(profile, roles=list(dict.fromkeys(map(_role, roles))))
    dangling = {role: name for role, name in routes.items() if name not in list(section)}
    return Config(profiles=profiles, commands=commands, dangling_routes=dangling)


def load_cooldowns(path: Path) -> list[Cooldown]:
    """The profiles that an application is avoiding now."""
    fields = _load(path)
    fields.refuse_later_format()
    cooldowns = []
    for name in (key for key in fields if fold_key(key) != "formatversion"):
        entry = fields.section(name)
        seconds_left = entry.number("remaining_seconds")
        if seconds_left is None:
            until = entry.moment("until")
            if not isinstance(until, dt.datetime) or until.tzinfo is None:
                message = f"{name} has no end. Give `remaining_seconds`, or `until` with its zone."
                raise fields.error(name, message)
            seconds_left = (until - dt.datetime.now(dt.UTC)).total_seconds()
        if seconds_left > 0:
            cooldowns.append(Cooldown(name, entry.text("reason"), round(seconds_left, 1)))
    return cooldowns


def _load(path: Path) -> Fields:
    return load_json(path) if path.suffix.lower() == ".json" else load_yaml(path)


def _role(typed: str) -> str:
    return next(
        (role for role in (*ROLES, "embedding") if fold_key(role) == fold_key(typed)), typed
    )
