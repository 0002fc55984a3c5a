import datetime as dt
import os

import pytest
import yaml

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import load_json, load_yaml, parse_yaml
from benchdb._core.reading.files import parse_json, read_bytes


def fields(text):
    return parse_yaml(text, "meta.yaml")


def refusal(call, *arguments):
    with pytest.raises(InputError) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize(
    "typed", ["1.10", "0123456", "12e4567", "no", "on", "0x1F", "1:30", "TRUE"]
)
def test_text_stays_as_typed(typed):
    assert fields(f"model: {typed}").text("model") == typed


def test_details_keep_what_a_number_would_lose():
    data = fields("a: 1.10\nb: 0123456\nc: 12e4567\nd: no\ne: 8\nf: 0.5\ng: true\nh: '8'\ni:")
    assert list(data.to_data().values()) == [
        *("1.10", "0123456", "12e4567", "no", 8, 0.5, True, "8", None)
    ]


@pytest.mark.parametrize("key", ["cost_usd", "Cost_USD", "Cost USD", "cost-usd", "costUsd"])
def test_keys_in_any_case_and_spacing(key):
    assert fields(f"{key}: 2").number("cost_usd") == 2


def test_anchors_and_merges_read_as_in_pyyaml():
    text = (
        "base: &b {x: a, y: [p, q]}\nother:\n  x: own\n  <<: *b\nagain: *b\nnote: |\n  one\n  two\n"
    )
    assert fields(text).to_data() == yaml.safe_load(text)


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("7,5", 7.5),
        ("0,125", 0.125),
        ("1.877", 1.877),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("1,234,567", 1234567),
        ("−3", -3),
        ("1e-3", 0.001),
        ("n/a", None),
        ("~", None),
    ],
)
def test_numbers(typed, number):
    assert fields(f"x: {typed}").number("x") == number


@pytest.mark.parametrize("typed", ["$0.25", "0,25 $", "USD 0.25", "US$0.25", "$ .25"])
def test_dollars(typed):
    assert fields(f"x: {typed}").dollars("x") == 0.25


@pytest.mark.parametrize("typed", ["12,345", "12 345", "12_345", "12345.0"])
def test_counts(typed):
    assert fields(f"x: {typed}").integer("x") == 12345


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-09-26", "'2026-09-26'", "2026/9/26", "2026.09.26", "20260926", "26/09/2026"),
        *("9/26/2026", "26.09.2026", "26 Sep 2026", "September 26, 2026", "26-Sep-2026"),
        *("Sat, 26th September 2026", "2026-09-26 10:00", "2026-09-27T01:00:00+02:00"),
        *("Sep 26, 26", "2026-09-26 23:30 UTC"),
    ],
)
def test_dates(typed):
    assert fields(f"date: {typed}").date("date") == dt.date(2026, 9, 26)


def test_a_year_first_is_followed_by_the_month():
    assert fields("date: 2026/03/04").date("date") == dt.date(2026, 3, 4)


@pytest.mark.parametrize(
    ("getter", "typed", "words"),
    [
        ("date", "03/04/2026", "2026-03-04 or 2026-04-03"),
        ("date", "03.04.26", "could be"),
        ("date", "September 2026", "not a full date"),
        ("date", "26 September", "not a full date"),
        ("date", "2026-02-30", "not a full date"),
        ("date", "2026-13-01", "not a full date"),
        ("date", "2026-09-26 10:00 CST", "offset"),
        ("date", "0001-01-01T00:00+14:00", "unlikely year"),
        ("number", "1,877", "1877 or 1.877"),
        ("number", "nan", "not a number"),
        ("number", "1e999", "too large"),
        ("dollars", "€0.25", "not a number"),
        ("integer", "12.000", "12000 or 12"),
        ("integer", "2.5", "not a whole number"),
        ("boolean", "perhaps", "neither true nor false"),
        ("text", "[a]", "one value"),
    ],
)
def test_a_doubtful_value_is_refused_at_its_line(getter, typed, words):
    error = refusal(getattr(fields(f"first: 1\nx: {typed}"), getter), "x")
    assert (error.line, words in error.message) == (2, True), error


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a: 1\nrun:\n  b: 1\n  b: 2\n", 4, "repeats the key `b` of line 3"),
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", 2, "merge-conflict"),
        ("run:\n\tturns: 1\n", 2, "not tabs"),
        ("a: 1\nnotes: stage: two\n", 2, "quote"),
        ("a: 1\nb: 'open\nc: 2\n", 2, "not valid YAML"),
        ("a: 1\n---\nb: 2\n", None, "several YAML documents"),
        ("stack:\n\u00a0\u00a0lib: 1\n", 2, "no-break spaces"),
        ("a:\u00a01\nb: 2\n", 2, "no-break space"),
        ("```yaml\na: 1\n```\n", 1, "Markdown fence"),
        ("- a\n", 1, "no mapping"),
        ("a: &a [*a]\n", 1, "no earlier anchor"),
        ("[a]: 1\n", 1, "not plain text"),
        ("a: \x07\n", None, "control character"),
    ],
)
def test_broken_yaml(text, line, words):
    error = refusal(fields, text)
    assert (error.line, words in error.message) == (line, True), error


def test_a_key_repeated_in_another_case_is_refused():
    assert refusal(fields("model: a\nModel: b").text, "model").line == 2


def test_tags_run_nothing(tmp_path):
    marker = tmp_path / "made"
    read = fields(f"x: !!python/object/apply:os.mkdir ['{marker}']")
    assert read.texts("x") == [str(marker)]
    assert not marker.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_alike_however_windows_saved_it(tmp_path, encoding):
    (tmp_path / "meta.yaml").write_bytes("a: 1\r\nb: café – 5 €".encode(encoding))
    assert dict(load_yaml(tmp_path / "meta.yaml")) == {"a": "1", "b": "café – 5 €"}


def test_bytes_that_are_no_text(tmp_path):
    (tmp_path / "meta.yaml").write_bytes(b"a: \x81\x8d")
    assert "Save it as UTF-8" in refusal(load_yaml, tmp_path / "meta.yaml").message


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in refusal(read_bytes, tmp_path / "pipe").message


def test_json_fields(tmp_path):
    path = tmp_path / "score.json"
    path.write_bytes(b'\xef\xbb\xbf{"Version": 1.10, "gates": [{"Passed": true}]}\r\n')
    assert load_json(path).text("version") == "1.10"
    assert load_json(path).sections("gates")[0].boolean("passed") is True
    path.write_text('{"score": 1, "score": 2}')
    assert "repeats the key" in refusal(load_json, path).message


def test_half_an_emoji_is_replaced_and_a_whole_one_kept():
    assert parse_json(rb'["\ud83d", "\ud83d\ude00", "\\ud83d"]', "x") == ["�", "😀", r"\ud83d"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('{\n"a": 1,\n}', 2, "a comma follows the last item"),
        ('{\n// why\n"a": 1}', 2, "no comments"),
        ("```json\n{}\n```", 1, "Markdown fence"),
        (" ", 1, "is empty"),
        ('{\n<<<<<<< HEAD\n"a": 1}', 2, "merge-conflict"),
    ],
)
def test_broken_json_is_refused_with_its_cause(text, line, words):
    error = refusal(parse_json, text, "score.json")
    assert (error.line, words in error.message) == (line, True), error
