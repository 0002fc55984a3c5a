import asyncio
import datetime as dt
import json
from email.utils import format_datetime

import pytest

from tests.running.servers import cut_short, hang, refusing_port, status, trickle
from tests.running.support import (
    add_card,
    configure,
    everything_written,
    ingested,
    messages,
    metas,
    only_meta,
    run,
)
from tests.support import benchdb, write

PROVIDERS = ["openai_compatible", "ollama"]
RIGHT = "Here it is:\n```python\nprint(6 * 7)\n```\nIt prints 42."
KEY = "made-up-key-0123456789"


@pytest.fixture
def ask(tree):
    add_card(tree)

    def call(profile, *options):
        configure(tree, profile)
        return run(tree, "answer", "--profile", "local", *options)

    return call


@pytest.fixture
def waits(monkeypatch):
    asked, sleep = [], asyncio.sleep

    async def note(seconds):
        asked.extend([seconds] if seconds else [])
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    return asked


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_run_reaches_the_database(tree, serve, ask, provider):
    server = serve(RIGHT)
    prices = {"input_usd_per_million": 3, "output_usd_per_million": "$15"}
    profile = server.profile(provider, max_tokens=50, temperature=0, **prices)
    assert ask(profile, "--batch", "first", "--variant", "terse").exit_code == 0

    [row] = ingested(tree)
    assert (row["model"], row["harness"]) == ("alpha", provider.replace("_", "-"))
    assert (row["card_version"], row["variant"], row["batch"]) == ("1", "python+terse", "first")
    assert (row["status"], row["score"]) == ("scored", 100)
    assert (row["tokens_in"], row["tokens_out"], row["cost_usd"]) == (100, 20, 0.0006)
    assert row["duration_s"] > 0

    body = server.chats[0].body
    printed = benchdb("prompt", "answer", "--root", tree).stdout.removesuffix("\n")
    assert body["messages"] == [{"role": "user", "content": printed}]
    assert [message["content"] for message in messages(tree)] == [printed, RIGHT, "42\n"]
    if provider == "ollama":
        assert body["options"] == {"temperature": 0, "num_predict": 50}
        assert only_meta(tree)["stack"]["model_digest"] == "abababababab"
    else:
        assert (body["temperature"], body["max_tokens"]) == (0, 50)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("", "no_code"),
        ("I would rather not.", "compile_error"),
        ("print(42)\n1 / 0", "runtime_error"),
        ("print(41)", "logic_error"),
        ("print(42)\nprint(42)", "logic_error"),
    ],
)
def test_a_models_failure_scores_zero(tree, serve, ask, reply, kind):
    assert ask(serve(reply).profile()).exit_code == 0
    [row] = ingested(tree, "select status, score, cost_usd, outcome from runs")
    assert (row["status"], row["score"], row["cost_usd"]) == ("scored", 0, None)
    assert row["outcome"].startswith(kind)


def test_a_reply_cut_at_its_token_limit_is_scored_and_says_so(tree, serve, ask):
    ask(serve(lambda request: request.stream("```python\nprint(4", "length")).profile())
    meta = only_meta(tree)
    assert (meta["score"], meta["truncated"]) == (0, True)
    assert "token limit" in meta["reason"]


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (hang, "no complete answer within 0.3 s"),
        (trickle, "no complete answer within 0.3 s"),
        (status(401, '{"error": "who are you"}'), "HTTP 401: who are you"),
        (status(429), "HTTP 429"),
        (status(200, "<html>Welcome</html>"), "not a chat reply"),
        (status(200, '{"hello": 1}'), "not a chat reply"),
        (status(200), "an empty answer"),
        (status(200, '{"error": "out of memory"}'), "out of memory"),
        (status(200, "\n", {"Content-Length": "999"}), "broke off"),
        (cut_short, "ended before the reply did"),
    ],
)
def test_a_servers_failure_is_an_error_and_no_zero(tree, serve, ask, provider, step, cause):
    timeout = 0.3 if step in (hang, trickle) else 60
    result = ask(serve(step).profile(provider, request_timeout_seconds=timeout), "--no-sandbox")
    meta = only_meta(tree)
    assert (result.exit_code, meta["status"], meta["score"]) == (1, "error", None)
    assert cause in meta["reason"]


def test_a_refused_connection_is_an_error_in_the_database(tree, ask):
    with refusing_port() as port:
        assert ask({"base_url": f"http://127.0.0.1:{port}/v1", "model": "alpha"}).exit_code == 1
    [row] = ingested(tree, "select status, score, tokens_in, outcome from runs")
    assert (row["status"], row["score"], row["tokens_in"]) == ("error", None, None)
    assert "refused" in row["outcome"]


def test_retry_after_is_honoured_in_both_spellings(tree, serve, ask, waits):
    later = format_datetime(dt.datetime.now(dt.UTC) + dt.timedelta(seconds=110), usegmt=True)
    limited = [status(429, "", {"Retry-After": value}) for value in ("7", later)]
    assert ask(serve(*limited, status(503), RIGHT).profile(retries=3)).exit_code == 0
    assert waits == [7, pytest.approx(80, abs=30), 4]
    assert only_meta(tree)["score"] == 100


