import json
import os
import random

import pytest

from benchdb._core.errors import InputError
from benchdb._core.records import Run
from tests.native.mutations import SOUND_FILES, damaged, read

ROUNDS = int(os.environ.get("BENCHDB_FUZZ_ROUNDS", "100"))


@pytest.mark.parametrize("name", SOUND_FILES)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    chance = random.Random(name)
    refused = 0
    for _ in range(ROUNDS):
        text = damaged(SOUND_FILES[name], chance)
        try:
            records = read(tmp_path, name, text)
        except InputError:
            refused += 1
            continue
        for run in (record for record in records if isinstance(record, Run)):
            assert run.status != "scored" or 0 <= run.points <= run.max_points < float("inf"), text
            json.dumps(run.details, allow_nan=False, ensure_ascii=False).encode()
    assert 0 < refused < ROUNDS
