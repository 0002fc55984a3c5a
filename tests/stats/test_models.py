from contextlib import closing

import pytest

from benchdb._results.rivals import rivals_of_leader
from benchdb._store.database import open_for_reading
from tests.stats.support import cards, compared, ingested, record


def test_two_models_are_compared_card_by_card(tmp_path):
    record(tmp_path, cards(8, [100, 100]))
    record(tmp_path, cards(8, [100, 100]) | cards(7, [100, 0]), model="birch", harness="other")
    found = compared("model:alder", "model:birch", "--db", ingested(tmp_path))
    assert (found["verdict"], found["test"], found["p"]) == ("regression", "sign-flip", 2 / 2**7)
    assert (found["delta"], found["ties"], found["losses"]) == (-43.75, 1, 7)


def test_repeats_are_not_new_cards(tmp_path):
    record(tmp_path, cards(5, [100] * 4))
    record(tmp_path, cards(5, [0] * 4), model="birch")
    found = compared("model:alder", "model:birch", "--db", ingested(tmp_path))
    assert (found["verdict"], found["cards_needed"]) == ("inconclusive", 6)
    assert "Too few cards" in found["reason"]


def test_a_shared_harness_is_paired_and_harnesses_can_be_compared(tmp_path):
    record(tmp_path, cards(6, [100]))
    record(tmp_path, cards(6, [100]), model="birch")
    record(tmp_path, cards(6, [0]), model="birch", harness="other")
    db = ingested(tmp_path)
    assert compared("model:alder", "model:birch", "--db", db)["delta"] == 0
    assert compared("harness:rig", "harness:other", "--db", db)["delta"] == -100


def test_rivals_are_corrected_for_their_number(tmp_path):
    record(tmp_path, cards(10, [100]))
    for model, failed in (("birch", 2), ("cedar", 6), ("dogwood", 10)):
        record(tmp_path, cards(10, [100]) | cards(failed, [0]), model=model)
    with closing(open_for_reading(ingested(tmp_path))) as connection:
        rivals = rivals_of_leader(connection, tmp_path.name, "")
    assert [one.p for one in rivals] == pytest.approx([2 / 2**2, 2 * 2 / 2**6, 3 * 2 / 2**10])
    assert [(one.model, one.is_distinguishable, one.too_few_cards) for one in rivals] == [
        ("birch", False, True),
        ("cedar", False, True),
        ("dogwood", True, False),
    ]
