"""Damages sound files at random, and reads them with nothing to catch a crash."""

import copy
import json
import math

from benchdb._core.errors import InputError
from benchdb._core.folders import Scope, list_folder
from benchdb._core.records import ReportedFigure, Run
from benchdb._core.settings import Settings
from benchdb._formats import harbor, inspect

ODD_VALUES = [
    *(None, True, 0, -1, 7, 0.5, 10**30, 10**400, 1e308, math.nan, math.inf),
    *("", " ", "C", "A", "nan", "1e999", "\ud83d", "\0", "../..", "attachment://x"),
    *("0001-01-01T00:00:00+23:00", "2026-03-01T10:00:00", [], [None], [[]], [{}], {}, {"": {}}),
    {"type": [], "name": {}, "value": [], "role": 1},
    json.loads("[" * 300 + "]" * 300),
]


def with_odd_values(document, random):
    """A copy in which a few values are dropped or replaced, at any depth."""
    document = copy.deepcopy(document)
    places, pending = [], [document]
    while pending:
        parent = pending.pop()
        keys = list(parent) if isinstance(parent, dict) else range(len(parent))
        places += [(parent, key) for key in keys]
        pending += [parent[key] for key in keys if isinstance(parent[key], dict | list)]
    for parent, key in random.choices(places, k=random.randint(1, 4)):
        parent[key] = random.choice(ODD_VALUES)
        if isinstance(parent, dict) and random.random() < 0.2:
            del parent[key]
    return document


def with_odd_bytes(data, random):
    damaged = bytearray(data)
    for _ in range(random.randint(1, 4)):
        start = random.randrange(len(damaged))
        damaged[start : start + 1] = random.choice([b"", b"\xff", b"\0", random.randbytes(1)])
    return bytes(damaged)


def read_all(source):
    """Returns how many runs were read. Only InputError may stop a unit."""
    top = list_folder(str(source), Scope(str(source), Settings()))
    runs = 0
    for folder in (top, *map(top.child, top.folders)):
        for reader in (harbor.FORMAT, inspect.FORMAT):
            for unit in (one for one in reader.find(folder) if one.files):
                try:
                    records = list(reader.read(unit))
                except InputError:
                    continue
                runs += sum(map(is_sound_run, records))
    return runs


def is_sound_run(record):
    if isinstance(record, ReportedFigure):
        assert record.score is None or 0 <= record.score <= 100
    if not isinstance(record, Run):
        return False
    json.dumps(record.details, allow_nan=False, ensure_ascii=False).encode()
    "".join(step.text for step in record.steps).encode()
    assert record.status != "scored" or record.metrics
    assert all(count is None or 0 <= count < 2**63 for count in (record.turns, record.tokens_in))
    return True
