import json

import pytest
import yaml

from tests.running.servers import cut_short, good, hang, refusing_port, status
from tests.running.support import configure, everything_written, ingested, metas, only_meta
from tests.support import benchdb, write

ROLES = ["planning", "code_generation", "critique", "analysis", "quality", "fast"]
KEY = "made-up-key-0123456789"


@pytest.fixture
def root(tmp_path):
    configure(tmp_path / "tree")
    return tmp_path / "tree"


@pytest.fixture
def probe(root):
    def call(profiles, *options, routing=None, output_format="json"):
        config = {"local_model_profiles": profiles, "local_model_routing": routing or {}}
        path = write(root.parent / "aura.config.json", json.dumps(config))
        result = benchdb("probe", path, "--root", root, "--format", output_format, *options)
        is_json = output_format == "json" and result.stdout
        return result.exit_code, json.loads(result.stdout) if is_json else result.output

    return call


def findings(report):
    return [(one["profile"], one["check"], one["severity"]) for one in report["findings"]]


@pytest.mark.parametrize("provider", ["openai_compatible", "ollama"])
def test_a_healthy_profile_is_a_run_whose_duration_is_its_median_latency(
    root, serve, probe, provider
):
    server = serve()
    routing = dict.fromkeys([*ROLES, "embedding"], "main")
    code, report = probe({"main": server.profile(provider, embedding_dims=4)}, routing=routing)
    assert (code, report["counts"]) == (0, {"healthy": 1, "warning": 0, "failed": 0})
    [profile] = report["profiles"]
    assert profile["roles"] == dict.fromkeys(routing, True)
    assert len(server.chats) == 1 + 3 + len(ROLES)
    latency = profile["latency"]
    assert 0 < latency["first_token_s"] <= latency["round_trip_s"]
    [row] = ingested(root)
    assert (row["suite"], row["variant"], row["score"]) == ("endpoints", "main", 100)
    assert row["duration_s"] == sorted(latency["samples_s"])[1]
    assert "127.0.0.1" not in everything_written(root)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (status(401), "HTTP 401"),
        (status(429), "HTTP 429"),
        (status(200, "<html>"), "not a chat reply"),
        (cut_short, "ended before the reply did"),
        ("", "every reply is empty"),
    ],
)
def test_a_server_that_gives_no_valid_reply_fails_and_scores_zero(root, serve, probe, step, cause):
    code, report = probe({"main": serve(step).profile()})
    assert (code, findings(report)) == (1, [("main", "answers", "failed")])
    assert cause in report["findings"][0]["cause"]
    assert (only_meta(root)["score"], only_meta(root)["run"]["wall_seconds"]) == (0, None)


def test_a_valid_reply_of_garbage_fails_every_role(root, serve, probe):
    server = serve("@@ ## 9f3x ]] zz0 <unk> <unk> 77a !! ~~ %%")
    code, report = probe({"main": server.profile()}, routing=dict.fromkeys(ROLES, "main"))
    assert (code, [check for _, check, _ in findings(report)]) == (1, ROLES)
    assert only_meta(root)["score"] == 0


def test_a_hung_or_dead_profile_costs_the_others_nothing(root, serve, probe):
    hung, deaf = serve(hang), serve(listing=hang)
    with refusing_port() as port:
        profiles = {
            "hung": hung.profile(request_timeout_seconds=1),
            "deaf": deaf.profile(request_timeout_seconds=0.2),
            "dead": {"base_url": f"http://127.0.0.1:{port}/v1", "model": "alpha"},
            "well": serve().profile(),
        }
        code, report = probe(profiles, routing=dict.fromkeys(ROLES, "hung"))
    assert (code, report["counts"]) == (1, {"healthy": 1, "warning": 0, "failed": 3})
    assert (len(hung.chats) <= 1, deaf.chats) == (True, [])
    scores = {row["variant"]: row["score"] for row in ingested(root)}
    assert scores == {"hung": 0, "deaf": 0, "dead": 0, "well": 100}


def test_a_model_must_be_listed_or_answer(serve, probe):
    profiles = {
        "no_list": serve(listing=status(404)).profile(),
        "unlisted": serve(models=["beta"]).profile(),
        "absent": serve(status(404), models=["beta"]).profile(),
    }
    _, report = probe(profiles)
    assert findings(report) == [("absent", "answers", "failed")]
    assert "alpha is not listed" in report["findings"][0]["cause"]


@pytest.mark.parametrize("provider", ["openai_compatible", "ollama"])
def test_a_wrong_embedding_size_fails(serve, probe, provider):
    server = serve(dims=3)
    code, report = probe({"vectors": server.profile(provider, embedding_dims=384)})
    assert (code, server.chats) == (1, [])
    assert report["findings"][0]["cause"] == "a vector of 3 numbers, not 384"


def test_fallback_chains(serve, probe):
    fallbacks = {"a": ["b"], "b": ["a"], "lost": ["nowhere"], "weak": ["down"], "top": ["x", "y"]}
    fallbacks |= {"x": ["end"], "y": ["end"], "end": []}
    server = serve()
    profiles = {name: server.profile(fallback_profiles=to) for name, to in fallbacks.items()}
    code, report = probe({**profiles, "down": serve(status(500)).profile()}, "--no-record")
    chains = {" ".join(chain["profiles"]): chain["status"] for chain in report["chains"]}
    assert chains == {
        "a b a": "cycle",
        "b a b": "cycle",
        "lost nowhere": "missing",
        "weak down": "unreachable",
        "top x end y": "ok",
        "x end": "ok",
        "y end": "ok",
    }
    assert (code, report["counts"]) == (1, {"healthy": 4, "warning": 1, "failed": 4})


