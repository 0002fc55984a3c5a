"""Warns where a model or judge seems to have two names. Nothing is merged by guessing."""

import json
import re
import sqlite3
from collections import defaultdict

from benchdb._store import sql
from benchdb._store.values import put_rows


def warn_of_spellings(connection: sqlite3.Connection) -> None:
    spellings = defaultdict(list)
    for (model,) in connection.execute(sql.named("spellings.models")):
        spellings[re.sub(r"[\s_-]+", "-", model.strip().casefold())].append(model)
    notices = []
    for models in (models for models in spellings.values() if len(models) > 1):
        first_in: dict[str, str] = {}
        # Lower case sorts last, and is the likelier name to keep.
        for model in reversed(models):
            places = connection.execute(sql.named("spellings.places"), (model,)).fetchall()
            twins = [(first_in.setdefault(suite, model), *place) for suite, *place in places]
            for other, source, path, _ in [twin for twin in twins if twin[0] != model][:1]:
                message = (
                    f"{model} and {other} count as two models. If they are one, add "
                    f"`model_aliases: {json.dumps({model: other})}` to benchdb.yml."
                )
                notices.append(("spelling", source, path, None, "warning", message))
    judges: dict[str, str] = {}
    for judge, source, path in connection.execute(sql.named("spellings.judges")):
        if (other := judges.setdefault(judge.casefold(), judge)) != judge:
            message = f"{judge} and {other} count as two judges. If one, spell them alike."
            notices.append(("spelling", source, path, None, "warning", message))
    put_rows(connection, "_notices", {"topic": "spelling"}, notices)
