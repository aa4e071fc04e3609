"""pi's sessions as calls: a `LogReader`. Every branch of the tree was paid for, so every branch counts."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from effortwise.ledger.days import epoch
from effortwise.ledger.lines import Skipped, decode
from effortwise.ledger.logs import Call, Count, Facts, Found, Part
from effortwise.pricing.rates import Tokens
from effortwise.support.errors import InputError
from effortwise.support.files import read_text

HOST = "pi"

# Older entries were written without an id, and get a random one when pi next opens their file.
_IDS_SINCE = "2026-01-03"
_SUMMARIES = ("compaction", "branch_summary")
_UNFINISHED = ("aborted", "error", "pending")


class Usage(msgspec.Struct, rename="camel", gc=False):
    input: Count = None
    output: Count = None  # with the reasoning
    cache_read: Count = None
    cache_write: Count = None  # with the one-hour writes
    cache_write_1h: Count = msgspec.field(default=None, name="cacheWrite1h")

    def tokens(self) -> Tokens:
        hour = self.cache_write_1h or 0
        short = max((self.cache_write or 0) - hour, 0)
        return Tokens(self.input or 0, self.output or 0, short, hour, self.cache_read or 0)


class _Message(msgspec.Struct, rename="camel", gc=False):
    role: str | None = None
    provider: str | None = None
    model: str | None = None
    response_model: str | None = None  # where a router answered with another model
    thinking_level: str | None = None
    stop_reason: str | None = None
    usage: Usage | None = None


class _Entry(_Message):
    type: str | None = None
    id: str | None = None
    parent_id: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    model_id: str | None = None
    parent_session: str | None = None
    branched_from: str | None = None
    message: _Message | None = None


class _Settings(msgspec.Struct, rename="camel"):
    session_dir: str | None = None


class _State(msgspec.Struct, omit_defaults=True):
    session: str
    project: str | None = None
    born: float | None = None
    forked: bool = False
    time: float = 0.0
    provider: str | None = None
    model: str | None = None
    level: str | None = None
    first_level: str | None = None
    levels: dict[str, str | None] = {}  # by entry, where it is not the first level
    compacted: bool = False


_ENTRY = msgspec.json.Decoder(_Entry)


def folders() -> list[str]:
    """The usual folder too, as it keeps the sessions from before another was chosen."""
    agent = os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or os.path.join("~", ".pi", "agent"))
    chosen = os.environ.get("PI_CODING_AGENT_SESSION_DIR") or _folder_in_settings(agent)
    return [os.path.join(agent, "sessions"), *([os.path.expanduser(chosen)] if chosen else [])]


def _folder_in_settings(agent: str) -> str | None:
    try:
        settings = read_text(os.path.join(agent, "settings.json")) or "{}"
        return msgspec.json.decode(settings, type=_Settings).session_dir
    except (InputError, ValueError, RecursionError):
        return None


def recognises(path: str, first_lines: Sequence[bytes]) -> bool:
    entries = (decode(line, _ENTRY) for line in first_lines)
    return any(
        entry and ((entry.type == "session" and entry.id) or (entry.type == "message" and entry.message))
        for entry in entries
    )


def read(path: str, lines: Iterable[bytes], state: Any) -> Found:
    id_in_name = os.path.basename(path).removesuffix(".jsonl").rpartition("_")[2]
    now, calls, skipped = msgspec.convert(state or {"session": id_in_name}, _State), [], Skipped()
    for line in lines:
        if (entry := decode(line, _ENTRY)) is None:
            skipped.add(line, _ENTRY)
            continue
        _follow(entry, now)
        if call := _call(entry, now):
            calls.append(call)
        now.compacted |= entry.type in _SUMMARIES
    part = Part(now.session, "", Facts(now.project, "main"), calls, now.born)
    return Found([part], msgspec.to_builtins(now), skipped)


def _follow(entry: _Entry, now: _State) -> None:
    """Moves to this entry of the tree, whose thinking level is its parent's unless it sets one."""
    if entry.type == "session":
        now.session, now.project, now.born = entry.id or now.session, entry.cwd, epoch(entry.timestamp)
        now.forked = bool(entry.parent_session or entry.branched_from)
    if entry.model_id:
        now.provider, now.model = entry.provider, entry.model_id
    if entry.parent_id:
        now.level = now.levels.get(entry.parent_id, now.first_level)
    if entry.thinking_level and entry.type in ("session", "thinking_level_change"):
        now.level, now.first_level = entry.thinking_level, now.first_level or entry.thinking_level
    if entry.id and (now.level is None or now.level != now.first_level):
        now.levels[entry.id] = now.level


def _call(entry: _Entry, now: _State) -> Call | None:
    source = entry.message or entry
    tokens = source.usage.tokens() if source.usage else Tokens()
    if not any(tokens) and source.stop_reason != "error":
        return None
    now.time = epoch(entry.timestamp) or now.time or now.born or 0.0
    lasting_id = entry.id if (entry.timestamp or _IDS_SINCE) >= _IDS_SINCE else None
    key = f"{lasting_id or ''}:{entry.timestamp}:{tokens.prompt}.{tokens.output}"
    call = Call(key, now.time, source.response_model or source.model or "", None, *tokens)
    call.provider, call.failed = source.provider, not any(tokens)
    call.complete = source.stop_reason not in _UNFINISHED
    call.copied = now.forked and now.time < (now.born or 0.0)
    if source.role == "assistant":
        now.provider, now.model = call.provider, call.model
        call.effort = source.thinking_level or now.level
        call.after_compaction, now.compacted = now.compacted, now.compacted and call.failed
    elif entry.type in _SUMMARIES:  # these name no model, and pi writes them with the current one
        call.provider, call.model, call.after_compaction = now.provider, now.model or "", True
    else:
        call.advisor = call.model != now.model  # a tool's or an extension's call, beside the conversation
    return call
