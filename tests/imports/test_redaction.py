import dataclasses
import random
import string

import pytest

from benchdb._core.credentials import without_credentials
from benchdb._core.records import Artifact, Run, RunColumns, Step
from benchdb._formats.redaction import Redactor
from benchdb._formats.variants import variant_of
from benchdb._ingest.redaction import redacted

# Made-up values, put together here so that no scanner takes this file for a leak.
FILLER = "x1" * 18


@pytest.mark.parametrize(
    "name",
    ["api_key", "apiKey", "X-Api-Key", "OPENAI_KEY", "hf_token", "db_password", "client_secret_id"],
)
def test_credentials_are_known_by_their_names(name):
    redactor = Redactor({"kwargs": {name: "abc123"}})
    assert redactor.data({name: "abc123"}) == {name: "[redacted]"}
    assert redactor.text("sent abc123.") == "sent [redacted]."


@pytest.mark.parametrize(
    "arguments",
    [
        {"max_tokens": 5},
        {"max_token": 5},
        {"answer_key": "gold"},
        {"eos_token": "END"},
        {"use_auth": True},
        {"env": "staging"},
        {"tokenizer": "bpe"},
        {"model": "acme/model-a:8b"},
        {"use_path": False},
    ],
)
def test_ordinary_settings_stay_in_the_variant(arguments):
    ((name, value),) = arguments.items()
    assert variant_of(Redactor(arguments).data(arguments), ()) == f"{name}={value}".replace(
        "True", "true"
    ).replace("False", "false")


@pytest.mark.parametrize(
    "variables", [{"env": {"A": "long-value"}}, {"extra_env": ["A=long-value"]}]
)
def test_variables_lose_their_values(variables):
    redactor = Redactor(variables)
    assert "long-value" not in str(redactor.data(variables)) + redactor.text("A is long-value")
    assert variant_of(redactor.data(variables), ()) == ""


def test_a_short_variable_is_not_stored_and_spoils_no_text():
    config = {"env": {"DEBUG": "1"}}
    assert Redactor(config).data(config) == {"env": {"DEBUG": "[redacted]"}}
    assert Redactor(config).text("1 of 1 passed") == "1 of 1 passed"


@pytest.mark.parametrize(
    "prefix", ["sk-", "sk-ant-", "ghp_", "hf_", "Bearer ", "MY_TOKEN=", "https://h.invalid/?key="]
)
def test_credentials_are_known_by_their_shape(prefix):
    assert FILLER not in Redactor(None).text(f"got {prefix}{FILLER} back")


@pytest.mark.parametrize(
    "text", ["curl -s -u admin:{} x", "psql --password {} -h db", "Cookie: a=12345678; session={}"]
)
def test_credentials_are_known_by_their_place_in_a_command_or_header(text):
    assert "zqword" not in without_credentials(text.format("zqword77"))
    harmless = "docker run -u 1000:1000 --password $PASSWORD; cookie: chocolate"
    assert without_credentials(harmless) == harmless


def test_text_that_only_resembles_a_credential_stays():
    text = f"task-{FILLER} https://h.invalid:8080/a@b sorted(rows, key=position_of_row)"
    assert Redactor(None).text(text) == text


@pytest.mark.parametrize(
    "place",
    ["/srv/a", "~/a", "./a", "C:\\a", "s3://b/a", "localhost:80", "h.invalid:8080", "data/a.jsonl"],
)
def test_places_are_no_variant(place):
    assert variant_of({"source": place, "nested": {"sources": [place]}, "n": 2.0}, ()) == "n=2"


def test_long_values_are_told_apart_by_a_short_hash():
    first, second = (variant_of({"prompt": f"/no_think {end * 99}"}, ()) for end in "ab")
    assert first != second
    assert len(first) == len("prompt=#") + 8


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


