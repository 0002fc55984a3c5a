"""A scripted stand-in for a model server, shaped after what Ollama 0.24 sends on both protocols."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

GOOD_REPLIES = {
    "JSON array": '["write it", "run it"]',
    "Python function": "```python\ndef add(a, b):\n    return a + b\n```",
    "weakness": "Nobody would notice a fault.",
    "cache": "A cache keeps results close by, so that the program need not work them out again.",
    "Rate": "8",
    "pong": "Pong!",
}


class ModelServer:
    """Each chat request takes the script's next step, and the last step repeats.

    A step is a reply's text, or a function of the request. With no script, replies are good ones.
    """

    def __init__(self, script, *, models=("alpha",), dims=4, key=None, listing=None):
        self.script, self.models, self.dims = list(script), models, dims
        self.key, self.listing = key, listing
        self.chats, self.tunnels = [], []
        self.released = threading.Event()
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), _Request)
        self.http.owner = self
        self.port = self.http.server_port
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def profile(self, provider="openai_compatible", **settings):
        base_url = f"http://127.0.0.1:{self.port}{'' if provider == 'ollama' else '/v1'}"
        return {"provider": provider, "base_url": base_url, "model": "alpha", **settings}

    def stop(self):
        self.released.set()
        self.http.shutdown()
        self.http.server_close()


class _Request(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_CONNECT(self):
        self.server.owner.tunnels.append(self.path)
        self.send(403, "")

    def do_GET(self):
        owner = self.server.owner
        if self.headers["Upgrade"]:
            # On this answer, Codex gives up WebSockets at once.
            self.protocol_version = "HTTP/1.1"
            return self.send(426, "", {"Content-Length": "0"})
        if owner.listing:
            return owner.listing(self)
        answers = {
            "/v1/models": {"object": "list", "data": [{"id": name} for name in owner.models]},
            "/api/tags": {
                "models": [{"name": f"{name}:latest", "digest": "ab" * 32} for name in owner.models]
            },
            "/api/version": {"version": "9.9.9"},
        }
        return self.send(200, json.dumps(answers[self.path]))

    def do_POST(self):
        owner = self.server.owner
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if owner.key and self.headers["Authorization"] != f"Bearer {owner.key}":
            message = f"Incorrect key: {self.headers['Authorization']}"
            return self.send(401, json.dumps({"error": {"message": message}}))
        vector = [0.25] * owner.dims
        if self.path == "/api/embed":
            return self.send(200, json.dumps({"embeddings": [vector]}))
        if self.path == "/v1/embeddings":
            return self.send(200, json.dumps({"data": [{"embedding": vector}]}))
        assert urlsplit(self.path).path.endswith(
            ("/chat", "/completions", "/responses", "/messages")
        )
        owner.chats.append(self)
        script = owner.script or [good]
        step = script[min(len(owner.chats), len(script)) - 1]
        return step(self) if callable(step) else self.stream(step)

    def send(self, status, text, headers=None):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers or {}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

    def events(self, text, reason="stop"):
        pieces = [text[start : start + 7] for start in range(0, len(text), 7)]
        if self.path == "/api/chat":
            events = [{"message": {"content": piece}, "done": False} for piece in pieces]
            counts = {"prompt_eval_count": 100, "eval_count": 20}
            events.append(
                {"message": {"content": ""}, "done": True, "done_reason": reason, **counts}
            )
            return [json.dumps(event, ensure_ascii=False) + "\n" for event in events]
        events = [{"choices": [{"delta": {"content": piece}}]} for piece in pieces]
        events.append({"choices": [{"delta": {}, "finish_reason": reason}]})
        events.append({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})
        lines = [*(json.dumps(event, ensure_ascii=False) for event in events), "[DONE]"]
        return [f"data: {line}\n\n" for line in lines]

    def stream(self, text, reason="stop"):
        self.send(200, "".join(self.events(text, reason)))


def good(request):
    question = request.body["messages"][-1]["content"]
    request.stream(next((r for cue, r in GOOD_REPLIES.items() if cue in question), "one, two"))


def hang(request):
    request.server.owner.released.wait()


def trickle(request):
    request.send(200, "")
    with suppress(ConnectionError):
        while not request.server.owner.released.wait(0.02):
            request.wfile.write(b"\n")


def cut_short(request):
    """What did arrive is a correct program."""
    request.send(200, "".join(request.events("print(42)\n# and so on")[:2]))


def status(code, text="", headers=None):
    return lambda request: request.send(code, text, headers)


@contextmanager
def refusing_port():
    """Bound and not listening, so that nobody else can have it meanwhile."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
