"""A system is what is ranked or compared: a model, a harness and a setup."""

import unicodedata

# What people read for a system that has no name of its own, as when a team tests its one app.
UNNAMED_SYSTEM = "app"


def system_name(model: str, harness: str, setup: str) -> str:
    """Such as "heron-1 (codex, prompt=v3)". The store keeps it in `runs.system`."""
    first, *others = [part for part in (model, harness, setup) if part] or [UNNAMED_SYSTEM]
    return f"{first} ({', '.join(others)})" if others else first


def one_name(name: str) -> str:
    """Names that differ only in Unicode form, as they do between macOS and Linux, are one name."""
    return unicodedata.normalize("NFC", name)
