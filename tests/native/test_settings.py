import pytest

from benchdb._core.errors import InputError
from benchdb._core.settings import Settings, find_settings, load_settings
from tests.native.support import CARD
from tests.support import write


def test_an_empty_file_gives_the_defaults_at_its_root(tmp_path):
    assert load_settings(tmp_path) == Settings()
    write(tmp_path / "benchdb.yml", "# Nothing yet.\n")
    assert load_settings(tmp_path) == Settings(
        root=tmp_path, folders=(".",), is_beside_results=True
    )


def test_settings_as_typed(tmp_path):
    write(
        tmp_path / "benchdb.yaml",
        "Suite: 2026\nFolders: ./cards/, results\\runs\nIgnored arguments: seed\n"
        "model_aliases:\n  Heron: heron-1\n  heron: heron-1\n  owl-2: [owl, no]\n",
    )
    settings = load_settings(tmp_path)
    assert (settings.suite, settings.folders) == ("2026", ("cards", "results/runs"))
    assert settings.ignored_arguments == {"seed"}
    assert settings.model_aliases == {
        **{"Heron": "heron-1", "heron": "heron-1", "owl": "owl-2", "no": "owl-2"}
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format_version: 2", "Upgrade benchdb"),
        ("folders: [../other]", "outside this tree"),
        ("folders: /etc", "outside this tree"),
        ("model_aliases: {a: b, b: c}", "itself an alias"),
        ("model_aliases: {a: [x], b: [x]}", "alias of both"),
        ("model_aliases: {a: }", "names no model"),
        ("model_aliases: [a]", "must be a mapping"),
    ],
)
def test_refusals(tmp_path, text, words):
    write(tmp_path / "benchdb.yml", f"suite: lab\n{text}")
    with pytest.raises(InputError, match=words) as caught:
        load_settings(tmp_path)
    assert caught.value.line == 2


def test_the_search_upwards_ends_at_the_top_of_a_checkout(tmp_path):
    write(tmp_path / "benchdb.yml", "suite: outer")
    assert find_settings(tmp_path / "clone/runs").suite == "outer"
    (tmp_path / "clone/.git").mkdir(parents=True)
    assert find_settings(tmp_path / "clone/runs").suite is None


def test_cards_in_a_named_folder_give_their_runs_a_suite(tree):
    tree.write("benchdb.yml", "folders: [tasks, runs]")
    tree.write("tasks/plot.md", CARD.replace("difficulty: easy", "suite: charts"))
    tree.add_run()
    assert tree.run("suite, card_hash is not null") == ("charts", 1)
