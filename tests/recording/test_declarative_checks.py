import pytest

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import parse_yaml
from benchdb._execute.record.checks import load_checks
from tests.support import write

RESULT = '{"x": 0.75, "ok": true, "s": "0.75", "nan": NaN, "l": [1, {"a.b": "no"}], "n": null}'


def load(typed):
    [check] = load_checks(parse_yaml(f"checks:\n  M1: {{{typed}}}\n", "card.md"))
    return check


@pytest.fixture
def folder(tmp_path):
    run = tmp_path / "run"
    write(run / "r.json", RESULT)
    write(run / "plots/deep/a[1].png", "image")
    write(run / "broken.json", "{")
    (run / "log.txt").write_bytes(b"\xef\xbb\xbfstart\r\n\xff fit (done)\r\nend\r\n")
    (run / "link.txt").symlink_to(write(tmp_path / "private/notes.txt", "outside"))
    (run / "linked").symlink_to(tmp_path / "private")
    return run


@pytest.mark.parametrize(
    ("typed", "passes"),
    [
        ("exists: r.json", True),
        ("exists: '**/*.png'", True),
        ("exists: 'plots/deep/a[1].png'", True),
        ("exists: '*.png'", False),
        ("exists: plots", False),
        ("exists: link.txt", False),
        ("file: linked/*, contains: outside", False),
        ("file: log.txt, contains: fit (done)", True),
        ("file: log.txt, contains: f.t", False),
        ("File: log.txt, Matches: ^start$", True),
        ("file: r.json, json: x, equals: 0.8, tolerance: 0.05", True),
        ("file: r.json, json: x, equals: 0.8, tolerance: 0.049", False),
        ("file: r.json, json: x, equals: 0.8, tolerance: 6.25%", True),
        ("file: r.json, json: x, equals: 0.8, tolerance: 6 %", False),
        ("file: r.json, json: x, equals: 0.750", True),
        ("file: r.json, json: s, equals: 0.75, tolerance: 1", False),
        ("file: r.json, json: nan, equals: 0, tolerance: 1e300", False),
        ("file: r.json, json: ok, equals: True", True),
        ("file: r.json, json: ok, equals: 1", False),
        ("file: r.json, json: n, equals: 0", False),
        ("file: r.json, json: l.0, equals: 1", True),
        ("file: r.json, json: l.5, equals: 1", False),
        ("file: r.json, json: [l, 1, a.b], equals: no", True),
        ("file: r.json, json: x.__class__, equals: float", False),
        ("file: broken.json, json: x, equals: 1", False),
        ("file: '*.json', json: x, equals: 0.75", True),
    ],
)
def test_outcomes(folder, typed, passes):
    outcome = load(typed).run(folder)
    assert outcome.passed is passes
    assert outcome.evidence
    assert str(folder) not in outcome.evidence


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("exists: ../other/meta.yaml", "not within"),
        ("exists: /tmp", "not within"),
        ("exists: 'a**'", "within a name"),
        ("python: print(1)", "no single kind"),
        ("exists: a, contains: b", "no single kind"),
        ("file: '', contains: b", "`file` is"),
        ("file: a, matches: '('", "no regular expression"),
        ("file: a, json: x", "`equals` is missing"),
        ("file: a, json: x, equals: 1, tolerence: 1", "is no setting here"),
        ("file: a, json: x, equals: high, tolerance: 1", "a number"),
    ],
)
def test_a_wrong_check_is_refused_at_its_line(typed, cause):
    with pytest.raises(InputError, match=cause) as raised:
        load(typed)
    assert raised.value.line == 2
