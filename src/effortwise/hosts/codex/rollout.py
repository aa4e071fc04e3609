"""The fields of a Codex rollout that accounting needs."""

import re
from typing import Any

import msgspec

from effortwise.ledger.logs import Count
from effortwise.pricing.rates import Tokens


class Usage(msgspec.Struct, gc=False):
    input_tokens: Count = None  # with the cached and written ones
    cached_input_tokens: Count = None
    cache_write_input_tokens: Count = None
    output_tokens: Count = None  # with the reasoning

    def tokens(self) -> Tokens:
        read, written = self.cached_input_tokens or 0, self.cache_write_input_tokens or 0
        fresh = max((self.input_tokens or 0) - read - written, 0)
        return Tokens(fresh, self.output_tokens or 0, written, 0, read)


class Info(msgspec.Struct, gc=False):
    total_token_usage: Usage | None = None
    last_token_usage: Usage | None = None


class Settings(msgspec.Struct, gc=False):
    model_provider_id: str | None = None
    service_tier: str | None = None


class Activity(msgspec.Struct, gc=False):
    id: str | None = None
    kind: Any = None
    agent_thread_id: str | None = None


class Payload(msgspec.Struct, gc=False):
    type: str | None = None
    # session_meta
    id: str | None = None
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    source: Any = None
    agent_role: str | None = None
    model_provider: str | None = None
    cwd: str | None = None
    # turn_context and settings
    turn_id: str | None = None
    model: str | None = None
    effort: str | None = None
    thread_settings: Settings | None = None
    # usage
    info: Info | None = None
    usage: Usage | None = None
    thread_token_usage: Usage | None = None
    response_id: str | None = None
    error: Any = None
    # spawns
    name: str | None = None
    arguments: Any = None
    call_id: str | None = None
    event_id: str | None = None
    new_thread_id: str | None = None
    agent_thread_id: str | None = None
    kind: Any = None
    item: Activity | None = None


class Line(msgspec.Struct, gc=False):
    type: str | None = None
    timestamp: str | None = None
    payload: Payload | None = None


class SpawnArguments(msgspec.Struct, gc=False):
    agent_type: str | None = None
    task_name: str | None = None
    message: str | None = None
    model: str | None = None
    reasoning_effort: str | None = None


LINE = msgspec.json.Decoder(Line)
SPAWN_ARGUMENTS = msgspec.json.Decoder(SpawnArguments)

_OPENING = re.compile(
    rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(\w+)","payload":\{(?:"type":"(\w+)")?'
)
_WANTED = frozenset(
    b"session_meta turn_context token_usage_record token_count thread_settings_applied task_started "
    b"task_complete compacted error collab_agent_spawn_end sub_agent_activity "
    b"event_msg response_item".split()  # these two where the payload's own type does not come first
)
_WANTED_WITH = {b"function_call": b"spawn_agent", b"item_completed": b"SubAgentActivity"}


def matters(line: bytes) -> bool:
    """False where a line's opening shows that it need not be decoded, as for nearly all of a rollout."""
    if not (opening := _OPENING.match(line)):
        return not line.isspace()
    kind = opening[2] or opening[1]
    return kind in _WANTED or (kind in _WANTED_WITH and line.find(_WANTED_WITH[kind], 0, 400) >= 0)
