"""Which card, model and day a run folder stands for."""

import datetime as dt
import os
from functools import lru_cache
from typing import Any

from benchdb._cards.project import Project
from benchdb._core.reading.fields import Fields, fold_key
from benchdb._core.reading.values import day_of
from benchdb._core.records import Problem
from benchdb._core.settings import Settings
from benchdb._formats.native.folder import DATED_NAME
from benchdb._formats.weights import model_name, without_weights

_MODEL_ARGUMENTS = ("model_args", "model_arguments")


def card_of(meta: Fields, project: Project, problems: list[Problem]) -> str:
    """As its card spells it, where meta.yaml differs only in case, hyphens or underscores."""
    *above, card_folder, _, _ = meta.path.rsplit(os.sep, 4)
    typed = meta.text("benchmark", "card") or (
        card_folder if above[-1:] == ["runs"] else meta.required_text("benchmark")
    )
    card = project.card_id(typed)
    if card != card_folder and card_folder in project.card_ids:
        message = (
            f"names the card {card}, which counts, but lies in the folder of {card_folder}. "
            "Correct `benchmark`, or move the run."
        )
        problems.append(Problem.warning(meta.path, message, meta.line("benchmark")))
    return card


def model_of(meta: Fields, settings: Settings) -> str:
    """With whatever picks its weights, given beside `model` or under `model_args`."""
    model = meta.required_text("model")
    keys = _keys_about_weights(tuple(meta))
    if not keys:
        return model
    arguments: dict[str, Any] = {}
    data = meta.to_data()
    for key in keys:
        value = data[key]
        if isinstance(value, str) and "=" in value:
            pairs = (pair.partition("=") for pair in value.split(","))
            arguments |= {name.strip(): text.strip() for name, _, text in pairs}
        else:
            arguments[key] = value
    return model_name(model, arguments, settings)


@lru_cache(maxsize=256)
def _keys_about_weights(keys: tuple[str, ...]) -> tuple[str, ...]:
    others = without_weights(dict.fromkeys(keys))
    sections = set(map(fold_key, _MODEL_ARGUMENTS))
    # Beside a score, a delta is a difference of scores.
    return tuple(k for k in keys if (k not in others and k != "delta") or fold_key(k) in sections)


def date_of(
    meta: Fields, started_at: dt.datetime | None, folder_name: str, problems: list[Problem]
) -> dt.date | None:
    typed = meta.date("date", "started_at")
    named = _day_in(folder_name[:10]) if DATED_NAME.match(folder_name) else None
    date = day_of(started_at) if started_at and started_at.tzinfo else typed or named
    for other, source in ((named, "its folder's name"), (typed, "`date`")):
        # Time zones account for one day.
        if date and other and abs((date - other).days) > 1:
            message = f"is dated {date}, which counts, but {source} says {other}. Correct one."
            problems.append(Problem.warning(meta.path, message, meta.line("date")))
            break
    return date


@lru_cache(maxsize=1024)
def _day_in(text: str) -> dt.date | None:
    try:
        return dt.date.fromisoformat(text)
    except ValueError:
        return None
