"""Datasets as cards, and the exact messages that a model is sent."""

import json

import pytest
import yaml

from benchdb._cards import find_cards
from benchdb._execute.record.checks import load_checks
from tests.recording.support import check, edit
from tests.running.support import configure, ingested, metas, run
from tests.support import benchdb, commit_all, write

QUIZ = (
    "id,question,answer,topic\nfr,Capital of France?,Paris,west\njp,Capital of Japan?,Tokyo,east\n"
)


@pytest.fixture
def tree(tmp_path):
    write(tmp_path / "tree/cards/quiz.csv", QUIZ)
    return tmp_path / "tree"


def sent(server):
    return [[(one["role"], one["content"]) for one in c.body["messages"]] for c in server.chats]


def hashes(tree):
    return {card.id: card.card_hash for card in find_cards(tree)[0]}


def test_each_row_is_sent_exactly_and_scored(tree, serve):
    server = serve("Paris\n")
    configure(tree, server.profile())
    assert run(tree, "quiz", "--profile", "local").exit_code == 0
    assert sent(server) == [[("user", "Capital of France?")], [("user", "Capital of Japan?")]]
    columns = "suite, card, score, cause, answer, expected"
    found = ingested(tree, f"select {columns} from run_details join run_texts using (run)")
    assert sorted(tuple(row.values()) for row in found) == [
        ("quiz", "fr", 100, None, "Paris\n", "Paris"),
        ("quiz", "jp", 0, "wrong answer", "Paris\n", "Tokyo"),
    ]
    assert check(tree) == []
    assert run(tree, "cards/quiz.csv", "--profile", "local", "--tag", "topic:east").exit_code == 0
    assert sent(server)[2:] == [[("user", "Capital of Japan?")]]


@pytest.mark.parametrize(
    ("checks", "expected", "right", "wrong"),
    [
        ("exact", "Paris", " Paris\n", "Paris."),
        ("{exact: {ignore_case: true}}", ["4", "four"], "Four", "four or 5"),
        ("contains", 4, "It is 4.", "42, 4.5 or 3.4"),
        ("contains", "no", "I say: no!", "I know"),
        ("contains", "東京", "それは東京です", "京都"),
        ("number", 1234, "3 + 1,231 = 1,234.", "1234 or 1235"),
        ("number", -5, "10-15 is -5", "10-5"),
        ("{number: {tolerance: 1%}}", 200, "About 198", "197.9"),
        ("matches", r"^\d{4}$", "1969", "in 1969"),
    ],
)
def test_checks(tree, checks, expected, right, wrong):
    write(tree / "cards/set.jsonl", json.dumps({"id": "q", "prompt": "?", "expected": expected}))
    write(tree / "cards/set.yml", f"checks: {checks}\n")
    [card] = (card for card in find_cards(tree)[0] if card.id == "q")
    [only] = load_checks(card.fields)
    assert [only.run(tree, reply).passed for reply in (right, wrong)] == [True, False]


def test_a_judge_is_told_the_expected_answer(tree, serve):
    verdict = json.dumps({"quote": "Paris", "reason": "It is the same.", "points": 1})
    server = serve("It is Paris", verdict)
    configure(tree, server.profile())
    write(tree / "cards/quiz.yml", "checks: [exact, judged]\n")
    assert run(tree, "fr", "--profile", "local", "--judge", "local").exit_code == 0
    assert "The expected answer: Paris" in sent(server)[1][-1][1]
    assert ingested(tree, "select score from runs") == [{"score": 50}]


def test_several_checks_are_metrics(tree, serve):
    configure(tree, serve("It is Paris").profile())
    write(tree / "cards/quiz.yml", "checks: [exact, contains]\n")
    run(tree, "fr", "--profile", "local")
    found = {row["metric"]: row["value"] for row in ingested(tree, "select * from measurements")}
    assert found.items() >= {"exact": 0, "contains": 1, "score": 50}.items()


