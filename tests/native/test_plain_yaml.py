"""The short cut for plain YAML gives what the full parser gives, or nothing."""

import random

from benchdb._core.reading.documents import parse_yaml_document
from benchdb._core.reading.plain_yaml import parse_plain_yaml

VALUES = [
    *("", "", "", "1", "1.10", "0123", "1.", "true", "null", "x y", "x ", "a # b", "a#b", "'q'"),
    *("''", "'a", "b'", '"a\\n"', '"a\\', "a: b", "a:", "'a': b", "1,2", "&n 1", "*n", "|", "[1]"),
]
OTHER_LINES = ["", "---", "# note", "- 1", "  more", "\ta: 1", "<<: 1", "a:1", "é: é"]


def spelled_out(value):
    if isinstance(value, dict):
        return [(key, value.lines[key], spelled_out(item)) for key, item in value.items()]
    return type(value), value


def test_it_agrees_with_the_full_parser():
    rng = random.Random(1)
    nested = 0
    for _ in range(20_000):
        lines = [
            f"{' ' * rng.choice([0, 0, 1, 2, 2])}{rng.choice('abcde')}: {rng.choice(VALUES)}"
            if rng.random() < 0.95
            else rng.choice(OTHER_LINES)
            for _ in range(rng.randint(1, 4))
        ]
        text = "\n".join(line.replace(": ", ":") if line[-2:] == ": " else line for line in lines)
        if (quick := parse_plain_yaml(text + rng.choice(["", "\n"]))) is not None:
            assert spelled_out(quick) == spelled_out(parse_yaml_document(text, "meta.yaml")), text
            nested += any(isinstance(value, dict) for value in quick.values())
    assert nested > 50
