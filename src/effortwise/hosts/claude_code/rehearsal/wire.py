"""A scripted reply in the formats of the Messages API."""

import json
from collections.abc import Iterator
from uuid import uuid4

from effortwise.hosts.claude_code.rehearsal.request import Json, Request, Usage
from effortwise.hosts.claude_code.rehearsal.script import Reply

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid4().hex[:24]}"


def error_body(reply: Reply) -> Json:
    kind = _ERROR_TYPES.get(reply.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": reply.text}}


def message_body(reply: Reply, request: Request, usage: Usage) -> Json:
    calls = {new_id("toolu"): call for call in reply.calls}
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    content += [{"type": "tool_use", "id": key, "name": c.tool, "input": c.input} for key, c in calls.items()]
    message = {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": content,
        "stop_reason": "tool_use" if calls else "end_turn",
        "stop_sequence": None,
        "usage": _usage(usage),
    }
    if not request.reviewed:
        return message
    verdicts = {
        key: {"type": "evaluated", "outcome": "flagged" if call.flagged else "not_flagged"}
        for key, call in calls.items()
    }
    review = {"type": "dangerous_tool_use", "status": {"type": "available", "tool_uses": verdicts}}
    return message | {"safeguard_results": [review]}


def event_stream(message: Json) -> str:
    return "".join(
        f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
        for kind, fields in _events(message)
    )


def _events(message: Json) -> Iterator[tuple[str, Json]]:
    start: Json = message | {
        "content": [],
        "stop_reason": None,
        "usage": message["usage"] | {"output_tokens": 1},
    }
    start.pop("safeguard_results", None)
    yield "message_start", {"message": start}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield "content_block_start", {"index": index, "content_block": empty}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    ending = {
        key: message[key] for key in ("stop_reason", "stop_sequence", "safeguard_results") if key in message
    }
    yield "message_delta", {"delta": ending, "usage": message["usage"]}
    yield "message_stop", {}


def _usage(usage: Usage) -> Json:
    return {
        "input_tokens": usage.input,
        "output_tokens": usage.output,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation_input_tokens": usage.cache_write_5m + usage.cache_write_1h,
        "cache_creation": {
            "ephemeral_5m_input_tokens": usage.cache_write_5m,
            "ephemeral_1h_input_tokens": usage.cache_write_1h,
        },
        "service_tier": "standard",
    }