HEX, CAPITALS = "0123456789abcdef", string.ascii_uppercase + "234567"
# What stands before a secret, and the secret.
KEYS = {
    "openai": ("sk-proj-", made_up(100)),
    "anthropic": ("sk-ant-api03-", made_up(93) + "AA"),
    "deepseek": ("sk-", made_up(32, HEX)),
    "google": ("AIza", made_up(35)),
    "google oauth": ("ya29.", made_up(70)),
    "groq": ("gsk_", made_up(52)),
    "groq, cut short": ("gsk_", made_up(30)),
    "xai": ("xai-", made_up(80)),
    "perplexity": ("pplx-", made_up(48)),
    "replicate": ("r8_", made_up(37)),
    "nvidia": ("nvapi-", made_up(64)),
    "langsmith": ("lsv2_pt_", f"{made_up(32, HEX)}_{made_up(10, HEX)}"),
    "gitlab": ("glpat-", made_up(20)),
    "slack": ("xoxb-", f"1234567890-1234567890123-{made_up(24)}"),
    "slack hook": ("https://hooks.slack.com/services/", f"T0123ABCD/B0123ABCD/{made_up(24)}"),
    "stripe": ("sk_live_", made_up(24)),
    "sendgrid": ("SG.", f"{made_up(22)}.{made_up(43)}"),
    "npm": ("npm_", made_up(36)),
    "aws session": ("ASIA", made_up(16, CAPITALS)),
    "aws secret": ("aws_secret_access_key = ", made_up(40)),
    "azure": ("api-key: ", made_up(32, HEX)),
    "azure storage": ("AccountKey=", made_up(86) + "=="),
    "in json": ('{"api_key": "', made_up(33)),
    "in escaped json": ('{\\"x-api-key\\": \\"', made_up(34)),
    "in a sentence": ("Incorrect API key provided: ", made_up(31)),
    "after an escape": ("one\\nghp_", made_up(38)),
    "basic": ("Authorization: Basic ", made_up(28)),
    "jwt": ("eyJ", f"{made_up(33)}.eyJ{made_up(150)}.{made_up(43)}"),
    "private key": ("-----BEGIN RSA PRIVATE " + "KEY-----\n", f"{made_up(64)}\n{made_up(63)}"),
    "password": ("db;Password=", "swordfish"),
    "address": ("postgres://ann:", "p@ss-w0rd@"),
    # Only the rule set knows these.
    "databricks": ("dapi", made_up(32, HEX)),
    "shopify": ("shpat_", made_up(32, HEX)),
    "linear": ("lin_api_", made_up(40)),
}


@pytest.mark.parametrize("issuer", KEYS)
def test_a_key_in_an_error_is_taken_out(issuer):
    before, secret = KEYS[issuer]
    clean = without_credentials(f"Échec 401: {before}{secret} (retry later)")
    assert not any(secret[start : start + 8] in clean for start in range(len(secret) - 7))
    assert clean.startswith("Échec 401: ")
    assert clean.endswith("(retry later)")
    assert without_credentials(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        f"commit {made_up(40, HEX)} sha256:{made_up(64, HEX)} run_{made_up(32, HEX)}",
        f"cohere_commit: {made_up(40, HEX)}",
        "3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b",
        f"chatcmpl-{made_up(29)} toolu_01{made_up(22)} call_{made_up(24)}",
        "xai-grok-4-fast-reasoning-2025 sk-learn-pipeline-with-scaling hf_hub_download_and_cache",
        "meta-llama/Llama-3.1-405B-Instruct-FP8 scikit-learn__scikit-learn-25570",
        "login(password=password, api_key=os.environ['K']), token = tokenizer.encode_plus(text)",
        "Enter your password: then press return. max_token: 4096, eos_token=</s>",
    ],
)
def test_ordinary_ids_and_code_stay(text):
    assert without_credentials(text) == text


def test_every_field_of_a_run_is_searched():
    key = "gsk_" + made_up(52)
    texts = {field.name: key for field in dataclasses.fields(Run) if "str" in str(field.type)}
    nested = {"tags": [key], "contexts": [key], "stack": {key: key}, "metrics": {key: 1.0}}
    nested |= {"details": {"a": [{"b": key}]}, "steps": [Step("user", "hi", tool=key)]}
    nested |= {"artifacts": [Artifact(name=key, size_bytes=1, content=key.encode())]}
    plain = {"run": "r", "suite": "s", "card": "c", "status": "scored"}
    for name, value in (texts | nested).items():
        assert key not in repr(redacted(Run(**plain | {name: value}))), name
        columns = RunColumns(fields={name: [value, None]}, metrics={key: [1, 0]})
        assert key not in repr(redacted(columns)), name


def test_names_lose_their_passwords_and_stay_apart():
    first, second = (
        redacted(Run(run=name, suite="s", card=name, model=name, status="pending"))
        for name in ("http://ann:hunter2@host/m", "http://ann:hunter3@host/m")
    )
    assert first.model == second.model == "http://[redacted]@host/m"
    assert first.run != second.run
    assert first.card != second.card
    assert "hunter" not in repr(first)
