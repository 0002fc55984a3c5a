"""What OpenAI-compatible servers and Ollama are sent, and what their answers mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from benchdb._core.reading.json_values import JsonObject, as_count, as_object, as_objects
from benchdb._run.profiles import Profile

Messages = Sequence[Mapping[str, str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Piece:
    """One event of a streamed reply."""

    text: str
    reasoning: str
    # Why the reply ended; None until it has.
    stop_reason: str | None
    tokens_in: int | None
    tokens_out: int | None


class Wire(Protocol):
    """The readers return None for JSON that is not of this protocol."""

    models_path: str
    chat_path: str
    embedding_path: str

    def chat_body(self, profile: Profile, messages: Messages) -> dict[str, Any]: ...

    def piece(self, event: JsonObject) -> Piece | None: ...

    def models(self, answer: JsonObject) -> dict[str, str | None] | None:
        """Each listed model, with the digest of its weights where the server gives one."""

    def vector(self, answer: JsonObject) -> object: ...


class _OpenAI:
    models_path = "/models"
    chat_path = "/chat/completions"
    embedding_path = "/embeddings"

    def chat_body(self, profile: Profile, messages: Messages) -> dict[str, Any]:
        return {
            "model": profile.model,
            "messages": messages,
            "stream": True,
            "stream_options": {"include_usage": True},
            **_given({"temperature": profile.temperature, profile.limit_name: profile.max_tokens}),
            **profile.extra_body,
        }

    def piece(self, event: JsonObject) -> Piece | None:
        if "choices" not in event and "usage" not in event:
            return None
        choice = next(iter(as_objects(event.get("choices"))), {})
        # A server that does not stream sends the whole message as its only event.
        is_whole = "message" in choice and "delta" not in choice
        message = as_object(choice.get("message" if is_whole else "delta"))
        usage = as_object(event.get("usage"))
        return Piece(
            text=_text(message.get("content") or message.get("refusal")),
            reasoning=_text(message.get("reasoning_content") or message.get("reasoning")),
            stop_reason=_text(choice.get("finish_reason")) or ("stop" if is_whole else None),
            tokens_in=as_count(usage.get("prompt_tokens")),
            tokens_out=as_count(usage.get("completion_tokens")),
        )

    def models(self, answer: JsonObject) -> dict[str, str | None] | None:
        if "data" not in answer:
            return None
        return {_text(model.get("id")): None for model in as_objects(answer["data"])}

    def vector(self, answer: JsonObject) -> object:
        return next(iter(as_objects(answer.get("data"))), {}).get("embedding")


class _Ollama:
    models_path = "/api/tags"
    chat_path = "/api/chat"
    embedding_path = "/api/embed"

    def chat_body(self, profile: Profile, messages: Messages) -> dict[str, Any]:
        options = _given({"temperature": profile.temperature, "num_predict": profile.max_tokens})
        return {
            "model": profile.model,
            "messages": messages,
            "stream": True,
            # Ollama would otherwise cut a long prompt to its context and say nothing.
            "truncate": False,
            **profile.extra_body,
            "options": {**options, **as_object(profile.extra_body.get("options"))},
        }

    def piece(self, event: JsonObject) -> Piece | None:
        if "message" not in event and "done" not in event:
            return None
        message = as_object(event.get("message"))
        return Piece(
            text=_text(message.get("content")),
            reasoning=_text(message.get("thinking")),
            stop_reason=(_text(event.get("done_reason")) or "stop") if event.get("done") else None,
            tokens_in=as_count(event.get("prompt_eval_count")),
            tokens_out=as_count(event.get("eval_count")),
        )

    def models(self, answer: JsonObject) -> dict[str, str | None] | None:
        if "models" not in answer:
            return None
        return {
            _text(model.get("name") or model.get("model")): _text(model.get("digest")) or None
            for model in as_objects(answer["models"])
        }

    def vector(self, answer: JsonObject) -> object:
        vectors = answer.get("embeddings")
        return vectors[0] if isinstance(vectors, list) and vectors else None


WIRES: Mapping[str, Wire] = {"openai_compatible": _OpenAI(), "ollama": _Ollama()}


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _text(value: object) -> str:
    """Unstripped, because a piece of a reply is often a lone space or line end."""
    if isinstance(value, list):
        return "".join(_text(part.get("text")) for part in as_objects(value))
    return value if isinstance(value, str) else ""
