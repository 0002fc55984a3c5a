"""What each kind of server is sent, and what its answers mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from benchdb._core.reading.json_values import JsonObject, as_count, as_object, as_objects
from benchdb._execute.run.profiles import Profile

Messages = Sequence[Mapping[str, str]]


@dataclass(frozen=True, slots=True)
class TokenCounts:
    tokens_in: int | None = None
    # Reasoning included.
    tokens_out: int | None = None
    # A part of tokens_in.
    tokens_cached: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class StreamEvent:
    """One event of a streamed reply."""

    text: str = ""
    reasoning: str = ""
    # Why the reply ended, in the words of chat completions; None until it has.
    stop_reason: str | None = None
    model: str | None = None
    usage: TokenCounts | None = None
    # What the server reported in place of the rest.
    error: object = None


class _OpenAI:
    """Chat completions. The readers of every protocol return None for JSON that is not theirs."""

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

    def structured(self, schema: JsonObject) -> dict[str, Any]:
        """The fields that hold a reply to a JSON schema."""
        return {"response_format": {"type": "json_schema", "json_schema": _named(schema)}}

    def piece(self, event: JsonObject) -> StreamEvent | None:
        if "choices" not in event and "usage" not in event:
            return None
        choice = next(iter(as_objects(event.get("choices"))), {})
        # A server that does not stream sends the whole message as its only event.
        is_whole = "message" in choice and "delta" not in choice
        message = as_object(choice.get("message" if is_whole else "delta"))
        return StreamEvent(
            text=_text(message.get("content") or message.get("refusal")),
            reasoning=_text(message.get("reasoning_content") or message.get("reasoning")),
            stop_reason=_text(choice.get("finish_reason")) or ("stop" if is_whole else None),
            model=_text(event.get("model")) or None,
            usage=_usage(as_object(event.get("usage")), "prompt_tokens", "completion_tokens"),
        )

    def models(self, answer: JsonObject) -> dict[str, str | None] | None:
        if "data" not in answer:
            return None
        return {_text(model.get("id")): None for model in as_objects(answer["data"])}

    def vector(self, answer: JsonObject) -> object:
        return next(iter(as_objects(answer.get("data"))), {}).get("embedding")


class _Responses(_OpenAI):
    chat_path = "/responses"

    def chat_body(self, profile: Profile, messages: Messages) -> dict[str, Any]:
        return {
            "model": profile.model,
            "input": messages,
            "stream": True,
            "store": False,
            **_given({"temperature": profile.temperature, "max_output_tokens": profile.max_tokens}),
            **profile.extra_body,
        }

    def structured(self, schema: JsonObject) -> dict[str, Any]:
        return {"text": {"format": {"type": "json_schema", **_named(schema)}}}

    def piece(self, event: JsonObject) -> StreamEvent | None:
        kind = _text(event.get("type"))
        if kind == "error":
            return StreamEvent(error=event)
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            return StreamEvent(text=_text(event.get("delta")))
        if kind in ("response.reasoning_text.delta", "response.reasoning_summary_text.delta"):
            return StreamEvent(reasoning=_text(event.get("delta")))
        if kind in ("response.completed", "response.incomplete", "response.failed"):
            return self._ending(as_object(event.get("response")), kind.removeprefix("response."))
        if event.get("object") == "response":
            # A server that does not stream sends the whole response as its only event.
            items = [item for item in as_objects(event.get("output")) if item.get("role")]
            parts = [part for item in items for part in as_objects(item.get("content"))]
            text = "".join(_text(part.get("text") or part.get("refusal")) for part in parts)
            return replace(self._ending(event, _text(event.get("status"))), text=text)
        return StreamEvent() if kind else None

    def _ending(self, response: JsonObject, status: str) -> StreamEvent:
        reason = as_object(response.get("incomplete_details")).get("reason")
        reasons = {"completed": "stop", "incomplete": "length"}
        return StreamEvent(
            stop_reason=reason if reason == "content_filter" else reasons.get(status, "error"),
            model=_text(response.get("model")) or None,
            usage=_usage(as_object(response.get("usage")), "input_tokens", "output_tokens"),
            error=response.get("error"),
        )


class _Ollama(_OpenAI):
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

    def structured(self, schema: JsonObject) -> dict[str, Any]:
        return {"format": schema}

    def piece(self, event: JsonObject) -> StreamEvent | None:
        if "message" not in event and "done" not in event:
            return None
        message = as_object(event.get("message"))
        return StreamEvent(
            text=_text(message.get("content")),
            reasoning=_text(message.get("thinking")),
            stop_reason=(_text(event.get("done_reason")) or "stop") if event.get("done") else None,
            model=_text(event.get("model")) or None,
            usage=_usage(event, "prompt_eval_count", "eval_count"),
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


PROTOCOLS = {"openai_compatible": _OpenAI(), "openai_responses": _Responses(), "ollama": _Ollama()}


def _usage(counts: JsonObject, name_in: str, name_out: str) -> TokenCounts | None:
    tokens_in, tokens_out = as_count(counts.get(name_in)), as_count(counts.get(name_out))
    if tokens_in is None and tokens_out is None:
        return None
    if tokens_in is not None and tokens_out is not None:
        # xAI and Gemini count reasoning in the total alone, and bill it as output.
        tokens_out = max(tokens_out, (as_count(counts.get("total_tokens")) or 0) - tokens_in)
    cached = as_object(counts.get(f"{name_in}_details")).get("cached_tokens")
    return TokenCounts(tokens_in, tokens_out, as_count(cached))


def _named(schema: JsonObject) -> dict[str, Any]:
    return {"name": "reply", "schema": schema, "strict": True}


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _text(value: object) -> str:
    """Unstripped, because a piece of a reply is often a lone space or line end."""
    if isinstance(value, list):
        return "".join(_text(part.get("text")) for part in as_objects(value))
    return value if isinstance(value, str) else ""
