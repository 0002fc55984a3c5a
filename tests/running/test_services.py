"""What hosted services do that a local server does not."""

import json

import pytest

from tests.running.servers import status
from tests.running.support import add_card, configure, ingested, messages, only_meta, run
from tests.support import benchdb

KEY = "made-up-key-0123456789"
PRICES = {
    "input_usd_per_million": 10,
    "cached_input_usd_per_million": 1,
    "output_usd_per_million": 100,
}
RESPONSE_USAGE = {
    "input_tokens": 100,
    "input_tokens_details": {"cached_tokens": 60},
    "output_tokens": 20,
    "total_tokens": 120,
}


def events(*items):
    return status(200, "".join(f"data: {json.dumps(item)}\n\n" for item in items))


def chunk(text, reason="stop", **more):
    return {"choices": [{"delta": {"content": text}, "finish_reason": reason}], **more}


def delta(text, kind="output_text"):
    return {"type": f"response.{kind}.delta", "delta": text}


def ending(kind, **response):
    return {"type": f"response.{kind}", "response": {"usage": RESPONSE_USAGE, **response}}


@pytest.fixture
def ask(tree):
    add_card(tree)

    def call(profile):
        configure(tree, profile)
        run(tree, "answer", "--profile", "local", "--no-sandbox")
        return only_meta(tree)

    return call


@pytest.mark.parametrize("completion_tokens", [20, 5], ids=["openai", "xai"])
def test_reasoning_and_cached_tokens_are_counted_once(tree, serve, ask, completion_tokens):
    usage = {
        "prompt_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": 60},
        "completion_tokens": completion_tokens,
        "completion_tokens_details": {"reasoning_tokens": 15},
        "total_tokens": 120,
    }
    reply = chunk("print('042')", model="alpha-2026-01-01", usage=usage)
    assert ask(serve(events(reply)).profile(**PRICES))["stack"]["served_model"] == reply["model"]
    [row] = ingested(tree, "select * from runs join run_texts using (run)")
    assert (row["tokens_in"], row["tokens_cached"], row["tokens_out"]) == (100, 60, 20)
    assert row["cost_usd"] == pytest.approx((40 * 10 + 60 * 1 + 20 * 100) / 1e6)
    assert (row["expected"], row["answer"]) == ("42", "042")


def test_the_responses_api_is_spoken(tree, serve, ask):
    stream = [{"type": "response.created"}, delta("Hm.", "reasoning_summary_text")]
    stream += [delta("print("), delta("42)"), ending("completed", model="alpha-1")]
    server = serve(events(*stream))
    meta = ask(server.profile("openai_responses", max_tokens=50, **PRICES))
    assert (meta["score"], meta["harness"]) == (100, "openai-responses")
    assert (meta["run"]["cost_usd"], meta["stack"]["served_model"]) == (0.00246, "alpha-1")
    assert messages(tree)[1] == {"role": "assistant", "content": "print(42)", "reasoning": "Hm."}
    [request] = server.chats
    assert (request.path, request.body["max_output_tokens"]) == ("/v1/responses", 50)
    assert (request.body["input"], request.body["store"]) == (messages(tree)[:1], False)


def incomplete(reason):
    return ending("incomplete", incomplete_details={"reason": reason})


WHOLE = {"role": "assistant", "content": [{"type": "output_text", "text": "print(42)"}]}


@pytest.mark.parametrize(
    ("stream", "score", "reason"),
    [
        ([delta("print(4"), incomplete("max_output_tokens")], 0, "token limit"),
        ([delta("print(4"), incomplete("content_filter")], None, "content_filter"),
        ([delta("print(42)")], None, "ended before the reply did"),
        ([delta("print(42)"), ending("failed", error={"message": "Broke"})], None, "Broke"),
        ([{"type": "error", "message": "Too busy"}], None, "Too busy"),
        ([{"object": "response", "status": "completed", "output": [WHOLE]}], 100, ""),
    ],
)
def test_each_ending_of_a_response_is_told_apart(serve, ask, stream, score, reason):
    meta = ask(serve(events(*stream)).profile("openai_responses"))
    assert (meta["score"], reason in (meta["reason"] or "")) == (score, True)


@pytest.mark.parametrize(
    "step",
    [
        lambda request: request.stream("print(4", "content_filter"),
        lambda request: request.stream("print(4", "content_filter: PROHIBITED_CONTENT"),
        lambda request: request.stream("", "RECITATION"),
        status(400, '{"error": {"code": "content_filter", "message": "The prompt was filtered"}}'),
    ],
)
def test_a_content_filter_is_an_error_and_is_not_tried_again(serve, ask, step):
    server = serve(step)
    meta = ask(server.profile(retries=3))
    assert (meta["status"], meta["error_category"]) == ("error", "content_filter")
    assert len(server.chats) == 1


def test_a_server_that_runs_out_of_resources_gives_an_error_not_a_zero(serve, ask):
    server = serve(lambda request: request.stream("print(4", "insufficient_system_resource"))
    meta = ask(server.profile())
    assert (meta["status"], meta["score"]) == ("error", None)
    assert "insufficient_system_resource" in meta["reason"]


@pytest.mark.parametrize("pasted", ["", "/chat/completions"])
def test_an_azure_address_keeps_its_version_and_gets_its_header(serve, ask, monkeypatch, pasted):
    monkeypatch.setenv("MADE_UP_KEY", KEY)
    server = serve(events({"choices": [], "model": ""}, chunk("print(42)", model="alpha-1")))
    address = f"http://127.0.0.1:{server.port}/openai/deployments/d{pasted}?api-version=2024-10-21"
    assert ask(server.profile(base_url=address, api_key_env="MADE_UP_KEY"))["score"] == 100
    [request] = server.chats
    assert request.path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert (request.headers["api-key"], request.headers["Authorization"]) == (KEY, None)


def test_a_probe_learns_the_name_of_a_reasoning_models_limit(tree, serve):
    def reasoning_model(request):
        if "max_tokens" not in request.body:
            return request.stream("pong")
        message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        return request.send(400, json.dumps({"error": {"message": message}}))

    server = serve(reasoning_model)
    configure(tree, server.profile(roles=["fast"]))
    assert benchdb("probe", tree / "benchdb.yml", "--root", tree, "--no-record").exit_code == 0
    limits = [request.body.get("max_completion_tokens") for request in server.chats]
    assert limits == [None, 16, 16, 16, 16, 1024]
