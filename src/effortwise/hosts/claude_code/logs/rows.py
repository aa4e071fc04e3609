"""The few fields of a transcript's rows that the ledger needs, and the calls that they stand for."""

from typing import Any

import msgspec

from effortwise.ledger.lines import decode
from effortwise.ledger.logs import Call, Count

_ABSENT = msgspec.Raw(b"")


class Writes(msgspec.Struct, gc=False):
    ephemeral_5m_input_tokens: Count = None
    ephemeral_1h_input_tokens: Count = None


class Usage(msgspec.Struct, gc=False):
    input_tokens: Count = None
    output_tokens: Count = None
    cache_creation_input_tokens: Count = None
    cache_read_input_tokens: Count = None
    cache_creation: Writes | None = None
    speed: Any = None
    iterations: msgspec.Raw = _ABSENT  # nearly always a repeat of the above
    type: Any = None  # this and the model are an iteration's
    model: Any = None


class Block(msgspec.Struct, gc=False):
    name: Any = None  # of a tool that is called


class Message(msgspec.Struct, gc=False):
    id: Any = None
    model: Any = None
    stop_reason: Any = None
    usage: Usage | None = None
    content: list[Block | str | None] | Block | str | None = None


class Row(msgspec.Struct, rename="camel", gc=False):
    type: Any = None
    subtype: Any = None
    message: Message | str | None = None
    timestamp: Any = None
    session_id: Any = None
    agent_id: Any = None
    is_sidechain: Any = None
    effort: Any = None
    forked_from: Any = None
    data: "Progress | str | None" = None


class Progress(msgspec.Struct, rename="camel", gc=False):
    """Older clients repeat a subagent's rows inside its parent's."""

    type: Any = None
    agent_id: Any = None
    message: Row | str | None = None


ROW = msgspec.json.Decoder(Row)
_ITERATIONS = msgspec.json.Decoder(list[Usage | str | None])
WHOLE = msgspec.json.Decoder(dict[str, Any])  # for the rare row of which more is needed


def text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def call_of(key: str, time: float, model: object, effort: str | None, usage: Usage, complete: bool) -> Call:
    short, long = usage.cache_creation_input_tokens, 0
    if writes := usage.cache_creation:
        long = writes.ephemeral_1h_input_tokens or 0
        short = (short - long if short > long else 0) if short else writes.ephemeral_5m_input_tokens
    return Call(
        key,
        time,
        model if isinstance(model, str) and model else "unknown",
        effort,
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        short or 0,
        long,
        usage.cache_read_input_tokens or 0,
        complete,
        usage.speed == "fast",
    )


def advisor_calls(call: Call, usage: Usage) -> list[Call]:
    """A message's own counts leave out the turns that an advisor took inside it."""
    calls: list[Call] = []
    turns = bytes(usage.iterations)
    for turn in (b"advisor_message" in turns and decode(turns, _ITERATIONS)) or ():
        if isinstance(turn, Usage) and turn.type == "advisor_message":
            advice = call_of(f"{call.key} advisor {len(calls)}", call.time, turn.model, None, turn, True)
            advice.advisor, advice.copied = True, call.copied
            calls.append(advice)
    return calls
