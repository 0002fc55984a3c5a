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
    assert "No outcome on 5 shared cards" in found["reason"]


def test_a_shared_harness_is_paired_and_harnesses_can_be_compared(tmp_path):
    record(tmp_path, cards(6, [100]))
    record(tmp_path, cards(6, [100]), model="birch")
    record(tmp_path, cards(6, [0]), model="birch", harness="other")
    db = ingested(tmp_path)
    assert compared("model:alder", "model:birch", "--db", db)["delta"] == 0
    assert compared("harness:rig", "harness:other", "--db", db)["delta"] == -100
