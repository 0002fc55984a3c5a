"""Warns where a model or judge seems to have two names. Nothing is merged by guessing."""

import json
import re
import sqlite3
from collections.abc import Iterator

from benchdb._analysis import sql


def spelling_warnings(connection: sqlite3.Connection) -> Iterator[tuple[str, str, str]]:
    """Each with a source and a path."""
    first_in: dict[tuple[str, str], str] = {}
    warned = set()
    for suite, model in connection.execute(sql.named("cautions/spellings.models")):
        key = suite, re.sub(r"[\s_-]+", "-", model.strip().casefold())
        if (other := first_in.setdefault(key, model)) != model and model not in warned:
            warned.add(model)
            place = connection.execute(sql.named("cautions/spellings.place"), (suite, model))
            source, path, _ = place.fetchone()
            message = (
                f"{model} and {other} count as two models. If they are one, add "
                f"`model_aliases: {json.dumps({model: other})}` to benchdb.yml."
            )
            yield source, path, message
    judges: dict[str, str] = {}
    for judge, source, path in connection.execute(sql.named("cautions/spellings.judges")):
        if (other := judges.setdefault(judge.casefold(), judge)) != judge:
            yield (
                source,
                path,
                f"{judge} and {other} count as two judges. If one, spell them alike.",
            )
