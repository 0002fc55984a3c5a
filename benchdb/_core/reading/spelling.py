"""Keys that were probably meant as others."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

from benchdb._core.reading.fields import Fields, fold_key


@lru_cache(maxsize=256)
def near_misses(typed: tuple[str, ...], known: tuple[str, ...]) -> dict[str, str]:
    """From each typed key that is nearly a known one, which is absent, to that one."""
    present = set(map(fold_key, typed))
    spellings = {fold_key(key): key for key in known}
    absent = sorted(spellings.keys() - present)
    near = {
        key: get_close_matches(fold_key(key), absent, n=1, cutoff=0.8)
        for key in typed
        if fold_key(key) not in spellings
    }
    return {key: spellings[meant[0]] for key, meant in near.items() if meant}


def refuse_unknown_keys(fields: Fields, known: Sequence[str]) -> None:
    """A misspelt setting would otherwise leave its default in force without a word."""
    folded = set(map(fold_key, known))
    for key in fields:
        if fold_key(key) not in folded:
            remedy = f"Use only: {', '.join(known)}."
            if key.isdigit():
                remedy = "Between { and }, a comma ends a value. Write numbers as 1.5 or 1500."
            raise fields.error(key, f"`{key}` is no setting here. {remedy}")