def test_an_edit_makes_a_new_version_of_that_row_alone(tree, serve):
    configure(tree, serve("Paris").profile())
    commit_all(tree)
    run(tree, "quiz", "--profile", "local")
    assert check(tree, "--freeze") == []
    edit(tree / "cards/quiz.csv", "Japan?,Tokyo", "Japan in 1800?,Kyoto")
    edit(tree / "cards/quiz.csv", "fr,", "it,Capital of Italy?,Rome,west\nfr,")
    [unfrozen] = check(tree)
    assert (unfrozen["line"], "--freeze" in unfrozen["message"]) == (4, True)
    assert check(tree, "--freeze") == []

    sql = """select prompt, is_current, (select count(*) from runs where card_version_id = v.id) n
        from card_versions v order by prompt"""
    assert [tuple(row.values()) for row in ingested(tree, sql)] == [
        ("Capital of France?", 1, 1),
        ("Capital of Italy?", 1, 0),
        ("Capital of Japan in 1800?", 1, 0),
        ("Capital of Japan?", 0, 1),
    ]


def test_a_row_that_names_its_version_is_held_to_it(tree):
    write(tree / "cards/quiz.csv", "id,version,prompt,expected\nq,1,Two and two?,4\n")
    commit_all(tree)
    edit(tree / "cards/quiz.csv", ",4", ",5")
    [found] = check(tree)
    assert "changed under version 1" in found["message"]


def test_a_file_as_excel_saves_it_gives_the_same_cards(tree):
    edit(tree / "cards/quiz.csv", "France", "Française")
    clean = hashes(tree)
    text = (tree / "cards/quiz.csv").read_text().replace(",", ";").replace("answer", "Answer ")
    for encoding in ("utf-8-sig", "cp1252", "utf-16"):
        (tree / "cards/quiz.csv").write_text(f"{text};;;\n", encoding, newline="\r\n")
        assert hashes(tree) == clean
    write(tree / "cards/quiz.csv", f"sep=;\r\n{text}")
    assert hashes(tree) == clean


@pytest.mark.parametrize(
    ("name", "text", "line", "said"),
    [
        ("quiz.csv", QUIZ + "fr,Again?,Paris\n", 4, "repeats the card fr"),
        ("quiz.csv", QUIZ + "de,Capital of Germany?,\n", 4, "no expected answer"),
        ("quiz.csv", QUIZ + "de,Well, then?,Berlin,west\n", 4, "more cells"),
        ("quiz.csv", QUIZ + 'de,"Open,Berlin\nit,Italy?,Rome\n', 4, "not valid CSV"),
        ("quiz.csv", QUIZ.replace("topic", "answer"), 1, "two columns"),
        ("quiz.csv", QUIZ.replace("topic", "Context"), 2, "prompt: [question, Context]"),
        ("quiz.yml", "checks: exactly\n", 1, "no kind of check"),
        ("quiz.yml", "check: exact\n", 1, "no setting here"),
        ("quiz.yml", "columns: {prompt: text}\n", 2, "no column text"),
        ("quiz.yml", "checks: number\n", 2, "expected number `Paris`"),
    ],
)
def test_a_fault_is_named_with_its_line(tree, name, text, line, said):
    write(tree / "cards" / name, text)
    found = check(tree)[0]
    assert (found["line"], said in found["message"]) == (line, True)


def test_a_list_of_choices_may_be_part_of_the_prompt(tree):
    row = {"id": "q", "question": "Which?", "choices": ["Lima", "Quito"], "answer": "Lima"}
    write(tree / "cards/set.jsonl", json.dumps(row))
    write(tree / "cards/set.yml", "columns: {prompt: [question, choices]}\n")
    assert find_cards(tree)[0][-1].prompt == "Which?\n\nLima\nQuito"