def test_each_vendors_way_to_ask_for_a_wait_is_honoured(serve, ask, waits):
    details = [{"@type": "QuotaFailure"}, {"@type": "RetryInfo", "retryDelay": "37.5s"}]
    server = serve(
        status(429, "", {"retry-after-ms": "250", "Retry-After": "1"}),
        status(429, json.dumps([{"error": {"code": 429, "details": details}}])),
        status(409, "", {"x-should-retry": "true"}),
        status(503, "", {"x-should-retry": "false"}),
    )
    assert ask(server.profile(retries=9)).exit_code == 1
    assert (waits, len(server.chats)) == ([0.25, 37.5, 4], 4)


@pytest.mark.parametrize(
    ("step", "requests"),
    [(status(429), 3), (status(429, "", {"Retry-After": "3600"}), 1), (status(401), 1)],
)
def test_retries_are_bounded(serve, ask, waits, step, requests):
    server = serve(step)
    assert ask(server.profile(retries=2)).exit_code == 1
    assert len(server.chats) == requests


def test_a_server_that_does_not_stream_is_understood(tree, serve, ask):
    whole = {"choices": [{"message": {"content": RIGHT}, "finish_reason": "stop"}]}
    prices = {"input_usd_per_million": 1, "output_usd_per_million": 1}
    ask(serve(status(200, json.dumps(whole, indent=1))).profile(**prices))
    meta = only_meta(tree)
    assert (meta["score"], meta["run"]["tokens_in"], meta["run"]["cost_usd"]) == (100, None, None)


def test_a_line_separator_within_a_reply_does_not_split_its_event(tree, serve, ask):
    ask(serve("print(42)  # a\u2028b").profile())
    assert only_meta(tree)["score"] == 100


def test_a_key_is_sent_and_never_written(tree, serve, ask, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", KEY)
    accepted = ask(serve(f"print(42) # {KEY}", key=KEY).profile(api_key_env="MADE_UP_KEY"))
    echoed = ask(serve(RIGHT, key="another").profile(api_key_env="MADE_UP_KEY"))
    assert [meta["score"] for meta in metas(tree)] == [100, None]
    assert KEY not in everything_written(tree) + accepted.output + echoed.output


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"api_key_env": "UNSET_MADE_UP_KEY"}, "UNSET_MADE_UP_KEY is not set"),
        ({"api_key": KEY}, "does not belong in a file"),
        ({"api_key_env": KEY}, "must name a variable"),
        ({"temprature": 1}, "`temprature` is no setting"),
        ({"base_url": "localhost"}, "no web address"),
        ({"input_usd_per_million": 1}, "needs both prices"),
        ({"request_timeout_seconds": 0}, "must be above 0"),
    ],
)
def test_a_wrong_profile_is_refused(tree, serve, ask, settings, message):
    result = ask(serve(RIGHT).profile(**settings))
    assert (result.exit_code, metas(tree)) == (2, [])
    assert message in result.stderr
    assert KEY not in result.stderr


def test_repairs_are_a_variant_of_their_own(tree, serve, ask):
    server = serve("print(41)", RIGHT)
    ask(server.profile(), "--repair", "--repeats", "2")
    ask(server.profile())
    flags = [(m["variant"], m["first_attempt_ok"], m["repair_ok"], m["score"]) for m in metas(tree)]
    assert flags == [
        ("python+repair", False, True, 100),
        ("python+repair", True, False, 100),
        ("python", True, False, 100),
    ]
    assert metas(tree)[0]["run"]["tokens_in"] == 200
    request = server.chats[1].body["messages"][-1]["content"]
    assert "41" in request
    assert "42" not in request
    board = ingested(tree, "select variant, runs from leaderboard order by variant")
    assert board == [{"variant": "python", "runs": 1}, {"variant": "python+repair", "runs": 2}]


def test_there_is_only_one_repair(tree, serve, ask):
    server = serve("print(41)")
    ask(server.profile(), "--repair")
    assert (len(server.chats), only_meta(tree)["score"]) == (2, 0)


def test_a_language_is_a_setting(tree, serve):
    add_card(tree, languages=["python", "Shell"], args=["6"], stdin="7\n")
    write(tree / "teach.md", "Teach <LANG>.\n")
    shell = {"file": "main.sh", "command": "sh {file}", "teaching_prompt": "teach.md"}
    server = serve("```sh\nread n; echo $((n * $1))\n```")
    configure(tree, server.profile(), languages={"shell": shell})
    assert run(tree, "answer", "--profile", "local", "--lang", "SHELL").exit_code == 0
    assert (only_meta(tree)["variant"], only_meta(tree)["score"]) == ("shell", 100)
    assert messages(tree)[0]["content"] == "Teach Shell.\n\n## Task\n\nPrint the answer in Shell."


@pytest.mark.parametrize("command", ["no-such-interpreter {file}", "sh -c 'exit 127'", "./absent"])
def test_a_toolchain_that_cannot_start_costs_no_request(tree, serve, command):
    add_card(tree)
    server = serve(RIGHT)
    configure(tree, server.profile(), languages={"python": {"command": command}})
    result = run(tree, "answer", "--profile", "local")
    assert (result.exit_code, server.chats) == (2, [])
    assert "Python cannot be run" in result.stderr
