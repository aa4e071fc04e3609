"""What a PreToolUse command hook is told, and what it may answer."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from effortwise.hosts.claude_code.agent_files import DEFAULT_AGENT
from effortwise.hosts.claude_code.last_reply import last_model
from effortwise.hosts.claude_code.settings import read_object, table
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import EFFORTS, Pair, family

# In the other modes a reviewer has already judged the call. A rewrite costs a request, and may be refused.
UNREVIEWED_MODES = ("default", "acceptEdits", "dontAsk", "bypassPermissions")
UNKNOWN_MODEL = "unknown"


class ToolCall(NamedTuple):
    tool: str | None
    arguments: Mapping[str, Any]
    tool_use_id: str | None
    session_id: str
    project: str
    permission_mode: str | None
    transcript: str | None  # the main thread's
    caller_id: str | None  # the subagent that makes the call; None for the main thread
    caller: Pair  # as the payload has it. Old clients name no model


def read_call(payload: bytes) -> ToolCall:
    event = table(json.loads(payload))
    return ToolCall(
        tool=_text(event, "tool_name"),
        arguments=table(event, "tool_input"),
        tool_use_id=_text(event, "tool_use_id"),
        session_id=_text(event, "session_id") or "",
        # `cwd` follows the session's shell, while its settings and agents stay those of where it started.
        project=os.environ.get("CLAUDE_PROJECT_DIR") or _text(event, "cwd") or os.getcwd(),
        permission_mode=_text(event, "permission_mode"),
        transcript=_text(event, "transcript_path"),
        caller_id=_text(event, "agent_id"),
        caller=Pair(_text(event, "model"), _text(table(event, "effort"), "level")),
    )


def caller_pair(call: ToolCall) -> Pair:
    """What the caller runs on, and so would hand down."""
    transcript = _caller_file(call, ".jsonl") if call.caller_id else call.transcript
    return Pair(
        call.caller.model or (transcript and last_model(transcript)) or UNKNOWN_MODEL, call.caller.effort
    )


def caller_spawn_id(call: ToolCall) -> str | None:
    """The `tool_use_id` of the call that started the caller."""
    path = _caller_file(call, ".meta.json")
    return _text(read_object(path), "toolUseId") if path else None


def job_of(call: ToolCall, session: Pair) -> Job:
    agent = _text(call.arguments, "subagent_type") or DEFAULT_AGENT
    return Job(
        agent=agent,
        label=_text(call.arguments, "description"),
        prompt=_text(call.arguments, "prompt"),
        model=_text(call.arguments, "model"),
        effort=_text(call.arguments, "effort"),
        fork=agent == "fork",
        session_model=session.model,
        session_effort=session.effort,
    )


def as_arguments(pair: Pair, aliases: Mapping[str, str]) -> Pair:
    """The pair in the words that the Agent tool takes. A full model id would fail the spawn."""
    remapped = next((alias for alias, target in aliases.items() if target == pair.model), None)
    return Pair(family(pair.model) or remapped, pair.effort if pair.effort in EFFORTS else None)


def rewrite(call: ToolCall, pair: Pair) -> dict[str, Any]:
    """The client replaces the input whole. With no `permissionDecision`, its own checks all still run."""
    changed = {field: value for field, value in pair._asdict().items() if value}
    return _specific(updatedInput={**call.arguments, **changed})


def deny(reason: str) -> dict[str, Any]:
    return _specific(permissionDecision="deny", permissionDecisionReason=reason)


def output(answer: Mapping[str, Any], messages: list[str]) -> str:
    """The hook's standard output. The person sees the messages; the model does not."""
    shown = {"systemMessage": "\n".join(f"effortwise: {line}" for line in messages)} if messages else {}
    return json.dumps({**answer, **shown}) if answer or shown else ""


def _specific(**fields: object) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def _text(values: Mapping[str, Any], key: str) -> str | None:
    value = values.get(key)
    return value if value and isinstance(value, str) else None


def _caller_file(call: ToolCall, suffix: str) -> str | None:
    if not (call.transcript and call.caller_id):
        return None
    return os.path.join(
        call.transcript.removesuffix(".jsonl"), "subagents", f"agent-{call.caller_id}{suffix}"
    )
