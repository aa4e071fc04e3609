"""What the scripted model says."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from effortwise.hosts.claude_code.rehearsal.request import Json, Request, Usage, marked

__all__ = [
    "Call",
    "Reply",
    "Script",
    "Step",
    "Usage",
    "limit_reached",
    "marked",
    "quota_headers",
    "reply_for",
    "spawn",
    "structured",
]


@dataclass(frozen=True)
class Call:
    tool: str
    input: Json
    flagged: bool = False  # the verdict, if the call is under automatic review


@dataclass(frozen=True)
class Reply:
    """The long form of a step. With a status of 400 or more, `text` is the error's message."""

    text: str = ""
    calls: Sequence[Call] = ()
    usage: Usage | None = None  # None takes the API's
    headers: Mapping[str, str] = field(default_factory=dict)
    status: int = 200


# Several calls in one step run in parallel. A function runs on the server's thread, so it may wait.
Step: TypeAlias = "str | Call | Sequence[Call] | Reply | Callable[[Request], Step]"
Script: TypeAlias = Mapping[str, Sequence[Step]]


def reply_for(step: Step, request: Request) -> Reply:
    if callable(step):
        return reply_for(step(request), request)
    if isinstance(step, Reply):
        return step
    if isinstance(step, str):
        if "SubagentHandback" in request.tools:  # under automatic review, only this ends a subagent
            return Reply(calls=[Call("SubagentHandback", {"message": step})])
        return Reply(step)
    return Reply(calls=[step] if isinstance(step, Call) else step)


def spawn(
    marker: str, agent: str | None = "general-purpose", prompt: str = "Carry on.", **arguments: Any
) -> Call:
    """An Agent call whose child follows the conversation `marker`. It is in the foreground unless told."""
    call = {"description": "A job", "prompt": marked(prompt, marker), "run_in_background": False}
    return Call("Agent", call | ({"subagent_type": agent} if agent else {}) | arguments)


def structured(value: Json) -> Call:
    """The answer of an agent that was given a schema."""
    return Call("StructuredOutput", value)


def closing_step(request: Request) -> Step:
    """What an unscripted conversation says: the least that fits its schema if it owes one, then "Done."."""
    tool = request.tools.get("StructuredOutput")
    if tool and not any("tructured output" in result for result in request.tool_results[-1:]):
        return structured(_least_value(tool["input_schema"]))
    return "Done."


def _least_value(schema: Json) -> Any:
    if "enum" in schema:
        return schema["enum"][0]
    kind = schema.get("type", "object")
    if kind == "object":
        return {name: _least_value(schema["properties"][name]) for name in schema.get("required", [])}
    if kind == "array":
        return [_least_value(schema.get("items", {}))] * schema.get("minItems", 0)
    return {"string": "text", "boolean": True, "integer": 1, "number": 1}.get(str(kind))


def quota_headers(five_hour: float, seven_day: float = 0.0, *, resets_in: float = 3600) -> dict[str, str]:
    """Headers for the fractions used of each window. The client reads them only under a subscription."""

    def status(used: float) -> str:
        return "rejected" if used >= 1 else "allowed"

    now = time.time()
    five_hour_reset, seven_day_reset = int(now + resets_in), int(now + 3 * 86400)
    weekly = seven_day > five_hour
    values = {
        "status": status(max(five_hour, seven_day)),
        "reset": seven_day_reset if weekly else five_hour_reset,
        "representative-claim": "seven_day" if weekly else "five_hour",
        "5h-status": status(five_hour),
        "5h-utilization": five_hour,
        "5h-reset": five_hour_reset,
        "7d-status": status(seven_day),
        "7d-utilization": seven_day,
        "7d-reset": seven_day_reset,
        "overage-status": "rejected",
    }
    return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in values.items()}


def limit_reached(*, resets_in: float = 3600) -> Reply:
    """The 429 of a five-hour window that is used up."""
    return Reply("Rate limit reached.", headers=quota_headers(1.0, resets_in=resets_in), status=429)
