"""Scripted stand-ins for the APIs that Claude Code and Codex call.

A turn is a text, which ends the agent's work, or a tool's name and its input.
"""

import json

SERVED = "made-up-served-1"


def _send(request, events):
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    request.send(200, text, {"Content-Type": "text/event-stream"})


def anthropic(turn):
    """Each response reads 100 tokens, of which 60 are cached, and writes 20."""

    def answer(request):
        number = len(request.server.owner.chats)
        if isinstance(turn, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
        else:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": turn[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(turn[1])}
        usage = {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 1}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
        stop = {"stop_reason": "end_turn" if isinstance(turn, str) else "tool_use"}
        events = [
            {"type": "message_start", "message": {**message, "model": SERVED, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 20}},
            {"type": "message_stop"},
        ]
        _send(request, events)

    return answer


def responses(turn):
    """Each response reads 100 tokens, of which 60 are cached, and writes 20."""

    def answer(request):
        number = len(request.server.owner.chats)
        if isinstance(turn, str):
            content = [{"type": "output_text", "text": turn}]
            item = {"type": "message", "role": "assistant", "content": content}
        else:
            call = {"call_id": f"call_{number}", "name": turn[0], "arguments": json.dumps(turn[1])}
            item = {"type": "function_call", **call}
        usage = {
            "input_tokens": 100,
            "input_tokens_details": {"cached_tokens": 60},
            "output_tokens": 20,
            "total_tokens": 120,
        }
        response = {"id": f"resp_{number}", "model": SERVED}
        events = [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": {"id": f"item_{number}", **item}},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]
        _send(request, events)

    return answer
