"""What a base has stopped running is not asked of the head, and all else still is."""

import json
import re

import pytest

import benchdb as library
from tests.logging.test_pytest_plugin import run_pytest
from tests.stats.support import card_file, cards, compared, record
from tests.support import benchdb, commit_all, write


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def evaluate(numbers, *, failing=(), metrics=("correct",), model=None):
    with library.batch("bot", model=model) as batch:
        for number in numbers:
            batch.log(card=number, metrics=dict.fromkeys(metrics, number not in failing))


def gate(base="baseline:main"):
    result = benchdb("compare", base, ".", "--gate", "--format", "json")
    failures = json.loads(result.stdout)["failures"]
    assert result.exit_code == bool(failures)
    return " ".join(failures)


def save(*options):
    result = benchdb("baseline", "save", "main", ".", *options)
    assert result.exit_code == 0, result.output
    return result.stderr


@pytest.mark.parametrize("base", ["baseline:main", "ref:HEAD"])
@pytest.mark.parametrize("tries", [[range(20)], [range(30, 50)] * 2], ids=["retired", "renamed"])
def test_cards_that_the_last_try_lacked_are_not_missing(tmp_path, base, tries):
    evaluate(range(30))
    save()
    for numbers in tries:
        evaluate(numbers)
    assert "Then save the baseline again" in gate()
    assert "The last evaluation lacks" in save()
    commit_all(tmp_path)
    evaluate(tries[0])
    assert gate(base) == ""
    assert compared(base, ".")["unpaired"] == []
    evaluate(tries[0][:10])
    assert "Only 10 of the base's 20 cards" in gate(base)


def test_cards_that_a_try_of_a_subset_lacked_are_still_tested():
    evaluate(range(30))
    evaluate(range(1))
    save()
    evaluate(range(30), failing=range(10, 30))
    found = compared("baseline:main", ".")
    assert (found["verdict"], found["delta"]) == ("regression", pytest.approx(-100 * 20 / 30))


@pytest.mark.parametrize("options", [(), ("--keep", 3)])
def test_a_metric_that_the_last_try_lacked_is_not_missing(options):
    evaluate(range(10), metrics=("correct", "helpfulness"))
    save(*options)
    evaluate(range(10))
    assert "The head has helpfulness for only 0" in gate()
    save(*options)
    evaluate(range(10))
    assert gate() == ""


def test_parts_that_take_turns_are_all_asked_for():
    for numbers in [range(10), range(10, 20)] * 2:
        evaluate(numbers)
    assert save() == ""
    evaluate(range(10))
    assert "Only 10 of the base's 20 cards" in gate()


def test_a_system_is_not_retired_by_anothers_second_try():
    for model in ("birch", "alder", "alder"):
        evaluate(range(10), model=model)
    save()
    evaluate(range(10), model="alder")
    assert "Not run: birch" in gate()


def test_a_card_is_asked_for_while_it_has_a_file(tmp_path):
    for card in cards(4, []):
        card_file(tmp_path, card, f"Do {card}.")
    record(tmp_path, cards(6, [100]), batch="all")
    record(tmp_path, cards(1, [100]), day="2026-01-02", batch="one")
    assert "lacks 2 cards (card-04, card-05)" in save()
    record(tmp_path, cards(1, [100]), day="2026-01-03", batch="next")
    assert "Only 1 of the base's 4 cards" in gate()


def test_pytest_advises_its_own_option(tmp_path):
    evaluate(range(10), metrics=("passed",))
    save()
    write(tmp_path / "test_bot.py", "def test_renamed(): pass\n")
    session = run_pytest(tmp_path, "--benchdb-baseline", "main")
    assert session.returncode == 1
    assert set(re.findall(r"--[a-z][a-z-]*", session.stdout)) == {"--benchdb-accept-edits"}


@pytest.mark.parametrize(("kept", "dropped"), [(0.9, 0.1), (0.78, 1)])
@pytest.mark.parametrize("tries", [[range(30), range(20)], [range(20, 30), range(20), range(20)]])
def test_cards_of_an_abandoned_try_do_not_decide_a_floor(tmp_path, tries, kept, dropped):
    write(tmp_path / "benchdb.yml", "metrics: {faithfulness: {floor: 0.8}}")
    for version, numbers in enumerate([range(20), *tries]):
        with library.batch("bot", stack={"prompt": f"v{version}"}) as batch:
            for number in numbers:
                batch.log(card=number, metrics={"faithfulness": kept if number < 20 else dropped})
        if not version:
            save()
    assert gate() == "faithfulness is 0.780, below its floor of 0.800." * (kept < 0.8)