@pytest.mark.parametrize(
    ("provider", "models", "verdict"),
    [
        ("openai_compatible", ["alpha"], "collision"),
        ("openai_compatible", ["alpha", "beta"], "shared"),
        ("ollama", ["alpha"], "shared"),
    ],
)
def test_two_models_on_one_port(serve, probe, provider, models, verdict):
    server = serve(models=models)
    other = server.profile(provider, model="beta")
    other["base_url"] = other["base_url"].replace("127.0.0.1", "localhost")
    code, report = probe({"one": server.profile(provider), "two": other})
    assert (code, [port["status"] for port in report["ports"]]) == (
        verdict == "collision",
        [verdict],
    )


def test_a_server_that_ignores_its_key_is_a_warning(root, serve, probe):
    profiles = {
        "open": serve().profile(api_key=KEY),
        "locked": serve(key=KEY).profile(api_key=KEY),
        "wrong": serve(key="another").profile(api_key=KEY),
        "unset": serve().profile(api_key_env="UNSET_MADE_UP_KEY"),
    }
    _, report = probe(profiles)
    assert findings(report) == [
        ("wrong", "answers", "failed"),
        ("unset", "key", "failed"),
        ("open", "authentication", "warning"),
    ]
    assert [meta["score"] for meta in metas(root)] == [100, 100, 0, None]
    assert KEY not in json.dumps(report) + everything_written(root)


def test_cooldowns_are_listed_or_unknown(root, serve, probe):
    profiles = {"main": serve().profile()}
    assert "Cooldowns: unknown" in probe(profiles, "--no-record", output_format="text")[1]
    state = {
        "main": {"reason": "503", "remaining_seconds": 42},
        "old": {"until": "2020-01-01T00:00Z"},
    }
    path = write(root / "state.json", json.dumps(state))
    code, report = probe(profiles, "--no-record", "--cooldowns", path)
    assert report["cooldowns"] == [{"profile": "main", "reason": "503", "seconds_left": 42}]
    assert (code, findings(report), metas(root)) == (0, [("main", "cooldown", "warning")], [])


def set_recorded_latency(root, seconds):
    for path in root.glob("runs/*/*/meta.yaml"):
        meta = yaml.safe_load(path.read_text())
        meta["run"]["wall_seconds"] = seconds
        path.write_text(yaml.safe_dump(meta))


def test_latency_is_compared_with_earlier_probes_or_a_saved_baseline(root, serve, probe):
    profiles = {"main": serve(good).profile()}
    assert probe(profiles, "--batch", "first")[1]["baseline"]["changes"] == []
    set_recorded_latency(root, 0.00001)
    ingested(root)
    db = ("--db", root.parent / "results.db", "--root", root)
    assert benchdb("baseline", "save", "quick", "batch:first", *db).exit_code == 0
    set_recorded_latency(root, 1000)
    assert findings(probe(profiles, "--no-record")[1]) == []
    code, report = probe(profiles, "--baseline", "quick")
    assert (code, findings(report)) == (0, [("main", "latency", "warning")])


def test_the_text_report_gives_cause_and_remedy_as_inert_text(serve, probe):
    profiles = {
        "main": serve(status(500, "<script>\x1b[2J")).profile(),
        "cli": {"provider": "command"},
    }
    code, text = probe(profiles, routing={"fast": "typo"}, output_format="markdown")
    assert code == 1
    assert "0 healthy, 0 warning, 1 failed" in text
    assert "HTTP 500: &lt;script&gt;" in text
    assert "Read the server's log." in text
    assert "the role fast is routed to it" in text
    assert "\x1b" not in text


def test_auras_config_is_read_as_it_is(corpus, root, serve):
    text = (corpus / "aura" / "aura.config.json").read_text()
    for port, dims in ((8080, 4), (8081, 4), (8082, 384), (11434, 768)):
        text = text.replace(f"127.0.0.1:{port}", f"loopback:{serve(dims=dims).port}")
    assert "127.0.0.1" not in text
    path = write(root.parent / "aura.config.json", text.replace("loopback", "127.0.0.1"))
    result = benchdb("probe", path, "--root", root)
    assert (result.exit_code, len(ingested(root))) == (0, 6)
    assert "6 healthy, 0 warning, 0 failed" in result.stdout
    assert "linux_coder_7b -> linux_fast_3b" in result.stdout


def test_compare_shows_a_probe_that_slowed(root, serve, probe):
    profiles = {"main": serve().profile()}
    probe(profiles, "--batch", "before")
    set_recorded_latency(root, 0.00001)
    probe(profiles, "--batch", "after")
    ingested(root)
    db = root.parent / "results.db"
    result = benchdb("compare", "batch:before", "batch:after", "--db", db, "--format", "json")
    [measure] = json.loads(result.stdout)["measures"]
    assert (measure["name"], measure["change_percent"] > 20) == ("duration_s", True)