def test_data_and_results_among_the_cards_are_no_datasets(tree):
    write(tree / "cards/data.csv", "x,y\n1,2\n")
    write(tree / "cards/old.csv", "model,question,answer,score\nheron,Why?,So,1\n")
    assert hashes(tree).keys() == {"fr", "jp"}
    assert "is no dataset" in run(tree, "cards/data.csv", "--oracle").stderr
    assert "`columns: {prompt" in run(tree, "data", "--oracle").stderr


def test_a_json_rows_inner_keys_are_no_results(tree):
    row = {"id": "q", "query": "Won, score: 3?", "answer": "Yes", "source": {"model": "heron"}}
    write(tree / "cards/set.jsonl", json.dumps(row))
    assert "q" in hashes(tree)


def test_system_prompts_are_setups_that_resume_and_compare(tree, serve):
    server = serve(lambda r: r.stream("Paris" if "Be" in r.body["messages"][0]["content"] else "?"))
    configure(tree, server.profile(system="Overruled"))
    terse = write(tree / "terse.txt", "Be terse.\n")
    call = [
        "quiz",
        "--profile",
        "local",
        "--system",
        terse,
        "--system",
        "kind=Smile",
        "--batch",
        "b",
    ]
    assert "compare setup:terse setup:kind" in run(tree, *call).stdout
    run(tree, *call)
    assert [chat[0] for chat in sent(server)] == [("system", "Be terse."), ("system", "Smile")] * 2
    assert ingested(tree, "select setup, mean from overall order by setup") == [
        {"setup": "kind", "mean": 0},
        {"setup": "terse", "mean": 50},
    ]
    sides = ["setup:terse", "setup:kind", "--db", tree.parent / "results.db", "--format", "json"]
    assert json.loads(benchdb("compare", *sides).stdout)["delta"] == -50
    assert run(tree, "quiz", "--profile", "local", "--system", "trese.txt").exit_code == 2


def test_one_system_prompt_is_a_version_and_a_rows_own_follows_it(tree, serve):
    write(tree / "cards/quiz.csv", "prompt,expected,system\nWho?,Ann,Ann is here.\n")
    server = serve("Ann")
    configure(tree, server.profile())
    for system in ("Be terse.", "Be kind."):
        write(tree / "cards/quiz.yml", f"system: {system}\n")
        run(tree, "quiz", "--profile", "local")
    assert sent(server)[1] == [("system", "Be kind.\n\nAnn is here."), ("user", "Who?")]
    first, second = metas(tree)
    assert (first["card_hash"], first.get("setup")) == (second["card_hash"], None)
    assert first["stack"]["system_prompt"] != second["stack"]["system_prompt"]


def test_profiles_of_one_model_are_setups_and_a_plan_finds_them_again(tree, serve):
    server = serve("Paris")
    configure(tree, profiles={name: server.profile(system=f"Be {name}.") for name in ("a", "b")})
    run(tree, "fr", "--profile", "a", "--profile", "b")
    wanted = {"card": "jp", "model": "alpha", "harness": "openai-compatible", "setup": "a"}
    run(tree, "--plan", write(tree.parent / "plan.json", json.dumps({"runs": [wanted]})))
    assert [meta["setup"] for meta in metas(tree)] == ["a", "b", "a"]
    assert sent(server)[2][0] == ("system", "Be a.")


@pytest.mark.parametrize(("is_chat", "score"), [(True, 100), (False, 0)])
def test_only_an_agent_is_told_that_it_runs_unattended(tree, is_chat, score):
    write(tree / "cards/quiz.csv", "prompt,expected\nSay this,Say this\n")
    write(tree / "harnesses.yaml", yaml.safe_dump({"echo": {"command": ["cat"], "chat": is_chat}}))
    commit_all(tree)
    run(tree, "quiz", "--harness", "echo", "--model", "alpha", "--no-sandbox")
    assert [meta["score"] for meta in metas(tree)] == [score]
